"""Jobs and settings as Redis holds them."""
