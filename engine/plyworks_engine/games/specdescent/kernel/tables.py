"""A roster as one array of words, which compiled code reads at run time.

So a new roster needs no compiling. The array holds the roster's key, the shadows, the mirrors,
and a block for each kind of piece and each seat. A kind is a piece type with its Super's level.
"""

import hashlib
from functools import cache, lru_cache
from math import gcd
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.betza import Pattern, Step
from plyworks_engine.games.specdescent.geometry import FORWARD, line
from plyworks_engine.games.specdescent.kernel import network, rows
from plyworks_engine.games.specdescent.kernel.likeness import likeness, models
from plyworks_engine.games.specdescent.kernel.worth import MOST_SAFE_MOVES, worths
from plyworks_engine.games.specdescent.roster import SUPER_LEVELS, PieceType, Roster
from plyworks_engine.games.specdescent.symmetry import SYMMETRIES, Symmetry, pattern_symmetries

Words = NDArray[np.uint64]

# A piece's place is a square or one of these. Their bitboards are empty, which spares branches.
HAND, GONE = 64, 65
PLACES = 66

LEVELS = SUPER_LEVELS + 1  # A kind is `type * LEVELS + level`.
SEATS = len(FORWARD)
PLAIN, SUPER = 0, 1  # A piece's two patterns.
DROP = 2  # The third way to move.
TRAITS = 18  # Of a quiet move, in `ordering.py`.
RANKS_FILE = "ranks.npy"  # Their weights: [model][way][trait].

# A rider's stride is how many squares of its line one leap covers: 1 for `R` and `NN`, 2 for `DD`.
# Two lines of the same stride never share a square, so one blocker hides one known set of squares.
STRIDES = 3
ROUTE_WORDS = 1 + STRIDES  # What cannot be blocked, then what each stride rides to.

# A mirror is one symmetry of the board: each square's image, and then two bitboards.
SYMMETRY_COUNT = len(SYMMETRIES)
FIXED, NOT_LOWERED = 64, 65  # The squares whose image is themselves, and is no lower.
MIRROR_WORDS = 66

# Where each part of the array starts.
ROSTER_KEY = 0
NETWORK = 1  # The address of its weights.
HAS_SURPLUS = 2  # Whether any piece has one.
SQUARE_BITS = 3  # [place]
SPACINGS = SQUARE_BITS + PLACES  # [place][place]
SHADOWS = SPACINGS + PLACES * PLACES  # [stride - 1][origin][blocker]: what the blocker hides.
MIRRORS = SHADOWS + STRIDES * PLACES * PLACES  # [symmetry]
BLOCKS = MIRRORS + SYMMETRY_COUNT * MIRROR_WORDS  # [kind][seat - 1]

# Where each part of a block starts.
WORTHS = 0  # [safe moves], then in hand, then captured.
WORTH_IN_HAND = WORTHS + MOST_SAFE_MOVES + 1
OWN_SYMMETRIES = WORTH_IN_HAND + 2  # A bit for each under which the piece moves as before.
MODEL = OWN_SYMMETRIES + 1  # These three are the piece's `Likeness`.
MODEL_LEVEL = MODEL + 1
SURPLUS = MODEL + 2
RANKS = SURPLUS + 1  # [way][trait]
SQUARE_CLASSES = RANKS + 3 * TRAITS  # [square]
TWO_MOVES = SQUARE_CLASSES + 64  # [place]: all that one or two plain moves reach on an empty board.
KEYS = TWO_MOVES + PLACES  # [place]
SPANS = KEYS + PLACES  # [place][pattern]: all that the pattern reaches on an empty board.
ROUTES = SPANS + 2 * PLACES  # [place][pattern][ROUTE_WORDS]
BLOCK_WORDS = ROUTES + 2 * PLACES * ROUTE_WORDS

# A state holds only the array's address, so the array must live as long as the roster does.
_built: WeakKeyDictionary[Roster, Words] = WeakKeyDictionary()


def kind_of(piece: Piece, roster: Roster) -> int:
    return sorted(roster.types).index(piece.letter) * LEVELS + piece.level


