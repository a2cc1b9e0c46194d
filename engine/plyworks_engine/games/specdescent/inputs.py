"""What the network's inputs have in common. Its weights are the same for every roster.

Stored weights depend on these blocks and on `traits.py`. A new block can be added, since a file
without it counts it as zeros, but none may change.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from plyworks_engine.games.specdescent import rows
from plyworks_engine.games.specdescent.roster import SUPER_LEVELS, Roster
from plyworks_engine.games.specdescent.traits import LEADING, Traits, super_traits, traits
from plyworks_engine.referee import Block, Inputs

_SIZES = (0, 1, 2, 4, 7, 10, 14, 18, 22)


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
    first = rows.first_pair(len(kinds))
    pairs = [
        (*own, *other[1:], *(a * b for a, b in product(own[1:LEADING], other[1:LEADING])))
        for own, other in product(pieces, pieces)
    ]
    blocks.append(Block("pairs", first, pairs, _relations(), rows.RELATIONS))
    return Inputs(first + len(pairs) * rows.RELATIONS, rows.SEATS, tuple(blocks))


def _seat_facts() -> Iterator[tuple[str, int, list[Traits]]]:
    yield "free", rows.FREE, [_near(it, (0, 4, 8, 12, 16, 20, 24, 28, 32)) for it in range(33)]
    yield "reach", rows.REACH, [_near(it, _SIZES) for it in range(rows.SIZES)]
    choices = product(range(8), range(2))
    yield "choice", rows.CHOICE, [(*_near(it, (0, 1, 2, 4, 7)), fork) for it, fork in choices]
    yield "ration", rows.RATION, _each(rows.PER_SEAT - rows.RATION)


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
    yield "shelter", rows.SHELTER, sizes
    moves = product(range(rows.SAFE_MOVES), range(3))
    safe_moves = (0, 1, 2, 3, 5, 8, 11)
    yield "moves", rows.MOVES, [(*_near(a, safe_moves), b > 0, b > 1) for a, b in moves]
    yield "peril", rows.PERIL, _each(16)
    pressures = product(range(2), range(4), range(4))
    facts = [
        (*_one(4 * near + calm, 8), *(near * it for it in _one(safe, 4)))
        for near, safe, calm in pressures
    ]
    yield "pressure", rows.PRESSURE, facts
    turns = product(range(3), range(3), range(5))
    facts = [(*_one(seat, 3), *_one(5 * wait + peril, 15)) for seat, wait, peril in turns]
    yield "turn", rows.TURN, facts


def _relations() -> list[Traits]:
    approaches = rows.APPROACHES**2
    return [
        (*_one(spacing, rows.SPACINGS), *_one(approach, approaches))
        for spacing, approach in product(range(rows.SPACINGS), range(approaches))
    ]


def _by_side(kinds: Iterable[Traits]) -> list[Traits]:
    """Each as the viewer's, and as a rival's."""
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
