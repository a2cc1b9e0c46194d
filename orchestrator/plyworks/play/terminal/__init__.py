"""Playing against the engine in the terminal."""