def piece_of(kind: int, roster: Roster) -> Piece:
    return Piece(sorted(roster.types)[kind // LEVELS], kind % LEVELS)


def tables_address(roster: Roster) -> int:
    if roster not in _built:
        _built.setdefault(roster, _build(roster))  # If two threads race, the first array stays.
    return _built[roster].ctypes.data


def _build(roster: Roster) -> Words:
    words = np.zeros(BLOCKS + len(roster.types) * LEVELS * SEATS * BLOCK_WORDS, np.uint64)
    words[ROSTER_KEY] = int(roster.hash, 16)
    words[NETWORK] = network.WEIGHTS.ctypes.data
    words[SQUARE_BITS : SQUARE_BITS + 64] = [1 << square for square in range(64)]
    words[SPACINGS:SHADOWS] = _spacings().ravel()
    words[SHADOWS:MIRRORS] = _shadows().ravel()
    words[MIRRORS:BLOCKS] = np.concatenate([_mirror(symmetry) for symmetry in SYMMETRIES])
    blocks = words[BLOCKS:].reshape(-1, SEATS, BLOCK_WORDS)
    for letter, kind in roster.types.items():
        for level in range(len(kind.supers) + 1):
            for seat, block in enumerate(blocks[kind_of(Piece(letter, level), roster)], start=1):
                _fill(block, kind, level, seat)
    words[HAS_SURPLUS] = blocks[:, :, SURPLUS].any()
    return words


def _fill(block: Words, kind: PieceType, level: int, seat: int) -> None:
    super_pattern = kind.supers[level - 1] if level else ()
    like = likeness(kind, level)
    routes = np.stack([_routes(kind.moves, seat), _routes(super_pattern, seat)], axis=1)
    spans = np.bitwise_or.reduce(routes, axis=2)
    block[WORTHS : WORTH_IN_HAND + 1] = worths(kind, level)
    block[OWN_SYMMETRIES] = _symmetry_bits(kind.moves, super_pattern, seat)
    block.view(np.int64)[MODEL : SURPLUS + 1] = like
    block.view(np.int64)[RANKS:SQUARE_CLASSES] = network.stored(RANKS_FILE)[like.model].ravel()
    block[SQUARE_CLASSES:TWO_MOVES] = _square_classes(kind.moves, models()[like.model].moves, seat)
    block[TWO_MOVES : TWO_MOVES + GONE] = _two_moves(spans[:64, PLAIN])
    block[KEYS : KEYS + GONE] = _random_words(f"{seat} {Piece(kind.letter, level).label}", GONE)
    block[SPANS:ROUTES] = spans.ravel()
    block[ROUTES:] = routes.ravel()


@lru_cache(maxsize=256)
def _square_classes(moves: Pattern, model: Pattern, seat: int) -> list[int]:
    """The model's classes, made to agree on squares that are alike to the piece itself."""
    has_front = len(pattern_symmetries(model, seat)) < SYMMETRY_COUNT
    classes = [rows.square_class(square, seat, has_front) for square in range(64)]
    own = pattern_symmetries(moves, seat)
    return [min(classes[each.map_square(square)] for each in own) for square in range(64)]


def _two_moves(spans: Words) -> Words:
    """For each square, and then for the hand, from which a piece can go anywhere."""
    reaches = spans[:, None] >> np.arange(64, dtype=np.uint64) & np.uint64(1)
    squares: Words = np.append(spans | np.bitwise_or.reduce(reaches * spans, axis=1), ~np.uint64(0))
    return squares


@cache
def _spacings() -> Words:
    places = [*range(64), None, None]
    return np.array([[rows.spacing(own, other) for other in places] for own in places], np.uint64)


def _random_words(seed: str, count: int) -> Words:
    return np.frombuffer(hashlib.shake_128(seed.encode()).digest(8 * count), "<u8")


def _mirror(symmetry: Symmetry) -> Words:
    images = [symmetry.map_square(square) for square in range(64)]
    fixed = sum(1 << square for square, image in enumerate(images) if image == square)
    not_lowered = sum(1 << square for square, image in enumerate(images) if image >= square)
    return np.array([*images, fixed, not_lowered], np.uint64)


def _symmetry_bits(moves: Pattern, super_pattern: Pattern, seat: int) -> int:
    kept = pattern_symmetries(moves, seat) & pattern_symmetries(super_pattern, seat)
    return sum(1 << SYMMETRIES.index(symmetry) for symmetry in kept)


def _routes(pattern: Pattern, seat: int) -> Words:
    routes = np.zeros((PLACES, ROUTE_WORDS), np.uint64)
    for step in pattern:
        first = _lines(step._replace(reach=1), seat)
        routes[:64, 0] |= first
        routes[:64, gcd(step.right, step.forward)] |= _lines(step, seat) ^ first
    return routes


@cache
def _lines(step: Step, seat: int) -> Words:
    boards = [sum(1 << square for square in line(origin, step, seat)) for origin in range(64)]
    return np.array(boards, np.uint64)


@cache
def _shadows() -> Words:
    shadows = np.zeros((STRIDES, PLACES, PLACES), np.uint64)
    leaps = [(right, forward) for right in range(-3, 4) for forward in range(-3, 4)]
    for leap in filter(any, leaps):
        for origin in range(64):
            behind = 0
            for square in reversed(list(line(origin, Step(*leap, reach=7), seat=1))):
                shadows[gcd(*leap) - 1, origin, square] = behind
                behind |= 1 << square
    return shadows
