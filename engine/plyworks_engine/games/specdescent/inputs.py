"""What the network's inputs have in common. Its weights are the same for every roster.

Stored weights depend on these blocks and on `traits.py`. A new block can be added, since a file
without it counts it as zeros, but none may change.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from plyworks_engine.games.specdescent import rows
from plyworks_engine.games.specdescent.roster import SUPER_LEVELS, Roster
from plyworks_engine.games.specdescent.traits import Traits, super_traits, traits
from plyworks_engine.referee import Block, Inputs

_SIZES = (0, 1, 2, 4, 7, 10, 14, 18, 22)
_STALLS = (0, 1, 2, 3, 4, 6, 8, 12)


@lru_cache(maxsize=8)
def inputs_for(roster: Roster) -> Inputs:
    kinds = [roster.types[letter] for letter in sorted(roster.types)]
    pieces = [traits(it.moves) for it in kinds]
    blocks = [Block("armies", 0, [[1]], [(1, *it) for it in _each(rows.SEATS)], 0)]
    for name, first, facts in _seat_facts():
        blocks.append(Block(name, rows.SEATS + first, _each(2), facts, rows.PER_SEAT))
    for name, first, facts in _piece_facts():
        blocks.append(Block(name, rows.PIECES + first, _by_side(pieces), facts, rows.PER_PIECE))
    first = rows.PIECES + rows.SUPER
    for level in range(SUPER_LEVELS + 1):
        patterns = [it.supers[level - 1] if 0 < level <= len(it.supers) else () for it in kinds]
        supers = [super_traits(it.moves, own) for it, own in zip(kinds, patterns, strict=True)]
        for name, whose in (("piece", pieces), ("super", supers)):
            place = first + 2 * level
            blocks.append(Block(name, place, _by_side(whose), [(1, 0), (1, 1)], rows.PER_PIECE))
    size = rows.PIECES + len(kinds) * 2 * rows.PER_PIECE
    return Inputs(size, rows.SEATS, tuple(blocks), version=3)


def _seat_facts() -> Iterator[tuple[str, int, list[Traits]]]:
    yield "free", rows.FREE, [_near(it, (0, 4, 8, 12, 16, 20, 24, 28, 32)) for it in range(33)]
    yield "reach", rows.REACH, [_near(it, _SIZES) for it in range(rows.SIZES)]
    choices = product(range(8), range(4))
    yield "choice", rows.CHOICE, [(*_near(a, (0, 1, 2, 4, 7)), *_one(b, 4)) for a, b in choices]
    yield "ration", rows.RATION, _each(rows.STALL - rows.RATION)
    yield "stall", rows.STALL, _by_side(_near(it, _STALLS) for it in range(_STALLS[-1] + 1))


def _piece_facts() -> Iterator[tuple[str, int, list[Traits]]]:
    squares = [(*it, 0, 0, 0) for it in _each(10)]
    for ahead, across in product(range(8), range(4)):
        alike = _one(rows.square_class(8 * ahead + across, 1, has_front=False), 10)
        squares.append((*alike, (ahead - 3.5) / 4, ahead == 0, ahead == 7))
    yield "square", rows.SQUARE, squares
    sizes = [_near(it, _SIZES) for it in range(rows.SIZES)]
    yield "room", rows.ROOM, sizes
    yield "region", rows.REGION, sizes
    yield "safe room", rows.SAFE_ROOM, sizes
    yield "calm room", rows.CALM_ROOM, sizes
    yield "super room", rows.SUPER_ROOM, sizes
    moves = product(range(rows.SAFE_MOVES), range(3))
    safe_moves = (0, 1, 2, 3, 5, 8, 11)
    yield "moves", rows.MOVES, [(*_near(a, safe_moves), b > 0, b > 1) for a, b in moves]
    perils = product(range(3), range(4), range(4))
    facts = [(*_one(4 * a + c, 12), *_one(4 * b + c, 16), a + b < 2 <= c) for a, b, c in perils]
    yield "peril", rows.PERIL, facts
    pressures = product(range(2), range(4), range(4))
    facts = [
        (*_one(4 * near + calm, 8), *(near * it for it in _one(safe, 4)))
        for near, safe, calm in pressures
    ]
    yield "pressure", rows.PRESSURE, facts
    turns = product(range(3), range(3), range(5))
    facts = [(*_one(seat, 3), *_one(5 * wait + peril, 15)) for seat, wait, peril in turns]
    yield "turn", rows.TURN, facts
    ends = product(range(rows.DISTANCES), repeat=2)
    yield "ends", rows.ENDS, [(*_one(a, rows.DISTANCES), *_one(b, rows.DISTANCES)) for a, b in ends]
    exits = product(range(3), repeat=3)
    yield "exits", rows.EXITS, [(*_one(3 * a + b, 9), c > 0, c > 1) for a, b, c in exits]
    posts = product(range(3), range(4), range(2))
    yield "posts", rows.POSTS, [(*_one(a, 3), b > 0, b > 1, b > 2, c) for a, b, c in posts]
    yield "company", rows.ARMIES, _each(rows.ARMY_COUNTS)


def _by_side(kinds: Iterable[Traits]) -> list[Traits]:
    """Each twice over, with no trait in common: as the viewer's and a rival's, say."""
    return [it for own in kinds for it in ((*own, *[0] * len(own)), (*[0] * len(own), *own))]


def _one(number: int, count: int) -> Traits:
    return tuple(it == number for it in range(count))


def _each(count: int) -> list[Traits]:
    return [_one(number, count) for number in range(count)]


def _near(number: int, knots: tuple[int, ...]) -> Traits:
    """Shared between the knots on either side, so that near counts get near weights."""
    above = next(at for at, knot in enumerate(knots) if at and knot >= number)
    part = (number - knots[above - 1]) / (knots[above] - knots[above - 1])
    return tuple({above - 1: 1 - part, above: part}.get(at, 0) for at in range(len(knots)))
