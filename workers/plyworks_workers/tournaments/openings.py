"""Where each game begins. An opening depends only on the job's setup and its own number."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby
from random import Random
from typing import TYPE_CHECKING, Any

from plyworks_engine.api.capabilities import Pi2c, ThreeSeats
from plyworks_engine.api.game import LONGEST_GAME, Game, Position
from plyworks_workers.tournaments.distinct_openings import TRIES, Cache, DistinctOpenings, Opening
from plyworks_workers.tournaments.schedule import Schedule, Setup

if TYPE_CHECKING:
    from plyworks_engine.kernel_openings import Rows
    from plyworks_workers.tournaments.kernel_sequence import KernelSequence

CHUNK = 500  # Listed openings in one entry of a job's input.

_TRIES_FOR_THREE = 300  # With all their pieces on the board, one line in ten or twenty is fair.
DISTINCT = 1_000_000  # So many openings in a row differ. A worker keeps a key for each in memory.
_KEPT_SEQUENCES = 1000
_KEPT_PLIES, _KEPT_POSITIONS = 3, 20_000

# By the moves from one start: the position, and its legal moves.
Tree = dict[tuple[str, ...], tuple[Position, list[str]]]


class Openings:
    def __init__(
        self, game: Game, setup: Setup, read_input: Callable[[str], Any], cache: Cache | None = None
    ) -> None:
        self._game, self._setup, self._cache = game, setup, cache
        self._read_input = lru_cache(maxsize=2)(read_input)
        is_random = setup["random_plies"] or not (setup["armies"] or setup["listed_openings"])
        self._are_distinct = is_random and setup["distinct_openings"]
        self._cached = lru_cache(maxsize=1)(self._make)
        self._sequence = lru_cache(maxsize=_KEPT_SEQUENCES)(self._begin_sequence)
        self._kernel_sequence = lru_cache(maxsize=2)(self._begin_kernel_sequence)

    def get(self, number: int, contestants: Sequence[int], last: int = 0) -> Opening:
        """`last` is the last number that the caller is about to ask for."""
        own = self._setup["armies"]
        return self._cached(number, "/".join(own[it] for it in contestants) if own else None, last)

    def by_kernel(self, numbers: Sequence[int]) -> tuple[Opening, Rows] | None:
        """The same openings as their one start and the kernel's moves, if it can draw them."""
        if (start := self._kernel_start) is None:
            return None
        import numpy as np

        parts = [
            self._kernel_sequence(lap * DISTINCT).get(list(its_numbers))
            for lap, its_numbers in groupby(numbers, lambda it: it // DISTINCT)
        ]
        width = max(it.shape[1] for it in parts)
        return start, np.vstack([np.pad(it, ((0, 0), (0, width - it.shape[1]))) for it in parts])

    @cached_property
    def _kernel_start(self) -> Opening | None:
        from plyworks_engine.kernel_openings import draws_openings

        setup = self._setup
        if not self._are_distinct or setup["armies"] or setup["listed_openings"] != 1:
            return None
        [(text, moves)] = self._read_input("openings:0")
        start = self._game.parse_position(text)
        return Opening(start.text, [], start) if not moves and draws_openings(start) else None

    def _begin_kernel_sequence(self, first: int) -> KernelSequence:
        from plyworks_engine.kernel_openings import KernelOpenings
        from plyworks_workers.tournaments.kernel_sequence import KernelSequence

        assert self._kernel_start is not None
        drawer = KernelOpenings(self._kernel_start.position, self._setup["random_plies"], TRIES)
        return KernelSequence(drawer, partial(_seed, self._setup["seed"]), first, self._cache)

    def _make(self, number: int, armies: str | None, last: int) -> Opening:
        if self._are_distinct:
            first = number - number % DISTINCT
            last = min(max(number, last), first + DISTINCT - 1)
            return self._sequence(first, armies).get(number, last)
        source = _RandomOpenings(self._game, self._setup, self._read_input, armies)
        return source.draw(number, source.random(number), 0)[0]

    def _begin_sequence(self, first: int, armies: str | None) -> DistinctOpenings:
        source = _RandomOpenings(self._game, self._setup, self._read_input, armies)
        return DistinctOpenings(source, first, armies or "", self._cache)


class _RandomOpenings:
    def __init__(
        self, game: Game, setup: Setup, read_input: Callable[[str], Any], armies: str | None
    ) -> None:
        self._game, self._setup, self._read_input, self._armies = game, setup, read_input, armies
        self._parse = lru_cache(maxsize=1)(game.parse_position)
        # Lines from a single start share their first moves, which makes another draw cheap.
        self._tree: Tree | None = {} if setup["listed_openings"] == 1 else None

    def origin(self, number: int) -> int:
        return number % (self._setup["listed_openings"] or 1)

    def random(self, number: int) -> Random:
        return Random(_seed(self._setup["seed"], number))

    def draw(self, number: int, random: Random, extra_turns: int) -> tuple[Opening, bool]:
        moves: list[str] = []
        if self._armies:
            start = self._game.start(self._armies)
        elif self._setup["listed_openings"]:
            start, moves = self._listed(number)
        elif self._setup["pi2c_setups"]:
            start = Pi2c.of(self._game).pi2c_setup(random)
        else:
            start = self._game.random_setup(random, Schedule(*self._setup["schedule"]).seats)
        position = start
        for move in moves:
            position = position.after(move)
        if not (plies := self._setup["random_plies"] + extra_turns * start.seats):
            # The PI2C runner and Chess960 have so few setups that a job can use them up.
            can_grow = self._setup["pi2c_setups"] or self._game.shuffles_setups
            return Opening(start.text, moves, position), can_grow
        is_for_three = self._setup["fair_for_three"]
        # Armies that rotate move on with each use.
        tree = None if ThreeSeats.of(start).rotated(1) else self._tree
        further, position = random_line(position, plies, random, is_for_three, tree)
        can_grow = len(further) == plies < LONGEST_GAME // 2
        return Opening(start.text, moves + further, position), can_grow

    def positions(self, start: str, moves: Sequence[str]) -> list[Position]:
        positions = [self._parse(start)]
        for move in moves:
            positions.append(positions[-1].after(move))
        return positions

    def _listed(self, number: int) -> tuple[Position, list[str]]:
        lap, place = divmod(number, self._setup["listed_openings"])
        text, moves = self._read_input(f"openings:{place // CHUNK}")[place % CHUNK]
        start = self._parse(text)
        return (not moves and ThreeSeats.of(start).rotated(lap)) or start, moves.split()


def _seed(jobs_seed: int, number: int) -> str:
    return f"opening {jobs_seed} {number}"


def random_line(
    start: Position, plies: int, random: Random, is_for_three: bool, tree: Tree | None = None
) -> tuple[list[str], Position]:
    """If it can, one that costs no seat the game or a piece before it has chosen a move."""
    fallback: tuple[list[str], Position] = [], start
    tree = {} if tree is None else tree
    if () not in tree:
        tree[()] = start, start.legal_moves()
    # Long lines are never without a capture, and not worth the tries.
    for _ in range(max(TRIES, _TRIES_FOR_THREE * 6 // max(plies, 6)) if is_for_three else TRIES):
        moves: list[str] = []
        position, legal = tree[()]
        while len(moves) < plies:
            move = random.choice(legal or position.legal_moves())
            line = (*moves[:_KEPT_PLIES], move)
            following, legal = tree.get(line) or (position.after(move), [])
            if not legal and following.outcome is not None:
                break
            if (
                not legal
                and len(line) <= min(_KEPT_PLIES, plies - 1)
                and len(tree) < _KEPT_POSITIONS
            ):
                tree[line] = following, (legal := following.legal_moves())
            moves.append(move)
            position = following
        if len(moves) == plies and position.is_quiet():
            if not is_for_three or position.is_fair_after(start):
                return moves, position
            fallback = moves, position
        elif len(moves) > len(fallback[0]):
            fallback = moves, position
    return fallback
