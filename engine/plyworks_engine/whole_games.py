"""The Python side of the compiled game loop: it lays out a batch of games, and reads them back."""

import time
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plyworks_engine.api.game import LONGEST_GAME, Game, Position
from plyworks_engine.compiler.loading import load_kernel, load_parts
from plyworks_engine.games import broken
from plyworks_engine.search import entry_points, game_loop
from plyworks_engine.search.hooks import State
from plyworks_engine.search.layout import UNLIMITED
from plyworks_engine.search.root import salt_for
from plyworks_engine.search.workspace import Workspace
from plyworks_engine.values.findings import MAX_DEPTH, Limits
from plyworks_engine.values.scores import INFINITY, PROVED
from plyworks_engine.weights.tuning import Tuning

Words = NDArray[np.int64]

_ROWS = 1 << 15  # The plies that one call has room for, apart from its last game's.
_OVERRUN = 9  # In training, a depth that has begun may go on to this many times a move's nodes.
_LONGEST_TIME = 1e9  # Seconds.


class Player(NamedTuple):
    tuning: Tuning
    limits: Limits  # A depth, nodes or both.


class Deal(NamedTuple):
    """Games with the same number of seats. The later fields have an item for each game."""

    starts: Sequence[Position]
    lineups: Sequence[Sequence[Player]]  # Each by seat.
    start: Sequence[int]  # A place in `starts`.
    lineup: Sequence[int]
    openings: Words | None = None  # The kernel's moves to play first, and then at least one 0.
    dice: ArrayLike = 0
    random_moves: ArrayLike = 0  # In 65,536.


class Played(NamedTuple):
    """Some of a deal's games, in the rows that `search/game_loop.py` describes."""

    first: int
    games: Words
    plies: Words

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + len(self.games))


class GameLoop:
    """Get it from `Engine.game_loop`. That engine's `stop` cuts its games short.

    It makes the moves that `Engine.analyse` finds with fresh tables. For training it saves work
    instead: it keeps its tables through a game, finishes each depth, and stops at any proof.
    """

    def __init__(
        self,
        workspace: Workspace,
        game: Game,
        longest: int = LONGEST_GAME,
        is_training: bool = False,
    ) -> None:
        self._workspace, self._game = workspace, game
        self._longest, self._is_training = longest, is_training
        self.kernel, self._code = load_kernel(game.name)

    def play(self, deal: Deal, seconds: float = _LONGEST_TIME) -> Iterator[Played]:
        """Plays the games in order. After so many seconds it begins none but the first."""
        until = time.clock_gettime_ns(time.CLOCK_MONOTONIC) + int(seconds * 1e9)
        states = list(map(self.kernel.encode, deal.starts))
        games = np.zeros((len(deal.start), game_loop.GAME_WORDS), np.int64)
        games[:, game_loop.START], games[:, game_loop.LINEUP] = deal.start, deal.lineup
        games[:, game_loop.DICE], games[:, game_loop.RANDOM_MOVES] = deal.dice, deal.random_moves
        openings = np.zeros((len(games), 1), np.int64) if deal.openings is None else deal.openings
        first, kinds, words = 0, list(map(type, states)), {}
        # Each class of state has its own machine code.
        for kind, group in groupby(map(kinds.__getitem__, deal.start)):
            end, like = first + len(list(group)), states[deal.start[first]]
            if kind not in words:
                own = np.array([it if type(it) is kind else like for it in states], np.int64)
                words[kind] = own, self._lineups(deal, like)
            while first < end:
                arrays = *words[kind], openings[first:end], games[first:end]
                played, plies = self._step(like, until, *arrays)
                yield Played(first, played, plies)
                first += len(played)
                is_late = time.clock_gettime_ns(time.CLOCK_MONOTONIC) >= until
                if is_late or self._workspace.is_stopped:
                    return

    def _step(
        self, like: State, until: int, starts: Words, lineups: Words, openings: Words, games: Words
    ) -> tuple[Words, Words]:
        code = self._code[type(like)]
        if entry_points.PLAY_GAMES not in code:
            load_parts(self._game.name, [type(like)], ["score"])
        openings = np.ascontiguousarray(openings, np.int64)
        rows = _ROWS + openings.shape[1] + self._longest
        plies = np.empty((rows, game_loop.PLY_WORDS), np.int64)
        terms = np.zeros(game_loop.TERMS_WORDS, np.int64)
        arrays = starts, openings, lineups, games, plies
        terms[: game_loop.GAME_COUNT] = [it.ctypes.data for it in arrays]
        terms[game_loop.GAME_COUNT], terms[game_loop.SEATS] = len(games), lineups.shape[1]
        terms[game_loop.OPENING_WORDS], terms[game_loop.LONGEST] = openings.shape[1], self._longest
        terms[game_loop.LAST_ROW], terms[game_loop.UNTIL] = _ROWS, until
        terms[game_loop.KEEPS_TABLES] = self._is_training
        terms[game_loop.PARAMETERS_PLACE] = self._parameters_place(like, lineups)
        self._workspace.clear()
        self._workspace.start_budget(Limits())
        step, address = entry_points.PLAY_GAMES, self._workspace.address
        count = code[step](like, address, step, 0, terms.ctypes.data, 0)
        return games[:count], plies[: games[count - 1, game_loop.END]]

    def _parameters_place(self, state: State, lineups: Words) -> int:
        address, tell = int(lineups[..., game_loop.PARAMETERS].max()), self.kernel.with_parameters
        if not (address and tell):
            return -1
        if address not in (told := tell(state, address)):
            raise broken(
                self._game.name, "its `with_parameters` must keep the address in the state"
            )
        return int(told.index(address))

    def _lineups(self, deal: Deal, like: State) -> Words:
        rows = [
            [
                self._player(it, seat, deal.starts[0], type(like))
                for seat, it in enumerate(lineup, 1)
            ]
            for lineup in deal.lineups
        ]
        return np.array(rows, np.int64)

    def _player(self, player: Player, seat: int, start: Position, kind: type) -> list[int]:
        (depth, nodes, _), setting = player.limits, player.tuning.setting(start)
        row = [0] * game_loop.PLAYER_WORDS
        row[game_loop.NETWORK] = setting.network
        row[game_loop.SALT] = salt_for(kind, setting.name, seat)
        row[game_loop.PARAMETERS] = setting.parameters if player.tuning.parameters else 0
        row[game_loop.LAST_DEPTH] = min(depth or MAX_DEPTH, MAX_DEPTH)
        enough = row[game_loop.ENOUGH_NODES] = min(nodes or UNLIMITED, UNLIMITED)
        row[game_loop.MOST_NODES], row[game_loop.DECISIVE] = enough, INFINITY
        row[game_loop.IS_FULL_WIDTH] = self._game.full_width
        if self._is_training:
            row[game_loop.MOST_NODES] = min(_OVERRUN * enough, UNLIMITED)
            row[game_loop.DECISIVE], row[game_loop.IS_FULL_WIDTH] = PROVED, True
            if start.seats == 2:  # Two seats with one network can use each other's findings.
                row[game_loop.SALT] = salt_for(kind, setting.name, 0)
        return row
