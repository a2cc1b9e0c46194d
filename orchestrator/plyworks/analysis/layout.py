"""How an analysis job's input and output are laid out in Redis.

The input has `entries:N` and `searches:N`, each a list of CHUNK items, and in a job that extends
another also `known:N`. Each output is a list of `Found`, named by the number of its first search.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from plyworks_engine.questions import Finding

CHUNK = 500


class Played(NamedTuple):
    number: int  # Of the move in its game, from 1.
    move: str
    search: int


class Entry(NamedTuple):
    """One position of the result. A move's search is of the position after it, for `seat`."""

    position: str
    seat: int
    line: int | None  # In the user's file.
    outcome: dict[str, object] | None
    search: int | None  # None when its value comes from its moves.
    moves: list[tuple[str, int]] | None
    played: Played | None

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Entry":
        entry = cls(*stored)
        return entry._replace(played=Played(*entry.played) if entry.played else None)


class Pace(NamedTuple):
    workers: int
    nodes_per_second: int


class Found(NamedTuple):
    search: int
    finding: Finding
    final: bool  # False while its search goes on.
    pace: Pace | None = None  # Until then.

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Found":
        search, finding, final, pace = cls(*stored)
        return cls(search, Finding.load(finding), final, pace and Pace(*pace))
