"""Solving and proving Kamisado through jobs on one worker, against C++ programs, by CPU time.

Each program is optional. `--baseline` runs as `PROGRAM official solve 99 POSITION` and prints the
value. `--exact` runs as `PROGRAM FILE` and `--proof` as `PROGRAM pn FILE`, on lines of
"POSITION VALUE", and each prints "bad N" for the values that it disagrees with.
"""

import json
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from benchmarks.harness import Figure, Options, cluster
from plyworks import Client
from plyworks.results import AnalysisResult
from plyworks_engine.games.kamisado.game import open_game

_REFERENCE = Path(__file__).parent.parent / "tests" / "data" / "kamisado_bench.jsonl"
_SEED = 404  # No tuning may use these positions.


def measure(options: Options) -> Iterator[Figure]:
    cases = [json.loads(line) for line in _REFERENCE.read_text().splitlines()]
    reference = {case["position"]: case["value"] for case in cases[: options.size(len(cases), 2)]}
    others = _random_positions(options.size(30, 2))
    with cluster(workers=1) as client:
        yield from _compare(client, options, "kamisado_bench", list(reference), reference)
        yield from _compare(client, options, f"{len(others)} other positions", others, {})


def _random_positions(count: int) -> list[str]:
    """Like the reference set: random setups, one in five of them after a move or two."""
    random, game = Random(_SEED), open_game("official")
    texts: list[str] = []
    while len(texts) < count:
        position = game.random_setup(random)
        for _ in range(random.randint(1, 2) if len(texts) % 5 == 4 else 0):
            position = position.after(random.choice(position.legal_moves()))
        moves = position.legal_moves()
        if moves[1:] and not any(position.after(move).outcome for move in moves):
            texts.append(position.text)
    return texts


def _compare(
    client: Client, options: Options, name: str, positions: list[str], known: dict[str, int]
) -> Iterator[Figure]:
    solved, proved = (_analyse(client, positions, mode) for mode in ("solve", "prove"))
    values = {}
    for exact, proof in zip(solved["positions"], proved["positions"], strict=True):
        text = exact["position"]
        values[text] = (exact["plies"] or 0) * (1 if exact["proved"] == "win" else -1)
        if proof["proved"] != exact["proved"] or known.get(text, values[text]) != values[text]:
            raise RuntimeError(f"wrong value for {text}: {values[text]}, and a {proof['proved']}")
    solving, proving = solved["cpu_seconds"], proved["cpu_seconds"]
    yield Figure(f"{name}: --solve", solving, "s")
    yield Figure(f"{name}: --prove", proving, "s")

    if options.baseline:
        seconds = _baseline_seconds(options.baseline, values)
        yield Figure(f"{name}: --solve, speed over the baseline", seconds / solving, "×", 5)
        yield Figure(f"{name}: --prove, speed over the baseline", seconds / proving, "×", 20)
    if options.exact:
        seconds = _batch_seconds([options.exact], values)
        yield Figure(f"{name}: --solve, speed over the exact solver", seconds / solving, "×", 2)
    if options.proof:
        seconds = _batch_seconds([options.proof, "pn"], values)
        yield Figure(f"{name}: --prove, speed over the proof solver", seconds / proving, "×", 2)


def _analyse(client: Client, positions: list[str], mode: str) -> AnalysisResult:
    return client.analyse(
        "kamisado",
        rules="official",
        positions=positions,
        solve=mode == "solve",
        prove=mode == "prove",
        fresh=True,
    ).result()


def _baseline_seconds(program: Path, values: dict[str, int]) -> float:
    total = 0.0
    for position, value in values.items():
        output, seconds = _run([program, "official", "solve", "99", position])
        if int(output) != value:
            raise RuntimeError(f"{program} values {position} at {int(output)}, not {value}")
        total += seconds
    return total


def _batch_seconds(command: list[Path | str], values: dict[str, int]) -> float:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(f"{position} {value}\n" for position, value in values.items())
        file.flush()
        output, seconds = _run([*command, file.name])
    if output.split()[:2] != ["bad", "0"]:
        raise RuntimeError(f"{command[0]} disagrees with our values: {output}")
    return seconds


def _run(command: list[Path | str]) -> tuple[str, float]:
    """What the program prints, and its CPU seconds."""
    program, *arguments = command
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [Path(program).resolve(), *arguments], capture_output=True, text=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
