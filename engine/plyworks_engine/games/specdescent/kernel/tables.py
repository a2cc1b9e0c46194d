"""A roster as one array of words, which compiled code reads at run time.

So a new roster needs no compiling. The array holds the roster's key, the shadows, the mirrors,
a block for each kind of piece and each seat, and the fans. A kind is a piece type with its
Super's level.
"""

import hashlib
from functools import cache, lru_cache
from importlib.resources import files
from math import gcd, log
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.games.specdescent import rows
from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.betza import FORWARD, Pattern, Step, line
from plyworks_engine.games.specdescent.roster import (
    SUPER_LEVELS,
    PieceType,
    Roster,
    default_roster_text,
    parse_roster,
)
from plyworks_engine.games.specdescent.symmetry import SYMMETRIES, Symmetry, pattern_symmetries
from plyworks_engine.games.specdescent.traits import mean_reach, offsets, worth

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

_LINE = 8  # Words in a cache line. Each block begins on one.

# Where each part of the array starts.
ROSTER_KEY = 0
SQUARE_BITS = 1  # [place]
SHADOWS = SQUARE_BITS + PLACES  # [stride - 1][origin][blocker]: what the blocker hides.
MIRRORS = SHADOWS + STRIDES * PLACES * PLACES  # [symmetry]
MIRRORS_END = MIRRORS + SYMMETRY_COUNT * MIRROR_WORDS
BLOCKS = MIRRORS_END + -MIRRORS_END % _LINE  # [kind][seat - 1]

# A fan says where a piece's plain moves lead from many squares at once, on an empty board.
ONWARD = 0  # [rank][its squares, as a byte]
BACKWARD = ONWARD + 8 * 256  # The same, twice: from where they lead to one of these, and to two.
FAN_WORDS = BACKWARD + 2 * 8 * 256

