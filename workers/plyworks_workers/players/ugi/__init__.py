"""The Universal Game Interface, from both sides: `player` asks, and `session` answers."""
