"""Plays training games at the kernel's own speed, and turns them into examples."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.api.game import Game, Position
from plyworks_engine.compiler.loading import load_kernel, load_parts
from plyworks_engine.games import broken
from plyworks_engine.nnue.architecture import MOST_INPUTS, OWN_GROUP, RIVAL_GROUP
from plyworks_engine.search import examples, game_loop
from plyworks_engine.search.examples import EXAMPLE_WORDS, LINE_WORDS, LONGEST, MOST_EXAMPLES
from plyworks_engine.search.hooks import State
from plyworks_engine.search.workspace import Workspace
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import WIN
from plyworks_engine.weights.file import inputs_of
from plyworks_engine.weights.tuning import Tuning
from plyworks_engine.whole_games import Deal, GameLoop, Player, Words

Lines = NDArray[np.int32]  # As `search/examples.py` describes them.

# In 65,536, for each half of the games. The first show how good play ends, and the others the
# positions that a search must judge and then avoids.
_RANDOM_MOVES = 1_000, 16_000

_DEEPEST = 60

# A position's target blends its own value with the next position's target: TD(λ).
_BLEND = 0.9
_SHORT_BLEND = 0.4  # For the spreads.
_DISCOUNT = 0.997  # For each ply between two seats, so that a nearer win is worth more.

DECIDED = 2.65  # In scales. For a spread, all scores beyond this are alike.


class Examples(NamedTuple):
    inputs: NDArray[np.int32]  # One example's after another's.
    starts: NDArray[np.int64]  # Where each example's begin, and where the last one's end.
    own: NDArray[np.float32]  # The game's own estimates, over their scale.
    targets: NDArray[np.float32]  # From -1 for no point to 1 for a whole one.
    soon: NDArray[np.float32]  # What the next few searches made of it, as a score over the scale.


class SelfPlay:
    """Get it from `Engine.self_play`. That engine's `stop` cuts a game short."""

    def __init__(self, workspace: Workspace, game: Game) -> None:
        self._workspace, self._game, self._inputs = workspace, game, inputs_of(game)
        self._kernel, self._code = load_kernel(game.name)
        self._block = np.empty(MOST_EXAMPLES * (EXAMPLE_WORDS + 2 * MOST_INPUTS), np.int64)
        self._states: dict[str, State] = {}
        self._loop = GameLoop(workspace, game, LONGEST, is_training=True)
        self.nodes = 0

    def prepare(self, start: Position, tunings: Sequence[Tuning]) -> None:
        """Loads or compiles now what games need, for a caller that is about to time them."""
        load_parts(self._game.name, [type(self._kernel.encode(start))], ["score", "examples"])
        for tuning in tunings:
            tuning.setting(start)

    def play(self, start: Position, tunings: Sequence[Tuning], nodes: int, dice: int = 0) -> Lines:
        """One game, with a tuning for each seat. With `dice`, some of its moves are random."""
        return self.play_all([start], [tunings], nodes, [dice])[0]

    def play_all(
        self,
        starts: Sequence[Position],
        tunings: Sequence[Sequence[Tuning]],
        nodes: int,
        dice: Sequence[int],
    ) -> list[Lines]:
        """`play` for many games at once."""
        places = {it: place for place, it in enumerate(dict.fromkeys(map(tuple, tunings)))}
        lineups = [[Player(it, Limits(_DEEPEST, nodes)) for it in lineup] for lineup in places]
        strays = [_RANDOM_MOVES[it >> 1 & 1] if it else 0 for it in dice]
        seated = [places[tuple(it)] for it in tunings]
        deal = Deal(starts, lineups, range(len(starts)), seated, None, dice, strays)
        games = []
        for first, played, plies in self._loop.play(deal):
            self.nodes += int(plies[:, game_loop.NODES].sum())
            for game, rows in enumerate(np.split(plies, played[:-1, game_loop.END]), start=first):
                games.append(self._labelled(starts[game], tunings[game], rows))
        return games

    def _labelled(self, start: Position, tunings: Sequence[Tuning], rows: Words) -> Lines:
        networks = (it.setting(start).network for it in tunings)
        terms = np.array([rows.ctypes.data, start.seats, *networks], np.int64)
        lines = np.empty((len(rows) + 1, LINE_WORDS), np.int64)
        self._step(self._kernel.encode(start), examples.LABEL_GAME, len(rows), lines, terms)
        return lines.astype(np.int32)

    def examples(self, starts: Sequence[str], games: Sequence[Lines]) -> Examples:
        heads, found = np.split(self._block, [MOST_EXAMPLES * EXAMPLE_WORDS])
        heads, scale = heads.reshape(-1, EXAMPLE_WORDS), self._inputs.scale
        parts: list[tuple[Any, ...]] = []
        far, near = (_targets(games, scale, blend) for blend in (_BLEND, _SHORT_BLEND))
        for start, game, values, soon in zip(starts, games, far, near, strict=True):
            if start not in self._states:
                self._states[start] = self._kernel.encode(self._game.parse_position(start))
            state, lines = self._states[start], game.astype(np.int64)
            count = self._step(state, examples.LIST_EXAMPLES, len(lines) - 1, lines, self._block)
            ply, viewer, own, counts = heads[:count].T.astype(np.int32)
            inputs = found[: counts.sum()].astype(np.int32)
            estimates, targets = own.astype(np.float32) / scale, values[ply, viewer - 1]
            parts.append((inputs, counts, estimates, targets, soon[ply, viewer - 1]))
        inputs, counts, estimates, targets, soon = map(np.concatenate, zip(*parts, strict=True))
        self._check(inputs, counts)
        sure = math.tanh(DECIDED)
        scores = np.arctanh(soon.clip(-sure, sure))
        return Examples(inputs, np.append(0, np.cumsum(counts)), estimates, targets, scores)

    def _step(self, state: State, step: int, plies: int, *arrays: NDArray[np.int64]) -> int:
        code = self._code[type(state)]
        if step not in code:
            load_parts(self._game.name, [type(state)], ["examples"])
        addresses = (it.ctypes.data for it in arrays)
        return code[step](state, self._workspace.address, step, plies, *addresses)

    def _check(self, found: NDArray[np.int32], counts: NDArray[np.int32]) -> None:
        """Compiled code checks no bounds, so no network is made for inputs that break them."""
        limit = self._inputs.size
        if len(counts) and not 0 < counts.min() <= counts.max() <= MOST_INPUTS:
            fault = f"its `list_inputs` must list from 1 to {MOST_INPUTS} inputs"
            raise broken(self._game.name, fault)
        found = found[(found != OWN_GROUP) & (found != RIVAL_GROUP)]
        if len(found) and not 0 <= found.min() <= found.max() < limit:
            span = f"from {found.min()} to {found.max()}"
            fault = f"its `list_inputs` gives numbers {span}, and it declares {limit} inputs"
            raise broken(self._game.name, fault)


def points(lines: Lines) -> NDArray[np.float64]:
    """Each seat's share of the game's one point."""
    shares = lines[-1, 1:] > -WIN
    return np.asarray(shares / max(shares.sum(), 1))


def _targets(games: Sequence[Lines], scale: int, blend: float) -> list[NDArray[np.float32]]:
    """For each game, by ply and seat. What follows a random move says nothing of its position."""
    lines, sizes = np.concatenate(games), np.array([len(it) for it in games])
    ends = np.cumsum(sizes) - 1
    values = np.tanh(lines[:, 1:] / np.float32(scale), dtype=np.float32)
    values[ends] = [2 * points(it) - 1 for it in games]
    is_among_three = (lines[:, :1] & examples.IS_AMONG_THREE) != 0
    blends = np.where(is_among_three, blend**0.5, blend)  # There the values come from no search.
    blends[(lines[:, 0] & examples.IS_RANDOM) != 0] = 0
    kept = np.where(is_among_three | (lines[:, 1:] == -WIN), 1, _DISCOUNT)
    for back in range(1, sizes.max()):
        at = ends[sizes > back] - back
        values[at] += blends[at] * (kept[at] * values[at + 1] - values[at])
    return np.split(values, ends[:-1] + 1)
