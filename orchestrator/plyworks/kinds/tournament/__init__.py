"""Tournaments: round robin, gauntlet, Swiss and SPRT. Self-play shares their machinery."""
