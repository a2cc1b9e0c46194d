"""Every command. A name before a colon keeps the ID of the job that the command submits."""

import json
import os
import shlex
import subprocess
import sys
from functools import partial

from benchmarks.harness import PLYWORKS
from benchmarks.support.calls.inputs import Calls, Inputs

_COMMANDS = """
--help
position specdescent --position '{start}' --moves '{moves}'
perft kamisado {perft}
stats pairs 3,41,79,28,{games}
stats ratings results.csv
check-game kamisado
check-bot kamisado -- {engine} kamisado
engine kamisado
play kamisado
analysis: analyse kamisado --file positions.txt --depth 2 --json
review: analyse kamisado --file games.txt --review --nodes 500 --json
tournament: tournament round-robin.toml --json
logged: tournament logged.toml --json
selfplay: selfplay kamisado --games {games} --depth 1 --json
tune: tune tune.toml --json
training: train specdescent --games {pairs} --rounds 1 --nodes 50 --out trained.weights --json
grown: book build kamisado --positions {book} --depth 2 --out grown.book --json
extend {analysis} --depth 3
extend {tournament} --add more.toml
status {tournament}
result {analysis}
result {analysis} --json
result {review}
result {tournament}
result {selfplay}
result {grown}
wait {tune}
games {selfplay} --out games.jsonl
games {selfplay} --out games.pgn
games {selfplay} --out rows.parquet
games {selfplay} --out rows.npz
games {tournament} --player p1
standings {tournament}
standings {tournament} --results
report {tournament} --out report.html
replay {selfplay} {last_game}
replay games.jsonl {last_game}
replay {selfplay} {last_game} --again
logs {logged} --index {pairs}
weights {training} --out fetched.weights
book fetch {grown} --out fetched.book
book probe grown.book
book info grown.book
book verify grown.book
book export grown.book --out entries.jsonl
book export grown.book --tree --plies 2
book export grown.book --openings 5
book export grown.book --puzzles 1
book merge grown.book fetched.book --out merged.book
book extend fetched.book --positions {larger_book}
book keep kept kamisado --from grown.book --positions {book}
book probe kept
book info kept
book list
book keep queued kamisado --positions {larger_book}
book queue queued --moves d1d5
book drop queued
waiting: analyse kamisado --file positions.txt --depth 40 --detach --json
pause {waiting}
resume {waiting}
cancel {waiting}
delete {waiting}
league create rated league.toml --precision 200
league add rated more.toml --max-games {pairs}0
league rate rated --max-games {pairs}0
league show rated
league list
league games rated --out league.pgn
league retire rated p1
user add member --role member
user change member --max-priority 1
user token member
user revoke member
user list
jobs --limit {jobs}
jobs --kind tournament --text robin
cluster
config
health
"""

_INPUT = {"engine": "ugi\nposition startpos\ngo depth {perft}\nisready\nquit\n", "play": "quit\n"}


def commands(inputs: Inputs, home: str) -> Calls:
    size = inputs.size
    inputs.names |= {
        "engine": shlex.join([sys.executable, "-m", "plyworks", "engine"]),
        "last_game": size.games - 1,
        "larger_book": size.book + 100,
    }
    for line in _COMMANDS.strip().splitlines():
        kept, _, command = line.rpartition(": ")
        yield f"plyworks {command}", partial(_run, command, kept, inputs, home)


def _run(command: str, kept: str, inputs: Inputs, home: str) -> None:
    arguments = shlex.split(command.format_map(inputs.names))
    done = subprocess.run(
        [*PLYWORKS, *arguments],
        input=_INPUT.get(arguments[0], "").format_map(inputs.names),
        capture_output=True,
        text=True,
        cwd=inputs.folder,
        env=os.environ | {"PLYWORKS_HOME": home},
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"plyworks {command} failed: {done.stderr}")
    if kept:
        inputs.names[kept] = json.loads(done.stdout)["id"]
