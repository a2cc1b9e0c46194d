"""The README's first command, with an empty cache and no cluster.

`--rival-engine` is another version's `plyworks` command, which is timed in the same way.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator

from benchmarks.harness import PLYWORKS, Figure, Options

COMMAND = ("analyse", "kamisado", "--solve", "--all-moves")


def measure(options: Options) -> Iterator[Figure]:
    ours = _seconds(PLYWORKS)
    yield Figure("the first command", ours, "s")
    if options.rival_engine:
        rivals = _seconds([str(options.rival_engine.absolute())])
        yield Figure("the other version's", rivals, "s")
        yield Figure("ours over that", ours / rivals, "×", at_most=0.5)


def _seconds(program: list[str]) -> float:
    with tempfile.TemporaryDirectory(prefix="plyworks-") as folder:
        places = {"PLYWORKS_HOME": f"{folder}/home", "PLYWORKS_CACHE": f"{folder}/cache"}

        def run(*words: str) -> None:
            command = [*program, *words]
            subprocess.run(command, env=os.environ | places, capture_output=True, check=True)

        started = time.monotonic()
        try:
            run(*COMMAND)
            return time.monotonic() - started
        finally:
            run("down")
