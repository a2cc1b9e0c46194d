"""The fixed facts of Kamisado: the coloured board, its lines, and what each rank of tower may do.

Inside this package a `side` is 0 for seat 1 and 1 for seat 2, a colour is an index into
`COLOUR_LETTERS`, and a tower is `8 * side + colour`.
"""

COLOUR_LETTERS = "ngrykpbo"
COLOUR_NAMES = ("brown", "green", "red", "yellow", "pink", "purple", "blue", "orange")
ANY_COLOUR = 8  # The forced colour before a round's first move.

_RANKS_FROM_1 = "ngrykpbo pnybgkor bynprokg yrgnobpk kpbongry gkorpnyb rokgbynp obpkyrgn"
SQUARE_COLOURS = tuple(COLOUR_LETTERS.index(letter) for letter in _RANKS_FROM_1 if letter != " ")

# By side.
FORWARD = (8, -8)
HOME_ROWS = (0xFF, 0xFF << 56)
GOAL_ROWS = (0xFF << 56, 0xFF)

# By rank. A tower also pushes as many towers as its rank.
RANK_NAMES = ("plain", "sumo", "double sumo", "triple sumo")
LONGEST_MOVE = (7, 5, 3, 1)
POINTS = (1, 2, 4, 8)
TRIPLE_SUMO = 3

DIRECTION_NAMES = ("left", "forward", "right")  # As the mover sees them.


def _line(side: int, square: int, direction: int) -> tuple[int, ...]:
    rank_step = -1 if side else 1
    file_step = (direction - 1) * rank_step
    rank, file = divmod(square, 8)
    points = ((rank + rank_step * far, file + file_step * far) for far in range(1, 8))
    return tuple(8 * rank + file for rank, file in points if 0 <= rank < 8 and 0 <= file < 8)


# LINES[side][square][direction]: the squares ahead, nearest first.
LINES = tuple(
    tuple(tuple(_line(side, square, direction) for direction in range(3)) for square in range(64))
    for side in range(2)
)


def mirror_colour(colour: int) -> int:
    """The colour that takes this one's place when the board is flipped left to right."""
    return colour if colour == ANY_COLOUR else 7 - colour
