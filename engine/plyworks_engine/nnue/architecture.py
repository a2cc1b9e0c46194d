"""The NNUE's architecture: the constants that its compiled code and its weights agree on.

The inputs are sparse and binary, and each has a row of weights. Some inputs come in groups, such as
the facts about one piece. A group's rows are added to BIAS, clipped to 0..ONE, and added to the
*pool* of the group's side. The hidden layer is BIAS, plus the rows of the ungrouped inputs, plus
both pools times a matrix, the *mixer*. Its units are clipped and squared. One of the output layers
then gives two weighted sums of them: a score, and that score's spread.

Changing a number here needs a new version of the weights file. This module does not load Numba.
"""

WIDTH = 32  # The units of a group, of a pool, and of the hidden layer.
ONE = 2047
BIAS = 512
MIXER_SHIFT = 10
SQUARE_SHIFT = 10  # Keeps the weighted sum of the squares within 32 bits.
OUTPUT_SHIFT = 13  # From that sum to a score.

# An estimate's spread is how far a short search is likely to move it. The network gives it in
# doublings of the usual spread, which is a part of the game's scale.
DOUBLING = 16
USUAL_SPREAD = 0.08

MOST_INPUTS = 128  # For one position, with the markers that begin its groups.
OWN_GROUP, RIVAL_GROUP = 1 << 30, 1 << 30 | 1

# A network in memory: these words, and where they point, rows of WIDTH int16. A layer has two.
# The mixer is by pair of the pools' units, hidden unit, and member of the pair.
ROWS, MIXER, OUTPUTS, OUTPUT_COUNT = range(4)
