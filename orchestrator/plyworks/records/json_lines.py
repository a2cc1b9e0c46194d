"""JSON Lines: one document on each line."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from plyworks.records.pieces import in_pieces


def write(documents: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    return in_pieces(json.dumps(document) + "\n" for document in documents)


def parse_pieces(pieces: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The documents of a download, whose pieces may end in the middle of a line."""
    rest = b""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        yield from map(json.loads, lines)
    if rest:
        yield json.loads(rest)
