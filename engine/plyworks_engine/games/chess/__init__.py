"""Chess and Chess960, as a thin layer on python-chess."""
