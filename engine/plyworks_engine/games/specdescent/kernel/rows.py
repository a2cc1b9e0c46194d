"""How the network's rows are numbered. A change here needs new weights."""

from plyworks_engine.games.specdescent.geometry import FORWARD

MODELS = 6  # The default roster's types, in its order.
SAFE_MOVES = 12
SPACINGS = 9

# Where each part of one piece's rows starts.
SQUARE = 0  # [square class]
HAND = SQUARE + 32  # [level]
ROOM = HAND + 4  # [untrodden squares within two moves]: one by one up to 8, then in fours.
MOVES = ROOM + 23  # [safe moves][unsafe moves, up to 2]
PERIL = MOVES + 3 * SAFE_MOVES  # [level][safe Super moves, up to 2][attacked][defended]
PER_PIECE = PERIL + 4 * 3 * 4

# Where each part of all the rows starts.
ARMIES = 0  # [the mover's pieces - 1][the rival's - 1]
PIECES = ARMIES + 9  # [model][is the rival's][PER_PIECE]
PAIRS = PIECES + MODELS * 2 * PER_PIECE  # [own model][rival model][spacing][attacks][is attacked]
COUNT = PAIRS + MODELS * MODELS * SPACINGS * 4


def square_class(square: int, seat: int, has_front: bool) -> int:
    """The same number for all the squares that are alike to a piece of the seat."""
    rank, file = divmod(square, 8)
    files, ranks = FORWARD[seat]
    ahead, across = (file, rank) if files else (rank if ranks > 0 else 7 - rank, file)
    across = min(across, 7 - across)
    if not has_front:
        ahead, across = sorted((min(ahead, 7 - ahead), across))
    return 4 * ahead + across


def spacing(first: int | None, second: int | None) -> int:
    """Which of two pieces are in hand, or else how far apart they are and if on one colour."""
    if first is None or second is None:
        return 2 * (first is None) + (second is None) - 1
    files, ranks = abs(first % 8 - second % 8), abs(first // 8 - second // 8)
    distance = max(files, ranks)
    return 3 + 2 * ((distance > 1) + (distance > 3)) + (files + ranks) % 2
