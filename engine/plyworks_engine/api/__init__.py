"""What a game implements, and what it builds on."""
