"""Reads what users supply: text files, positions, and lists of positions or games."""
