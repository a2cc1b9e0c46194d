"""Games as arrays for a neural network, with a row for each move."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice, starmap
from math import nan, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyworks.records import npz
from plyworks.records.npz import Column
from plyworks.records.spool import Spool
from plyworks_engine.api.encoding import Encoding
from plyworks_engine.api.game import Position
from plyworks_engine.errors import PlyworksError

FORMAT = 1

_BYTES_IN_A_BATCH = 2**21
# The columns with one number in each row.
_NUMBERS = [
    ("action", "int32"),
    ("result", "float32"),
    ("score", "float32"),
    ("game", "int64"),
    ("ply", "int32"),
    ("seat", "int8"),
    ("opening", "bool"),
]


class Ply(NamedTuple):
    position: Position
    move: str
    lines: Sequence[Sequence[Any]]  # The moves that were valued, each with its score.
    score: float | None
    result: float
    game: int
    ply: int
    is_opening: bool


class _Scattered(NamedTuple):
    """A batch's rows of a column that has an entry for each action, but is mostly blank."""

    counts: NDArray[Any]  # Of each row's entries.
    actions: NDArray[Any]
    entries: NDArray[Any] | bool

    @classmethod
    def of(cls, rows: list[list[int]], entries: NDArray[Any] | bool) -> "_Scattered":
        counts = np.fromiter(map(len, rows), np.int32)
        return cls(counts, np.fromiter(chain.from_iterable(rows), np.int32), entries)


def write(
    encoding: Encoding, plies: Iterator[Ply], count: int, about: Mapping[str, int | str]
) -> Iterator[bytes]:
    """A file has one array after another, so the later ones wait while the first is sent."""
    width, shape = encoding.actions, encoding.shape
    size = max(_BYTES_IN_A_BATCH // (4 * max(width, prod(shape))), 1)
    with (
        closing(Spool[_Scattered]()) as legal,
        closing(Spool[_Scattered]()) as values,
        closing(Spool[NDArray[np.void]]()) as numbers,
    ):

        def observations() -> Iterator[NDArray[Any]]:
            while batch := list(islice(plies, size)):
                parts = _without_observations(encoding, batch)
                legal.append(parts[0])
                values.append(parts[1])
                numbers.append(parts[2])
                seen = [encoding.observe(it.position, it.position.seat) for it in batch]
                yield np.array(seen, encoding.dtype).reshape(len(batch), *shape)

        constants = {"format": FORMAT, "encoding": encoding.version, **about}
        columns = [
            *starmap(Column.constant, constants.items()),
            Column("observation", encoding.dtype, (count, *shape), observations()),
            Column("legal", "bool", (count, width), _dense(legal, width, np.False_)),
            Column("values", "float32", (count, width), _dense(values, width, np.float32(nan))),
            *(Column(name, kind, (count,), _field(numbers, name)) for name, kind in _NUMBERS),
        ]
        yield from npz.write(columns)


def _without_observations(
    encoding: Encoding, plies: list[Ply]
) -> tuple[_Scattered, _Scattered, NDArray[np.void]]:
    action, legal, valued, scores, numbers = encoding.action, [], [], [], []
    for position, move, lines, score, result, game, ply, is_opening in plies:
        legal.append(allowed := encoding.legal_actions(position))
        if (played := action(position, move)) not in allowed:
            raise PlyworksError(f"the game's rules have changed: game {game} has an illegal move")
        valued.append([action(position, it[0]) for it in lines])
        scores += [it[1] for it in lines]
        score = nan if score is None else score
        numbers.append((played, result, score, game, ply, position.seat, is_opening))
    values = _Scattered.of(valued, np.array(scores, np.float32))
    return _Scattered.of(legal, True), values, np.array(numbers, _NUMBERS)


def _dense(batches: Iterable[_Scattered], width: int, blank: np.generic) -> Iterator[NDArray[Any]]:
    for counts, actions, entries in batches:
        array = np.full((len(counts), width), blank)
        array[np.repeat(np.arange(len(counts)), counts), actions] = entries
        yield array


def _field(batches: Iterable[NDArray[np.void]], name: str) -> Iterator[NDArray[Any]]:
    for batch in batches:
        yield batch[name]
