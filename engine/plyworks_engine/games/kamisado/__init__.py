"""Kamisado: the referee, matches, and the compiled kernel."""
