"""What users hand over: text files, and a place in a game."""
