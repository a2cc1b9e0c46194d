"""The Kamisado rivals: the ladder's rungs, which are also free play's levels."""

from typing import NamedTuple

from plyworks_engine.values.findings import MAX_DEPTH, Limits

_NAMES = (
    "Sparrow",
    "Hare",
    "Carp",
    "Monkey",
    "Fox",
    "Crane",
    "Boar",
    "Wolf",
    "Hawk",
    "Bear",
    "Tiger",
    "Dragon",
)

NAMED_LEVELS = len(_NAMES)

_LONGEST_THOUGHT = 2.0  # Seconds.
_FIRST_CLOCK, _LAST_CLOCK, _CLOCK_DECAY = 30, 3, 0.85


class Rival(NamedTuple):
    level: int  # From 1, without end.

    @property
    def name(self) -> str:
        beyond = self.level - NAMED_LEVELS
        return _NAMES[self.level - 1] if beyond <= 0 else f"{_NAMES[-1]} {beyond + 1}"

    @property
    def depth(self) -> int:
        """One ply deeper for each of the first six, and two from then on."""
        return min(max(self.level, 2 * self.level - 6), MAX_DEPTH)

    @property
    def move_seconds(self) -> float:
        """The person's clock for each move against this rival, on the ladder."""
        return _LAST_CLOCK + (_FIRST_CLOCK - _LAST_CLOCK) * _CLOCK_DECAY ** (self.level - 1)

    @property
    def variety(self) -> int:
        """The first rivals avoid only the losses that they see, so that a beginner can win."""
        return max(800 >> min(self.level - 1, 10), 10)

    @property
    def limits(self) -> Limits:
        return Limits(depth=self.depth, seconds=_LONGEST_THOUGHT)

    def describe(self) -> dict[str, object]:
        clock = round(self.move_seconds, 2)
        return {"level": self.level, "name": self.name, "depth": self.depth, "move_seconds": clock}
