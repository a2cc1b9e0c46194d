"""A task's training games, as its job's output holds them until a fit needs them no more."""

import zlib
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray


class Batch(TypedDict):
    starts: list[str]
    sizes: list[int]  # Each game's lines.
    lines: bytes


def pack_games(starts: list[str], games: Sequence[NDArray[np.int32]]) -> Batch:
    columns = np.concatenate(games).T.astype("<i4").tobytes()
    return Batch(starts=starts, sizes=[len(it) for it in games], lines=zlib.compress(columns, 1))


def unpack_games(batch: Batch) -> list[NDArray[np.int32]]:
    columns = np.frombuffer(zlib.decompress(batch["lines"]), "<i4").reshape(-1, sum(batch["sizes"]))
    return np.split(np.ascontiguousarray(columns.T), np.cumsum(batch["sizes"])[:-1])
