"""What the hosts of a long proof and its planner tell each other. Planners load no Numba."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

MAX_PATH = 200  # Plies from the root to a leaf.

Path = tuple[int, ...]  # The kernel's moves, from the root.


class Branch(NamedTuple):
    """A move, with its proof numbers for the team that plays it."""

    move: int
    key: int  # Of the position after it.
    same_team: bool  # Whether that team moves again.
    win: int  # 0 once the move is proved to give the team its way.
    loss: int  # 0 once it is proved not to.
    distance: int  # Once it is settled: the bound on the attacker's plies that settles it.
    nodes: int = 0  # About how many have been spent on it.

    @property
    def is_settled(self) -> bool:
        return not (self.win and self.loss)


def is_decided(branches: Sequence[Branch]) -> bool:
    """Whether these moves settle their position."""
    return any(it.win == 0 for it in branches) or all(it.loss == 0 for it in branches)


class Goal(NamedTuple):
    """What one proof is to show or to refute. A search may need several."""

    name: int  # The same on every host.
    verdict: Literal["win", "loss"]  # For the seat that the search is made for.
    within: int | None  # Plies.
    mover_attacks: bool  # Whether the team that moves at the root wants it to be true.


class Survey(NamedTuple):
    """What a host knows of the leaf that it is searching, and of each position on the way there."""

    host: int
    nodes: int  # All that the host has searched.
    goal: Goal
    path: Path
    levels: list[list[Branch]]  # The root's moves first, and the leaf's last.
    texts: Sequence[str]  # Of the root's moves, in the same order.
    is_table_full: bool

    @classmethod
    def load(cls, stored: Sequence[Any]) -> Self:
        it = cls(*stored)
        return it._replace(goal=Goal(*it.goal), path=tuple(it.path), levels=_levels(it.levels))


class Order(NamedTuple):
    """The leaf that a host is to search."""

    goal: int  # Its name.
    path: Path
    levels: list[list[Branch]]  # As in a survey, but only the settled moves.

    @classmethod
    def load(cls, stored: Sequence[Any]) -> Self:
        goal, path, levels = stored
        return cls(goal, tuple(path), _levels(levels))


def _levels(stored: Sequence[Sequence[Sequence[Any]]]) -> list[list[Branch]]:
    return [[Branch(*branch) for branch in level] for level in stored]
