"""Tournaments of every format. Self-play, tuning and replay share their machinery."""
