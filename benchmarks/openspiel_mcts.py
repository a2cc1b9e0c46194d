"""Our engine, with no estimate, against OpenSpiel's Python MCTS at equal time for each move.

The rival has the settings of OpenSpiel's own example: UCT with c = 2, one random playout for each
leaf, and the solver on. It has no clock, so its loop of simulations is ended by one. The sides take
turns in one process, and each one's time is measured around its whole move. Each random
opening is played from both seats.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from random import Random
from typing import Any, NamedTuple

from benchmarks.harness import Figure, Options
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits

# Othello's playouts are slow in the library itself, so that match is closest and needs most games.
_GAMES = {"hex": 24, "breakthrough": 30, "othello": 100}
_SECONDS = 0.05
_OPENING_PLIES = 2
_UCT_C = 2


class _Played(NamedTuple):
    points: float  # Ours.
    our_seconds: list[float]  # For each move.
    their_seconds: list[float]
    their_simulations: int


def measure(options: Options) -> Iterator[Figure]:
    seconds = _SECONDS / options.size(1, 25)
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for rules, most in _GAMES.items():
            games = options.size(most, 2)
            played = list(pool.map(partial(_play, rules, seconds), range(games)))
            ours = [it for game in played for it in game.our_seconds]
            theirs = [it for game in played for it in game.their_seconds]
            score = 100 * sum(it.points for it in played) / games
            yield Figure(f"{rules}: our score in {games} games", score, "%", at_least=50)
            yield Figure("  our time for a move", 1000 * sum(ours) / len(ours), "ms")
            yield Figure("  its time for a move", 1000 * sum(theirs) / len(theirs), "ms")
            simulations = sum(it.their_simulations for it in played)
            yield Figure("  its simulations for a move", simulations / len(theirs))


def _play(rules: str, seconds: float, number: int) -> _Played:
    from plyworks_engine.engine import Engine

    game: Any = open_game(Variant("openspiel", rules))
    position, random = game.start(), Random(number // 2)
    for _ in range(_OPENING_PLIES):
        position = position.after(random.choice(position.legal_moves()))
    engine, rival, seat = Engine(1), _Rival(game.library, number), 1 + number % 2
    ours: list[float] = []
    theirs: list[float] = []
    while position.outcome is None:
        started = time.monotonic()
        if position.seat == seat:
            move = engine.analyse(position, "score", Limits(seconds=seconds)).pv[0]
        else:
            [move] = game.notation.words(position.state, [rival.choose(position.state, seconds)])
        (ours if position.seat == seat else theirs).append(time.monotonic() - started)
        position = position.after(move)
    winner = position.outcome.winner
    return _Played(0.5 if winner is None else winner == seat, ours, theirs, rival.simulations)


class _OutOfTime(Exception):
    """It carries the root of the rival's tree."""


class _Rival:
    def __init__(self, game: Any, seed: int) -> None:
        import numpy as np
        from open_spiel.python.algorithms import mcts

        random = np.random.RandomState(seed)
        evaluator = mcts.RandomRolloutEvaluator(1, random)
        self._bot = mcts.MCTSBot(game, _UCT_C, 10**9, evaluator, solve=True, random_state=random)
        self._descend = self._bot._apply_tree_policy  # Each simulation begins with this.
        self._bot._apply_tree_policy = self._descend_in_time
        self._deadline = 0.0
        self.simulations = 0

    def choose(self, state: Any, seconds: float) -> int:
        self._deadline = time.monotonic() + seconds
        try:
            root = self._bot.mcts_search(state)
        except _OutOfTime as end:
            [root] = end.args
        return int(root.best_child().action)

    def _descend_in_time(self, root: Any, state: Any) -> Any:
        if root.children and time.monotonic() >= self._deadline:
            raise _OutOfTime(root)
        self.simulations += 1
        return self._descend(root, state)
