"""How a book job grows or proves its book in Redis."""
