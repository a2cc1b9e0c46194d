"""Which standard piece a piece is most like, since the network knows only those."""

from functools import cache
from math import log
from typing import NamedTuple

from plyworks_engine.games.specdescent.betza import Pattern
from plyworks_engine.games.specdescent.kernel.worth import mean_reach, offsets, value
from plyworks_engine.games.specdescent.roster import PieceType
from plyworks_engine.games.specdescent.roster_file import default_roster_text, parse_roster


class Likeness(NamedTuple):
    model: int
    level: int  # Of the model's Super.
    surplus: int  # How much more the piece is worth than that model.


@cache
def models() -> tuple[PieceType, ...]:
    return tuple(parse_roster(default_roster_text()).types.values())


def likeness(kind: PieceType, level: int) -> Likeness:
    model = min(models(), key=lambda each: _difference(kind.moves, each.moves))
    like = 0
    if level:
        differences = [_difference(kind.supers[level - 1], each) for each in model.supers]
        like = 1 + differences.index(min(differences))
    return Likeness(models().index(model), like, round(value(kind, level) - value(model, like)))


def _difference(first: Pattern, second: Pattern) -> float:
    """0 for equal patterns. Strength counts most, then shape and being bound to one colour."""
    strength = abs(log(mean_reach(first) / mean_reach(second)))
    shape = len(offsets(first) ^ offsets(second)) / len(offsets(first) | offsets(second))
    return strength + (shape + (_keeps_its_colour(first) != _keeps_its_colour(second))) / 2


def _keeps_its_colour(pattern: Pattern) -> bool:
    return all((step.right + step.forward) % 2 == 0 for step in pattern)
