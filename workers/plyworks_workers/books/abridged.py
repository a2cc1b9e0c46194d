"""What a player needs of each position: the book's move, its value, and what that rests on.

These choices are packed in buckets by the first bits of their keys, to about 11 bytes each. A large
file keeps them up to date, so that they can travel with a tournament in its place.
"""

import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import msgpack

from plyworks_engine.values.scores import WIN
from plyworks_workers.books.entry import GAME_OVER, Budget, Entry, Survey
from plyworks_workers.books.schema import is_well_formed

PUT_BUCKET = "REPLACE INTO choices VALUES (?, ?, ?)"

_BUCKET_BITS = 12
_LARGEST_BUCKET = 2**24  # Bytes, unpacked.

Choice = tuple[Any, ...]
Bucket = tuple[int, int, bytes]  # Its number, the CRC of its content, and that.


def bucket_of(key: int) -> int:
    return key >> (64 - _BUCKET_BITS)


def choice_in(entry: Entry) -> Choice:
    best = entry.best_index()
    # A move that is in doubt rests on no search.
    basis = (0, None, None, None) if entry.is_in_doubt() else (entry.depth, *entry.budget)
    return entry.moves[best], tuple(entry.value()), entry.seat, bool(entry.survey), *basis


def as_entry(position: str, choice: Choice) -> Entry:
    """It lists only the book's move. Raises ValueError for a choice of the wrong shape."""
    move, value, seat, is_surveyed, depth, *budget = choice
    values = [array("h", [it]) for it in value]
    entry = Entry(
        position,
        seat,
        move,
        array("q", [GAME_OVER]),
        searched=values,
        values=values,
        links=[],
        own=[None] * len(value),
        depth=depth,
        horizon=WIN,  # The value says already whether a faster win may exist.
        partial=True,
        budget=Budget(*budget),
        nodes=0,
        survey=Survey([0], b"\0") if is_surveyed else None,
    )
    if not is_well_formed(entry):
        raise ValueError("its parts do not fit together")
    return entry


def buckets(entries: Iterable[Entry]) -> Iterator[Bucket]:
    """The entries come in the order of their keys."""
    choices = ((entry.key, choice_in(entry)) for entry in entries)
    for number, group in groupby(choices, lambda it: bucket_of(it[0])):
        yield pack(number, dict(group))


def pack(number: int, choices: dict[int, Choice]) -> Bucket:
    keys = sorted(choices)
    # Column by column, since like values then stand together.
    columns = zip(*(choices[key] for key in keys), strict=True)
    content = zlib.compress(msgpack.packb([keys, *columns]), 4)
    return number, zlib.crc32(content), content


def unpack(bucket: Sequence[Any]) -> dict[int, Choice]:
    """Raises ValueError for a damaged bucket."""
    try:
        content = zlib.decompressobj().decompress(bucket[2], _LARGEST_BUCKET)
        keys, *columns = msgpack.unpackb(content, use_list=False)
        return dict(zip(keys, zip(*columns, strict=True), strict=True))
    except (TypeError, zlib.error) as error:
        raise ValueError(str(error)) from None


def is_sound(bucket: Sequence[Any]) -> bool:
    return len(bucket) == 3 and isinstance(bucket[2], bytes) and zlib.crc32(bucket[2]) == bucket[1]
