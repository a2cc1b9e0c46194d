"""Which standard piece a piece is most like, since the move order knows only those."""

from functools import cache
from math import log

from plyworks_engine.games.specdescent.betza import Pattern
from plyworks_engine.games.specdescent.roster_file import default_roster_text, parse_roster
from plyworks_engine.games.specdescent.worth import mean_reach, offsets


@cache
def _models() -> list[Pattern]:
    return [it.moves for it in parse_roster(default_roster_text()).types.values()]


def model_of(moves: Pattern) -> int:
    """Its place in the default roster."""
    differences = [_difference(moves, each) for each in _models()]
    return differences.index(min(differences))


def _difference(first: Pattern, second: Pattern) -> float:
    """0 for equal patterns. Strength counts most, then shape and being bound to one colour."""
    strength = abs(log(mean_reach(first) / mean_reach(second)))
    shape = len(offsets(first) ^ offsets(second)) / len(offsets(first) | offsets(second))
    return strength + (shape + (_keeps_its_colour(first) != _keeps_its_colour(second))) / 2


def _keeps_its_colour(pattern: Pattern) -> bool:
    return all((step.right + step.forward) % 2 == 0 for step in pattern)
