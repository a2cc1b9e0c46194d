"""The searches in plain Python, which need only a referee and allow for repetitions."""
