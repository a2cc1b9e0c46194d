"""The squares of an 8×8 board, numbered from a1 = 0 along each rank to h8 = 63."""

SQUARE_NAMES = tuple(file + rank for rank in "12345678" for file in "abcdefgh")
SQUARE_NUMBERS = {name: square for square, name in enumerate(SQUARE_NAMES)}


def mirror_square(square: int) -> int:
    """The square on the same rank, with files a to h reversed."""
    return square ^ 7
