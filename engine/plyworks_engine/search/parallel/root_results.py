"""How a team's members tell each other the answer to a question at the root.

A note is a list of small numbers, kept in the table, so that it reaches the other hosts and is put
by like any valuable entry. Each number's key follows from all those before it. So where two members
write different notes at once, a reader gets one of them whole.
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
