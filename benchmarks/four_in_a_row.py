"""Proving and solving four in a row on two workers, against c4 on the same two cores.

c4 is github.com/ChristopheSteininger/c4, whose board is fixed when it is built. `--c4` is run as
`PROGRAM WIDTHxHEIGHT weak|strong "MOVES"`, with columns counted from 1. It prints the value for the
mover, which is ±1 or ±plies or 0, and then the seconds that the search alone took.

Each side has 1 GB of table. Our time is the whole job's, on a cluster that is already up. The sides
take turns, and means are geometric. The openings are random ones of 4 to 12 moves.
"""

import statistics
import subprocess
from collections.abc import Iterator, Sequence
from random import Random

from benchmarks.harness import Figure, Options, cluster
from benchmarks.support import four_in_a_row as game
from plyworks import Client
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

_TARGETS = {"prove": 5, "solve": 2}
# Each board with its number of runs. One run of a large board takes c4 minutes.
_BOARDS = {
    "prove": {"7x6": 3, "6x7": 3, "8x5": 3, "9x5": 1, "7x7": 1},
    "solve": {"7x6": 3, "6x7": 3, "8x5": 3, "10x4": 1},
}
_OPENINGS = {"7x6": 18, "8x5": 9, "7x7": 9}
_SEED = 2_604  # No tuning may use these openings.


def measure(options: Options) -> Iterator[Figure]:
    with game.installed(), cluster() as client:
        game.warm_up(client)
        for mode, boards in _BOARDS.items():
            for board, runs in ({"6x4": 1} if options.quick else boards).items():
                times = [_race(client, options, board, mode, "") for _ in range(runs)]
                yield from _figures(f"{board}, --{mode}", times, _TARGETS[mode])
        for mode in _BOARDS:
            for board, count in ({"6x4": 1} if options.quick else _OPENINGS).items():
                times = [_race(client, options, board, mode, it) for it in _openings(board, count)]
                yield from _figures(f"{count} openings on {board}, --{mode}", times, None)


def _openings(board: str, count: int) -> Iterator[str]:
    """Nobody has made four in them, and the mover cannot at once."""
    random, start = Random(_SEED), open_game(Variant(game.GAME, board)).start()
    while count:
        position, moves = start, []
        for _ in range(4 + count % 9):
            moves.append(random.choice(position.legal_moves()))
            position = position.after(moves[-1])
            if any(position.after(it).outcome for it in position.legal_moves()):
                break
        else:
            count -= 1
            yield " ".join(moves)


def _race(
    client: Client, options: Options, board: str, mode: str, moves: str
) -> tuple[float, float | None]:
    """Our seconds and c4's."""
    result = client.submit(game.job(board, mode, moves=moves, table_mb=1024)).result()
    if not moves:
        game.require_published(board, mode, game.value_of(result))
    if options.c4 is None:
        return result["wall_seconds"], None
    command = [str(options.c4.resolve()), board, "strong" if mode == "solve" else "weak", moves]
    value, seconds = subprocess.check_output(command, text=True).split()
    if int(value) != game.value_of(result):
        raise RuntimeError(f"c4 values {board} after {moves!r} at {value}: we have {result}")
    return result["wall_seconds"], float(seconds)


def _figures(
    name: str, times: Sequence[tuple[float, float | None]], target: int | None
) -> Iterator[Figure]:
    ours = statistics.geometric_mean(it for it, _ in times)
    yield Figure(name, ours, "s")
    if theirs := [it for _, it in times if it is not None]:
        mean = statistics.geometric_mean(theirs)
        yield Figure(f"  speed over c4's {mean:.3g} s", mean / ours, "×", at_least=target)
        if target is None:
            yield Figure("  by their total times", sum(theirs) / sum(it for it, _ in times), "×")
