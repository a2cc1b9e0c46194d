"""Seeded positions for measuring teams. None is chosen by how a team does on it."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from benchmarks.support.specdescent_matches import army_openings
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Limits, Mode

_BALANCE = 60  # The most that a balanced position's score is from 0.
_LEAST_EDGE, _MOST_EDGE = 140, 280
_FORESEEN_PLIES, _THEIR_GROWTH = 3, 6


class Problem(NamedTuple):
    position: Position
    mode: Mode
    depth: int | None = None

    def as_job(self) -> dict[str, Any]:
        variant = self.position.game.variant
        job = {"kind": "analyse", "game": variant.game, "position": self.position.text}
        rules = {"rules": variant.rules} if variant.rules else {}
        search = {"depth": self.depth} if self.mode == "score" else {self.mode: True}
        return job | rules | search | {"fresh": True}


def middle_games(nodes: int, seed: int = 1) -> Iterator[Problem]:
    """Balanced SpecDescent positions, each with a depth that should cost about so many nodes.

    The depth is foreseen from a smaller search. Taking the first that does cost so much would pick
    those where one worker is unlucky, and so flatter a team.
    """
    engine = Engine()
    for position in _played(engine, range(4, 12), seed):
        if abs(_score(engine, position, 30_000)) <= _BALANCE:
            limits = Limits(nodes=nodes // _THEIR_GROWTH)
            found = engine.analyse(position, "score", limits, keep_tables=False)
            if abs(found.score) <= _BALANCE:
                yield Problem(position, "score", found.depth + _FORESEEN_PLIES)


def costing(least: int, most: int, seed: int) -> Iterator[tuple[Problem, dict[int, int]]]:
    """Balanced positions, each with a depth that takes one worker from `least` to `most` nodes.

    With each come the nodes at which it finished every depth. The upper bound leaves out its
    unlucky searches, as the lower bound does its lucky ones.
    """
    engine = Engine()
    for position, _, _ in middle_games(least // 100, seed):
        nodes = _deepen(engine, position, least, most)
        depth = max(nodes, default=0)
        if depth and nodes[depth] >= least:
            yield Problem(position, "score", depth), nodes


def _deepen(engine: Engine, position: Position, least: int, most: int) -> dict[int, int]:
    nodes: dict[int, int] = {}

    def note(finding: Finding) -> None:
        nodes[finding.depth] = finding.nodes
        if finding.nodes >= least:
            engine.stop()

    engine.analyse(position, "score", Limits(nodes=most), keep_tables=False, report=note)
    engine.resume()
    return nodes


def openings_with_an_edge(seed: int) -> Iterator[str]:
    """One side is ahead. Level openings are mostly drawn, and lopsided ones win themselves."""
    engine = Engine()
    for position in _played(engine, range(2, 6), seed):
        if _LEAST_EDGE <= abs(_score(engine, position, 2_000)) <= _MOST_EDGE:
            yield position.text


def long_proofs() -> list[Problem]:
    lines = Path(__file__).with_name("long_proofs.tsv").read_text().splitlines()
    return [
        Problem(open_game(Variant(game, rules or None)).parse_position(text), cast(Mode, mode))
        for game, rules, mode, text in (line.split("\t") for line in lines)
    ]


def _played(engine: Engine, plies: range, seed: int) -> Iterator[Position]:
    rng, game = random.Random(seed), open_game(Variant("specdescent"))
    for armies in islice(army_openings(4_000, 2, seed), 0, None, 2):
        position = game.start(armies)
        for _ in range(rng.choice(plies)):
            if position.outcome is None:
                limits = Limits(nodes=rng.randrange(500, 3_000))
                position = position.after(
                    engine.analyse(position, "score", limits, keep_tables=False).pv[0]
                )
        if position.outcome is None:
            yield position


def _score(engine: Engine, position: Position, nodes: int) -> int:
    return engine.analyse(position, "score", Limits(nodes=nodes), keep_tables=False).score
