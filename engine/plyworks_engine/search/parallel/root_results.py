"""How a team's members tell each other the result of a search of the root.

A result is a list of small numbers: a value and a line. It is stored in the transposition table,
one entry for each number, so that it is exchanged and saved like any valuable entry. Each number's
key is a hash of all those before it. So if two members write different results at once, a reader
gets one of them whole.
"""

from collections.abc import Callable, Sequence
from hashlib import blake2b

_MORE, _PRESENT = 1, 2
_OFFSET = 1 << 30


def key_for(*question: object) -> int:
    return int.from_bytes(blake2b(repr(question).encode(), digest_size=8).digest(), signed=True)


def write(store: Callable[[int, int], object], key: int, numbers: Sequence[int]) -> None:
    entries = []
    for left, number in zip(range(len(numbers) - 1, -1, -1), numbers, strict=True):
        content = (number + _OFFSET) << 2 | _PRESENT | (_MORE if left else 0)
        entries.append((key, content))
        key = key_for(key, content)
    for entry in reversed(entries):  # The first is what the others are watching for.
        store(*entry)


def read(probe: Callable[[int], int], key: int) -> list[int] | None:
    """None unless all of it is there."""
    numbers = []
    while content := probe(key):
        numbers.append((content >> 2) - _OFFSET)
        if not content & _MORE:
            return numbers
        key = key_for(key, content)
    return None
