"""Orders the players who have equal points."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

TIE_BREAKS = ("head-to-head", "sonneborn-berger", "buchholz", "wins", "elo")
USUAL_TIE_BREAKS = {
    "round-robin": ("head-to-head", "sonneborn-berger", "elo"),
    "swiss": ("head-to-head", "buchholz", "sonneborn-berger", "elo"),
}

Figure = Fraction | float


class Meeting(NamedTuple):
    """All of one player's games against another."""

    games: int
    halves: int  # Its points, doubled. Sums of integers are exact, and far faster than fractions.


Meetings = Sequence[Mapping[int, Meeting]]  # By contestant, and then by opponent.


def sonneborn_berger(own: Mapping[int, Meeting], sixths: Sequence[int]) -> Fraction:
    """The sum of a player's points, each multiplied by the total of the opponent who lost it."""
    return Fraction(sum(met.halves * sixths[rival] for rival, met in own.items()), 2 * 6)


def buchholz(own: Mapping[int, Meeting], sixths: Sequence[int], games: int) -> Fraction:
    """The sum of a player's opponents' totals, once for each meeting of so many `games`."""
    return Fraction(sum(met.games * sixths[rival] for rival, met in own.items()), 6 * games)


def split(
    level: Sequence[int],
    rules: Sequence[str],
    figures: Mapping[str, Sequence[Figure]],
    meetings: Meetings,
) -> Iterator[tuple[list[int], str | None]]:
    """Groups that nothing separates, best first, each with the last rule that set it apart.

    Those whom a rule leaves level begin again with the first, so two who remain of three are
    ordered by their own games.
    """
    for rule in rules if len(level) > 1 else ():
        merit = _among(level, meetings) if rule == "head-to-head" else figures[rule]
        ordered = sorted(level, key=lambda it: -merit[it])
        groups = [list(group) for _, group in groupby(ordered, merit.__getitem__)]
        if len(groups) > 1:
            for group in groups:
                for inner, later_rule in split(group, rules, figures, meetings):
                    yield inner, later_rule or rule
            return
    yield list(level), None


def _among(level: Sequence[int], meetings: Meetings) -> Mapping[int, Figure]:
    """Each one's mean score against the others. It tells nothing unless all have met."""
    scores: dict[int, Figure] = {}
    for player in level:
        met = [meetings[player][rival] for rival in level if rival in meetings[player]]
        if len(met) < len(level) - 1:
            return dict.fromkeys(level, 0)
        scores[player] = sum(Fraction(it.halves, it.games) for it in met)
    return scores
