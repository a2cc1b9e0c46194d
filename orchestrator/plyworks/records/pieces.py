"""Downloads come in pieces, large enough that each costs little and small enough to stream."""

from collections.abc import Iterable, Iterator

_PIECE_CHARACTERS = 2**16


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
