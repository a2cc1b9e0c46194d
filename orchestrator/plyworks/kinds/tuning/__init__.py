"""Tuning: a tournament's machinery, with one player whose options move by SPSA."""
