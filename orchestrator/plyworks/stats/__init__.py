"""The statistics of results: Elo from pairs, the SPRT, and ratings. docs/statistics.md has them."""
