"""Scores, and what a search is asked and finds. Nothing here loads Numba."""
