"""EPD positions through Stockfish on two workers, against two bare engines."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random

from benchmarks.harness import Figure, Options, cluster
from plyworks import Client
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from tests.support.engines import STOCKFISH

_STOCKFISH = shutil.which(STOCKFISH)
# At the small limit a search takes a few milliseconds, so it shows what we add to each.
_SMALL_NODES, _REALISTIC_NODES = 1_000, 50_000
# A shared host's speed drifts by a tenth within minutes, so the two sides take turns.
_TURNS = 5


def measure(options: Options) -> Iterator[Figure]:
    if _STOCKFISH is None:
        raise RuntimeError("this benchmark needs the program stockfish")
    positions = seeded_positions(options.size(5_000, 20))
    with tempfile.TemporaryDirectory() as folder, cluster() as client:
        path = Path(folder, "positions.epd")
        client.analyse("chess", positions=positions[:10], engine=_STOCKFISH, nodes=1).result()
        for nodes, jobs in ((_SMALL_NODES, 1), (_REALISTIC_NODES, _TURNS)):
            bare, seconds, different = 0.0, 0.0, 0
            for part in (positions[turn::jobs] for turn in range(jobs)):
                path.write_text("".join(f'{it} id "{n}";\n' for n, it in enumerate(part)))
                theirs, expected = _bare(part, nodes)
                ours, moves = _through_workers(client, path, nodes)
                bare, seconds = bare + theirs, seconds + ours
                different += sum(move != it for move, it in zip(moves, expected, strict=True))
            rate = len(positions) / bare
            yield Figure(f"two bare engines, at {nodes:,} nodes a position", rate, "positions/s")
            target = 95 if nodes == _REALISTIC_NODES else None
            name = "two workers' share of that, from the file to the result"
            yield Figure(name, 100 * bare / seconds, "%", at_least=target)
            added = 2_000 * (seconds - bare) / len(positions)
            yield Figure("a worker's time that is added to each position", added, "ms")
            yield Figure("best moves that differ", different, at_most=0)


def seeded_positions(count: int) -> list[str]:
    """The first four fields of a FEN, after 10 to 60 random plies."""
    game, random = open_game(Variant("chess")), Random(1)
    positions: list[str] = []
    while len(positions) < count:
        position = game.start()
        for _ in range(random.randint(10, 60)):
            if moves := position.legal_moves():
                position = position.after(random.choice(moves))
        if position.outcome is None:
            positions.append(position.text.rsplit(maxsplit=2)[0])
    return positions


def _through_workers(client: Client, path: Path, nodes: int) -> tuple[float, list[str | None]]:
    started = time.perf_counter()
    result = client.analyse("chess", file=path, engine=_STOCKFISH, nodes=nodes).result()
    return time.perf_counter() - started, [it["best_move"] for it in result["positions"]]


def _bare(positions: list[str], nodes: int) -> tuple[float, list[str]]:
    """The mean time of two loops with half of the positions each. Neither waits for the other."""
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(time.sleep, [0.5, 0.5]))
        halves = list(pool.map(_drive, [positions[::2], positions[1::2]], [nodes] * 2))
    moves = [halves[index % 2][1][index // 2] for index in range(len(positions))]
    return sum(seconds for seconds, _ in halves) / 2, moves


def _drive(positions: list[str], nodes: int) -> tuple[float, list[str]]:
    """The least that gets an engine's best moves, each from an empty table."""
    started, moves, pipe = time.perf_counter(), [], subprocess.PIPE
    with subprocess.Popen([str(_STOCKFISH)], stdin=pipe, stdout=pipe) as engine:
        assert engine.stdin and engine.stdout
        for text in positions:
            engine.stdin.write(f"ucinewgame\nposition fen {text} 0 1\ngo nodes {nodes}\n".encode())
            engine.stdin.flush()
            answer = next(line for line in engine.stdout if line.startswith(b"bestmove"))
            moves.append(answer.split()[1].decode())
        return time.perf_counter() - started, moves
