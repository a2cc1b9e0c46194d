"""The example plug-in, and the published values of its empty boards."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from plyworks import Client
from tests.support.plugins import FOUR_IN_A_ROW, install

GAME = "four-in-a-row"

# The ply on which the first player wins, or minus the second's, or 0 for a draw. They are from the
# table of github.com/ChristopheSteininger/c4.
PUBLISHED = {
    **{"6x4": -24, "10x4": -40, "8x5": 39, "9x5": 41, "6x6": -36, "7x6": 41},
    **{"8x6": -48, "9x6": -52, "6x7": 41, "7x7": 0, "7x8": 55},
}


@contextmanager
def installed() -> Iterator[None]:
    """For this process, and for those that it starts."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, variables := install(Path(folder), FOUR_IN_A_ROW)),
        patch("sys.path", [*variables["PYTHONPATH"].split(os.pathsep), *sys.path]),
    ):
        yield


def job(board: str, mode: str, **more: object) -> dict[str, Any]:
    return {"kind": "analyse", "game": GAME, "rules": board, mode: True, "fresh": True, **more}


def warm_up(client: Client) -> None:
    """Every worker loads the compiled searches."""
    client.submit(job("6x6", "solve", task_nodes=100)).result()


def signed_value(proved: str | None, plies: int | None) -> int:
    """As in `PUBLISHED`, or just its sign if the plies are not known."""
    return {"win": 1, "draw": 0, "loss": -1}[str(proved)] * (plies or 1)


def value_of(result: dict[str, Any]) -> int:
    return signed_value(result["positions"][0]["proved"], result["positions"][0]["plies"])


def require_published(board: str, mode: str, value: int) -> None:
    due = PUBLISHED[board]
    if value != (due if mode == "solve" else (due > 0) - (due < 0)):
        raise RuntimeError(f"the published value of {board} is {due}, and --{mode} gave {value}")
