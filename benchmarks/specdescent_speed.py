"""SpecDescent's compiled perft against the plain referee, and its search against Kamisado's.

Both are ratios of CPU time in one process.
"""

import random
import time
from collections.abc import Callable, Iterator, Sequence

from benchmarks.harness import Figure, Options
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits

ARMIES = ("R2RN1/M3NS3", "Q3SS1/R1B3N2", "B1M1S/R3RB2", "R3N2/Q2S3/M1B1")


def measure(options: Options) -> Iterator[Figure]:
    engine = Engine()
    specdescent = open_game(Variant("specdescent"))
    positions = [
        _after_play(engine, specdescent.start(armies), plies)
        for armies in ARMIES
        for plies in (0, 8, 24)
    ]

    # The same trees for both. Those of the empty board would take the referee minutes.
    trees, depth = [each for each in positions if each.text.count("@")], options.size(3, 2)
    plain_leaves, plain = _rate(lambda position: _plain_perft(position, depth), trees)
    leaves, compiled = _rate(lambda position: engine.perft(position, depth), trees)
    if leaves != plain_leaves:
        raise RuntimeError(f"the kernel counts {leaves} leaves, and the referee {plain_leaves}")
    yield Figure(f"perft {depth}, plain referee", plain, "leaves/s")
    yield Figure(f"perft {depth}, compiled", compiled, "leaves/s")
    yield Figure("compiled perft against the referee", compiled / plain, "×", at_least=100)

    limits = Limits(nodes=options.size(2_000_000, 20_000))

    def search(position: Position) -> int:
        return engine.analyse(position, "score", limits, keep_tables=False).nodes

    kamisado = open_game(Variant("kamisado")).start()
    openings = random.Random(1).sample(kamisado.legal_moves(), len(positions))
    engine.perft(kamisado, 1)  # Loads its code.
    _, theirs = _rate(search, [kamisado.after(move) for move in openings])
    _, ours = _rate(search, positions)
    yield Figure("scored search, Kamisado", theirs, "nodes/s")
    yield Figure("scored search, SpecDescent", ours, "nodes/s")
    yield Figure("SpecDescent's node rate against Kamisado's", ours / theirs, "×", at_least=0.25)


def _after_play(engine: Engine, position: Position, plies: int) -> Position:
    for _ in range(plies):
        finding = engine.analyse(position, "score", Limits(nodes=5_000), keep_tables=False)
        if position.after(finding.pv[0]).outcome is None:
            position = position.after(finding.pv[0])
    return position


def _rate(count: Callable[[Position], int], positions: Sequence[Position]) -> tuple[int, float]:
    """The total of the counts, and that total for each second of CPU time."""
    started = time.process_time()
    total = sum(map(count, positions))
    return total, total / (time.process_time() - started)


def _plain_perft(position: Position, depth: int) -> int:
    moves = position.legal_moves()
    if depth == 1:
        return len(moves)
    return sum(_plain_perft(position.after(move), depth - 1) for move in moves)
