"""Compiles the searches for each game with Numba, and caches the machine code."""
