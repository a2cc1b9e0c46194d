"""Which games a job plays. Everything about a game follows from its index and the job's setup.

A pairing is the contestants who meet, and stored setups call it a table. A pair is one opening,
played by one pairing in every seating. All pairings play an opening before any plays the next, so
that early standings are balanced.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations
from math import comb
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, TypedDict

if TYPE_CHECKING:
    from plyworks_workers.players.adjudication import Adjudication
    from plyworks_workers.players.settings import Player
    from plyworks_workers.tournaments.spsa import Tuning


SETUP = "setup"
ALL_DEALT = "all dealt"  # In a job's plan: whether no games are waiting for a task.


class Fixture(NamedTuple):
    pair: int
    opening: int
    table: int
    seating: int


class Seating(NamedTuple):
    """Who plays a game. The lists are by seat."""

    contestants: list[int]
    players: list[Player]
    about: dict[str, Any]  # What its stored game notes besides, such as its host.


class Schedule(NamedTuple):
    seats: int
    games_a_pair: int  # 1 in self-play, where the seatings are all alike.
    tables: int

    def fixture(self, index: int) -> Fixture:
        pair, seating = divmod(index, self.games_a_pair)
        return Fixture(pair, *divmod(pair, self.tables), seating)

    def seed(self, jobs_seed: int, fixture: Fixture, contestants: Sequence[int]) -> int:
        """A game's seed. It stays the same when other pairings are added."""
        table = sum(comb(it, place) for place, it in enumerate(sorted(contestants), start=1))
        return (
            table << 104 | jobs_seed << 40 | fixture.opening * self.games_a_pair + fixture.seating
        )


_SEATINGS = {seats: list(permutations(range(seats))) for seats in (2, 3)}


def seated(pairing: Sequence[int], seating: int) -> list[int]:
    """The pairing's contestants by seat."""
    return [pairing[place] for place in _SEATINGS[len(pairing)][seating]]


class Setup(TypedDict):
    """The part of a job's input from which a worker can play any of its games."""

    schedule: list[int]  # A `Schedule`.
    tables: list[list[int]]  # Empty in a Swiss, whose tasks bring the tables of their round.
    players: list[Player]  # For each contestant.
    armies: list[str] | None  # For each contestant, if they bring their own.
    seed: int
    listed_openings: int  # 0 for random setups.
    random_plies: int
    target: int | None  # The points that win a match.
    keeps_scores: bool  # And nothing else of a move, as in self-play.
    adjudication: NotRequired[Adjudication]
    seeds_by_table: bool  # Whether a game keeps its seed when players are added.
    distinct_openings: bool  # Whether a random opening that repeats an earlier one is drawn again.
    fair_for_three: bool  # Whether random moves must not cost any of three seats a piece.
    pi2c_setups: bool  # Whether random setups are those that the PI2C runner deals.
    inherited: NotRequired[list[int]]  # The chunks of its `InheritedGames`.
    tuning: NotRequired[Tuning]
    is_league: NotRequired[bool]
    log: NotRequired[bool]
    scale_clocks: NotRequired[bool]
