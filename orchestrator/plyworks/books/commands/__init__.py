"""`plyworks book`."""
