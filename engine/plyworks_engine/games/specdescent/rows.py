"""How the network's inputs are numbered. `inputs.py` says what they have in common."""

from plyworks_engine.games.specdescent.geometry import FORWARD

SIZES = 23  # A count of squares goes one by one up to 8, and then in fours.
SAFE_MOVES = 12
SQUARE_CLASSES = 10 + 32  # Of a piece that faces every way, and of one with a front.
SPACINGS = 9
APPROACHES = 3  # One piece cannot attack another soon, can after a safe move, or does now.
RELATIONS = SPACINGS * APPROACHES * APPROACHES

# Where each part of one piece's inputs starts.
SQUARE = 0  # [square class]
SUPER = SQUARE + SQUARE_CLASSES  # [level][in hand]
ROOM = SUPER + 4 * 2  # [size]: the untrodden squares that it can reach in two moves.
REGION = ROOM + SIZES  # And in four.
SAFE_ROOM = REGION + SIZES  # And in two safe moves.
SHELTER = SAFE_ROOM + SIZES  # Of its room, what lies outside all its rivals' regions.
MOVES = SHELTER + SIZES  # [safe moves][unsafe moves, up to 2]
PERIL = MOVES + 3 * SAFE_MOVES  # [no Super, or 1 + its safe moves, up to 3][attacked][defended]
PRESSURE = PERIL + 4 * 4  # [can be attacked next][safe moves, up to 3][those where it cannot be]
TURN = PRESSURE + 2 * 4 * 4  # Among three: [seats after the viewer][after the mover][peril, or 4]
PER_PIECE = TURN + 3 * 3 * 5

# Where each part of one seat's inputs starts.
FREE = 0  # [untrodden squares / 2]
REACH = FREE + 33  # [size]: its pieces' regions together.
CHOICE = REACH + SIZES  # [squares to move to, up to 7][can fork]
RATION = CHOICE + 8 * 2  # In a game of three: [Supers left][moves to wait]
PER_SEAT = RATION + 3 * 4

# Where each part of all the inputs starts. The first two pick the output layer.
TWO_ARMIES = 0  # [the viewer's pieces - 1][the rival's - 1]
THREE_ARMIES = TWO_ARMIES + 9  # [the viewer's - 1][the next seat's - 1][the last one's - 1]
SEATS = THREE_ARMIES + 8  # [is a rival][PER_SEAT]
PIECES = SEATS + 2 * PER_SEAT  # [type][is a rival's][PER_PIECE], and then the pairs.


def first_pair(types: int) -> int:
    """Of [the viewer's type][a rival's type][spacing][the viewer's approach][the rival's]."""
    return PIECES + types * 2 * PER_PIECE


def square_class(square: int, seat: int, has_front: bool) -> int:
    """The same number for all the squares that are alike to a piece of the seat."""
    rank, file = divmod(square, 8)
    files, ranks = FORWARD[seat]
    ahead, across = (file, rank) if files else (rank if ranks > 0 else 7 - rank, file)
    across = min(across, 7 - across)
    if has_front:
        return 10 + 4 * ahead + across
    outer, inner = sorted((min(ahead, 7 - ahead), across))
    return inner * (inner + 1) // 2 + outer


def spacing(first: int | None, second: int | None) -> int:
    """Which of two pieces are in hand, or else how far apart they are and if on one colour."""
    if first is None or second is None:
        return 2 * (first is None) + (second is None) - 1
    files, ranks = abs(first % 8 - second % 8), abs(first // 8 - second // 8)
    distance = max(files, ranks)
    return 3 + 2 * ((distance > 1) + (distance > 3)) + (files + ranks) % 2
