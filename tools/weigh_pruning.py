"""Weighs two values of each of SpecDescent's search parameters, all in one run.

    python -m tools.weigh_pruning --seconds 150 --nodes 10000 Margin=3:28 Quota=20:52

Each trial sets every parameter to one of its values at random, and is repeated with the others.
Least squares then gives what each second value gains over the first. With two seats, a trial is a
move, valued by a deeper search, which needs far less time than games. With three, that search
would be too paranoid, so a trial is a game. Check the result in a match.
"""

import argparse
import math
import time
from collections.abc import Iterator
from functools import cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from plyworks_engine.api.game import Position
from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.scores import SCALE
from plyworks_engine.weights.tuning import AS_SHIPPED, Tuning

GAME, ENGINE = open_game(None, None), Engine()

_SAMPLING_NODES, _JUDGING_NODES = 2_000, 60_000
_SAMPLES_A_GAME = 8
_DECIDED = 450
_MOST_GAIN = 0.12  # Or a few blunders would outweigh all the other trials.

Choices = dict[str, list[int]]
Trial = tuple[NDArray[np.float64], float]  # For each parameter +1 or -1, and the points gained.


def _search(position: Position, tuning: Tuning, nodes: int) -> Finding:
    ENGINE.tune(tuning)
    return ENGINE.analyse(position, "score", Limits(nodes=nodes), keep_tables=False)


def _points(score: int) -> float:
    return (1 + math.tanh(score / SCALE)) / 2


def _tuning(choices: Choices, picks: NDArray[np.int64]) -> Tuning:
    return Tuning(None, {name: choices[name][it] for name, it in zip(choices, picks, strict=True)})


def _lively_positions(random: Random) -> list[Position]:
    """The undecided positions of one game after which its score moved most."""
    position, seen = GAME.training_setup(random, 2), list[tuple[Position, int]]()
    while position.outcome is None:
        found = _search(position, AS_SHIPPED, _SAMPLING_NODES)
        seen.append((position, found.score))
        position = position.after(found.pv[0])
    points = np.array([_points(score) for _, score in seen])
    swings = abs(points[2:] - points[:-2])
    plies = [it for it in range(2, len(swings)) if abs(seen[it][1]) < _DECIDED]
    plies.sort(key=lambda it: -swings[it : it + 6].sum())
    return [seen[it][0] for it in plies[:_SAMPLES_A_GAME]]


@cache
def _worth(text: str, move: str) -> float:
    """The mean of the last two depths, since scores swing between odd and even ones."""
    depths: list[Finding] = []
    ENGINE.tune(AS_SHIPPED)
    position, limits = GAME.parse_position(text), Limits(nodes=_JUDGING_NODES)
    found = ENGINE.analyse(
        position, "score", limits, keep_tables=False, moves=[move], report=depths.append
    )
    last = [found] if found.proved or not depths else depths[-2:]
    return sum(_points(it.score) for it in last) / len(last)


def _move_trials(choices: Choices, nodes: int, seed: int) -> Iterator[Trial]:
    random, dice = Random(seed), np.random.default_rng(seed)
    while True:
        for position in _lively_positions(random) * 5:
            picks = dice.integers(0, 2, len(choices))
            moves = {
                sign: _search(position, _tuning(choices, it), nodes).pv[0]
                for sign, it in ((1, picks), (-1, 1 - picks))
            }
            gain = 0.0
            if moves[1] != moves[-1]:
                gain = sum(sign * _worth(position.text, it) for sign, it in moves.items())
            yield 2.0 * picks - 1, max(-_MOST_GAIN, min(gain, _MOST_GAIN))


def _shares(position: Position, tunings: list[Tuning], nodes: int) -> NDArray[np.float64]:
    """Once two seats are left, a search stands for the rest of the game."""
    seats = np.arange(1, 4)
    while (outcome := position.outcome) is None:
        if any(is_out := [position.is_out(it) for it in (1, 2, 3)]):
            points = _points(_search(position, AS_SHIPPED, 4 * nodes).score)
            return np.where(is_out, 0.0, np.where(seats == position.seat, points, 1 - points))
        position = position.after(_search(position, tunings[position.seat - 1], nodes).pv[0])
    sharing = np.isin(seats, outcome.drawn_seats or [outcome.winner or 0])
    return np.where(sharing, 1 / sharing.sum(), 0.0)


def _game_trials(choices: Choices, nodes: int, seed: int) -> Iterator[Trial]:
    random, dice = Random(seed), np.random.default_rng(seed)
    while True:
        start, picks = GAME.training_setup(random, 3), dice.integers(0, 2, (3, len(choices)))
        first, second = (
            _shares(start, [_tuning(choices, it) for it in by_seat], nodes)
            for by_seat in (picks, 1 - picks)
        )
        signs = 2.0 * picks - 1
        yield from zip(signs - (signs.sum(0) - signs) / 2, first - second, strict=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("choices", nargs="+", metavar="NAME=FIRST:SECOND")
    for name, default in (("seconds", 150), ("nodes", 10_000), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--seats", type=int, choices=(2, 3), default=2)
    options = parser.parse_args()
    pairs = (it.partition("=") for it in options.choices)
    choices = {name: [int(it) for it in values.split(":")] for name, _, values in pairs}
    if unknown := choices.keys() - {it.name for it in GAME.search_parameters}:
        parser.error(f"no such parameter: {', '.join(sorted(unknown))}")

    source = _move_trials if options.seats == 2 else _game_trials
    trials, deadline = [], time.process_time() + options.seconds
    for trial in source(choices, options.nodes, options.seed):
        trials.append(trial)
        if time.process_time() > deadline:
            break
    signs, gains = (np.array(it) for it in zip(*trials, strict=True))
    print(f"{len(trials)} trials. Each second value gains, in percent of a point:")
    for name, gain in zip(choices, np.linalg.lstsq(signs, gains)[0], strict=True):
        print(f"{name:22}{100 * gain:+7.3f}")
    print(f"standard error, about {100 * gains.std() / len(trials) ** 0.5:7.3f}")


if __name__ == "__main__":
    main()
