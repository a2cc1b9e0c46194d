"""Streams text, JSON and JSON Lines in pieces that are large enough to be cheap, and reads JSON
Lines back.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

_PIECE_CHARACTERS = 2**16

_compact = partial(json.dumps, separators=(",", ":"))


def in_pieces(texts: Iterable[str]) -> Iterator[bytes]:
    held: list[str] = []
    size = 0
    for text in texts:
        held.append(text)
        size += len(text)
        if size >= _PIECE_CHARACTERS:
            yield "".join(held).encode()
            held, size = [], 0
    if held:
        yield "".join(held).encode()


def json_pieces(document: object) -> Iterator[bytes]:
    """JSON, in which a dictionary's value may be an iterator over the batches of one long list."""
    return in_pieces(_json_texts(document))


def _json_texts(value: object) -> Iterator[str]:
    if isinstance(value, Iterator):
        yield "["
        for number, batch in enumerate(filter(None, value)):
            yield ("," if number else "") + _compact(batch)[1:-1]
        yield "]"
    elif isinstance(value, dict) and _is_lazy(value):
        for number, (name, inner) in enumerate(value.items()):
            yield f"{',' if number else '{'}{_compact(name)}:"
            yield from _json_texts(inner)
        yield "}"
    else:
        yield _compact(value)


def _is_lazy(value: object) -> bool:
    is_nested = isinstance(value, dict) and any(map(_is_lazy, value.values()))
    return is_nested or isinstance(value, Iterator)


def json_lines(documents: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    return in_pieces(json.dumps(document) + "\n" for document in documents)


def parse_pieces(pieces: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The documents of a download, whose pieces may end in the middle of a line."""
    rest = b""
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        yield from map(json.loads, lines)
    if rest:
        yield json.loads(rest)
