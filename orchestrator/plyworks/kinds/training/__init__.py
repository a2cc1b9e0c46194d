"""Training: rounds of self-play, a fit, and a match that decides whether the new weights stay."""
