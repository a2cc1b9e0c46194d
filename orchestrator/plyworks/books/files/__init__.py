"""What clients do with whole books: writing, checking, joining and exporting them."""
