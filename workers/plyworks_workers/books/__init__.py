"""Opening books: their entries, the file that holds them, and the searches that make them."""
