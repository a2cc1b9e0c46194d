"""The numbers that a network's compiled code and its weights agree on. Free of Numba.

A position's rows are added to BIAS, each sum is clipped to 0..ONE and squared, and one of the
output rows weighs the squares. A change here needs a new version of the weights file.
"""

WIDTH = 64  # Hidden units.
ONE = 1023
BIAS = 256
SQUARE_SHIFT = 8  # Keeps the weighted sum of the squares within 32 bits.
OUTPUT_SHIFT = 13  # From that sum to a score.

MOST_INPUTS = 128  # For one position.

# A network in memory: these words, and where they point, rows of WIDTH int16.
ROWS, OUTPUTS, OUTPUT_COUNT = range(3)
