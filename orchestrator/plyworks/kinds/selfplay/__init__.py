"""Self-play: a tournament's machinery, with one engine in every seat and its scores kept."""
