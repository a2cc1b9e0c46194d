"""Games and results as files: JSON Lines, a PGN-style record, training rows and CSV."""
