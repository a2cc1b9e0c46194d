"""How the network's inputs are numbered. `inputs.py` says what they have in common."""

from plyworks_engine.games.specdescent.betza import FORWARD

SIZES = 23  # A count of squares goes one by one up to 8, and then in fours.
SAFE_MOVES = 12
SQUARE_CLASSES = 10 + 32  # Of a piece that faces every way, and of one with a front.
ARMY_COUNTS = 9 + 8  # For two armies, and for three.
DISTANCES = 5  # To a kind of square: 0 if it cannot move, then one move, two, four, and further.

# Where each part of one piece's inputs starts.
SQUARE = 0  # [square class]
SUPER = SQUARE + SQUARE_CLASSES  # [level][in hand]
ROOM = SUPER + 4 * 2  # [size]: the untrodden squares that it can reach in two moves.
REGION = ROOM + SIZES  # And in four.
SAFE_ROOM = REGION + SIZES  # And in two safe moves.
CALM_ROOM = SAFE_ROOM + SIZES  # Of those, what no rival can attack after its next move.
SUPER_ROOM = CALM_ROOM + SIZES  # The safe squares that its Super reaches.
MOVES = SUPER_ROOM + SIZES  # [safe moves][unsafe moves, up to 2]
PERIL = MOVES + 3 * SAFE_MOVES  # [safe moves, up to 2][escapes by a Super][attacked][defended]
PRESSURE = PERIL + 3 * 4 * 4  # [can be attacked next][safe moves, up to 3][those where it cannot]
TURN = PRESSURE + 2 * 4 * 4  # Among three: [seats after the viewer][after the mover][peril, or 4]
# A dead end is an untrodden square with no untrodden one to move on to. A strait has at most one.
ENDS = TURN + 3 * 3 * 5  # [distance to a dead end][to a strait]
EXITS = ENDS + DISTANCES * DISTANCES  # [safe dead ends][safe straits][in two moves], each up to 2
POSTS = EXITS + 3 * 3 * 3  # [rivals attacked][safe moves that attack one, up to 3][or two]
ARMIES = POSTS + 3 * 4 * 2  # [the first input]
PER_PIECE = ARMIES + ARMY_COUNTS

# Where each part of one seat's inputs starts.
FREE = 0  # [untrodden squares / 2]
REACH = FREE + 33  # [size]: its pieces' regions together.
CHOICE = REACH + SIZES  # [squares to move to, up to 7][safe ones, up to 3]
RATION = CHOICE + 8 * 4  # In a game of three: [Supers left][moves to wait]
STALL = RATION + 3 * 4  # [its pieces' distances to dead ends, summed][can use a Super]
PER_SEAT = STALL + 2 * (3 * (DISTANCES - 1) + 1)

# Where each part of all the inputs starts. The first two pick the output layer.
TWO_ARMIES = 0  # [the viewer's pieces - 1][the rival's - 1]
THREE_ARMIES = TWO_ARMIES + 9  # [the viewer's - 1][the next seat's - 1][the last one's - 1]
SEATS = ARMY_COUNTS  # [is a rival][PER_SEAT]
PIECES = SEATS + 2 * PER_SEAT  # [type][is a rival's][PER_PIECE]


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