# Where each part of a block starts.
STEPS = 0  # [square]: where plain moves lead on an empty board.
FAN = STEPS + 64  # Where its fan starts in the array.
WORTH = FAN + 1
OWN_SYMMETRIES = WORTH + 1  # A bit for each under which the piece moves as before.
LEVEL = OWN_SYMMETRIES + 1
PIECE_ROWS = LEVEL + 1  # Where its type lies among the network's inputs.
RANKS = PIECE_ROWS + 1  # [way][trait]
SQUARE_CLASSES = RANKS + 3 * TRAITS  # [square]
ORIGINS = SQUARE_CLASSES + 64  # [place]: from where plain moves lead there on an empty board.
KEYS = ORIGINS + PLACES  # [place]
SPANS = KEYS + PLACES  # [place][pattern]: all that the pattern reaches on an empty board.
ROUTES = SPANS + 2 * PLACES  # [place][pattern][ROUTE_WORDS]
ROUTES_END = ROUTES + 2 * PLACES * ROUTE_WORDS
BLOCK_WORDS = ROUTES_END + -ROUTES_END % _LINE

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
    first_fan = BLOCKS + len(roster.types) * LEVELS * SEATS * BLOCK_WORDS
    size = first_fan + len(roster.types) * SEATS * FAN_WORDS
    spare = np.zeros(size + _LINE, np.uint64)
    words = spare[-spare.ctypes.data // 8 % _LINE :][:size]
    words[ROSTER_KEY] = int(roster.hash, 16)
    words[SQUARE_BITS : SQUARE_BITS + 64] = [1 << square for square in range(64)]
    words[SHADOWS:MIRRORS] = _shadows().ravel()
    words[MIRRORS:MIRRORS_END] = np.concatenate([_mirror(symmetry) for symmetry in SYMMETRIES])
    blocks = words[BLOCKS:first_fan].reshape(-1, SEATS, BLOCK_WORDS)
    for letter, kind in roster.types.items():
        for level in range(len(kind.supers) + 1):
            for seat, block in enumerate(blocks[kind_of(Piece(letter, level), roster)], start=1):
                _fill(block, kind, level, seat)
    types = len(roster.types)
    for number, own in enumerate(blocks.reshape(types, -1, BLOCK_WORDS)):
        own[:, PIECE_ROWS] = rows.PIECES + number * 2 * rows.PER_PIECE
    _add_fans(words, blocks.reshape(-1, BLOCK_WORDS), first_fan)
    return words


def _add_fans(words: Words, blocks: Words, first_fan: int) -> None:
    places: dict[bytes, int] = {}  # Pieces that move alike share a fan, to spare the cache.
    for block in blocks:
        steps = block[STEPS:FAN]
        if steps.any() and steps.tobytes() not in places:
            place = places[steps.tobytes()] = first_fan + len(places) * FAN_WORDS
            words[place : place + FAN_WORDS] = _fan(steps, block[ORIGINS : ORIGINS + 64])
        block[FAN] = places.get(steps.tobytes(), first_fan)


def _fan(steps: Words, origins: Words) -> Words:
    def by_rank(boards: Words) -> tuple[Words, Words]:
        once, twice = np.zeros((2, 8, 1), np.uint64)
        for added in boards.reshape(8, 8).T[:, :, None]:
            once, twice = np.hstack([once, once | added]), np.hstack([twice, twice | once & added])
        return once, twice

    backward = np.stack(by_rank(origins), axis=-1)
    return np.concatenate([by_rank(steps)[0].ravel(), backward.ravel()])


def _fill(block: Words, kind: PieceType, level: int, seat: int) -> None:
    super_pattern = kind.supers[level - 1] if level else ()
    routes = np.stack([_routes(kind.moves, seat), _routes(super_pattern, seat)], axis=1)
    spans = np.bitwise_or.reduce(routes, axis=2)
    block[STEPS:FAN] = spans[:64, PLAIN]
    block[WORTH], block[LEVEL] = worth(kind, level), level
    block[OWN_SYMMETRIES] = _symmetry_bits(kind.moves, super_pattern, seat)
    block.view(np.int64)[RANKS:SQUARE_CLASSES] = _ranks(kind.moves).ravel()
    block[SQUARE_CLASSES:ORIGINS] = _square_classes(kind.moves, seat)
    block[ORIGINS : ORIGINS + 64] = _transposed(spans[:64, PLAIN])
    block[KEYS : KEYS + GONE] = _random_words(f"{seat} {Piece(kind.letter, level).label}", GONE)
    block[SPANS:ROUTES] = spans.ravel()
    block[ROUTES:ROUTES_END] = routes.ravel()


@lru_cache(maxsize=256)
def _ranks(moves: Pattern) -> NDArray[np.int16]:
    with files(__package__).joinpath(RANKS_FILE).open("rb") as file:
        ranks: NDArray[np.int16] = np.load(file)[model_of(moves)]
    return ranks


@lru_cache(maxsize=256)
def _square_classes(moves: Pattern, seat: int) -> list[int]:
    """They agree on all squares that are alike to the piece."""
    own = pattern_symmetries(moves, seat)
    classes = [rows.square_class(square, seat, len(own) < SYMMETRY_COUNT) for square in range(64)]
    return [min(classes[each.map_square(square)] for each in own) for square in range(64)]


def _transposed(boards: Words) -> Words:
    squares = np.arange(64, dtype=np.uint64)
    bits = boards >> squares[:, None] & np.uint64(1)
    transposed: Words = np.bitwise_or.reduce(bits << squares, axis=1)
    return transposed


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


@cache
def _models() -> list[Pattern]:
    return [it.moves for it in parse_roster(default_roster_text()).types.values()]


def model_of(moves: Pattern) -> int:
    """The number of the most similar standard piece, since move ordering knows only those."""
    differences = [_difference(moves, each) for each in _models()]
    return differences.index(min(differences))


def _difference(first: Pattern, second: Pattern) -> float:
    """0 for equal patterns. Strength counts most, then shape and being bound to one colour."""
    strength = abs(log(mean_reach(first) / mean_reach(second)))
    shape = len(offsets(first) ^ offsets(second)) / len(offsets(first) | offsets(second))
    return strength + (shape + (_keeps_its_colour(first) != _keeps_its_colour(second))) / 2


def _keeps_its_colour(pattern: Pattern) -> bool:
    return all((step.right + step.forward) % 2 == 0 for step in pattern)
