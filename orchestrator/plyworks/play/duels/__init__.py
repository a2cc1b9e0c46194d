"""Kamisado against the engine: the ladder and free play."""
