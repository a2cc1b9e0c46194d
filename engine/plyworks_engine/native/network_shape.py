"""The numbers that a network's compiled code and its weights agree on. Free of Numba.

A position's rows are added to BIAS, each sum is clipped to 0..ONE and squared, and one of the
output layers weighs the squares twice: for a score, and for its spread. Changing a number here
needs a new version of the weights file.
"""

WIDTH = 64  # Hidden units.
ONE = 1023
BIAS = 256
SQUARE_SHIFT = 8  # Keeps the weighted sum of the squares within 32 bits.
OUTPUT_SHIFT = 13  # From that sum to a score.

# An estimate's spread is how far a short search is likely to move it. The network gives it in
# doublings of the usual spread, which is a part of the game's scale.
DOUBLING = 16
USUAL_SPREAD = 0.08

MOST_INPUTS = 128  # For one position.

# A network in memory: these words, and where they point, rows of WIDTH int16. A layer has two.
ROWS, OUTPUTS, OUTPUT_COUNT = range(3)
