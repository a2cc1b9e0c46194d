"""Book files: probing, checking, joining, exporting and saving them."""
