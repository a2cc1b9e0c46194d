"""Proving and solving four in a row's empty board on 2 workers, each time on a new cluster."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.harness import Figure, Options, cluster
from tests.support.plugins import FOUR_IN_A_ROW, install
from tests.support.reference import cases


def measure(options: Options) -> Iterator[Figure]:
    published = {it["rules"]: it["value"] for it in cases("four_in_a_row") if not it["moves"]}
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, variables := install(Path(folder), FOUR_IN_A_ROW)),
        patch("sys.path", [*variables["PYTHONPATH"].split(os.pathsep), *sys.path]),
    ):
        rules = "6x4" if options.quick else "7x6"
        for mode in ("prove", "solve"):
            yield from _search(rules, mode, published[rules])


def _search(rules: str, mode: str, value: int) -> Iterator[Figure]:
    with cluster() as client:
        client.analyse("four-in-a-row", rules="4x4", depth=1).result()  # This compiles.
        started = time.perf_counter()
        job = client.submit(
            {"kind": "analyse", "game": "four-in-a-row", "rules": rules, mode: True}
        )
        result = job.result()
        seconds = time.perf_counter() - started
    found = result["positions"][0]
    due = "win" if value > 0 else "loss", abs(value) if mode == "solve" else found["plies"]
    if (found["proved"], found["plies"]) != due:
        raise RuntimeError(f"the published value of {rules} is {value}, and this is {found}")
    yield Figure(f"{rules} with --{mode}", seconds, "s")
    yield Figure(f"{rules} with --{mode}: nodes", result["nodes"] / 1e6, "million")
