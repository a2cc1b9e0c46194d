"""Four in a row, as a game for Plyworks."""
