"""Walks through a whole book, with nine bytes of memory for each position."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping

from plyworks_workers.books.entry import Entry

_UNSEEN, _ENTERED, _FINISHED = range(3)


def sorted_keys(entries: Mapping[int, Entry]) -> Iterable[int]:
    """Entries on disk come in that order already."""
    return sorted(entries) if isinstance(entries, dict) else entries


class Walk:
    def __init__(self, entries: Mapping[int, Entry]) -> None:
        self._entries = entries
        self._keys = array("q", sorted_keys(entries))
        self._states = bytearray(len(self._keys))

    def children_first(
        self, roots: Iterable[int], only_links: bool = False
    ) -> Iterator[tuple[int, Entry, list[int], bool]]:
        """Each entry that the roots lead to, with its key.

        Then come the indices of its moves to entries that came earlier, and whether any of its
        moves closes a circle instead.
        """
        keys, states = self._keys, self._states
        waiting = [place for _, place in self._places(enumerate(roots))]
        path: list[tuple[int, Entry, list[tuple[int, int]]]] = []
        while waiting:
            place = waiting.pop()
            if place < 0:  # All that is below the latest entry has been done.
                place, entry, moves = path.pop()
                done = [index for index, child in moves if states[child] == _FINISHED]
                states[place] = _FINISHED
                yield keys[place], entry, done, len(done) < len(moves)
            elif states[place] == _UNSEEN:
                states[place] = _ENTERED
                entry = self._entries[keys[place]]
                indices = entry.links if only_links else range(len(entry.children))
                moves = self._places((index, entry.children[index]) for index in indices)
                path.append((place, entry, moves))
                waiting += [-1, *(child for _, child in moves)]

    def unreached(self) -> Iterator[int]:
        return (key for key, state in zip(self._keys, self._states, strict=True) if not state)

    def _places(self, numbered: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """For those of the keys that are in the book, each one's number and its place here."""
        keys, size = self._keys, len(self._keys)
        return [
            (number, place)
            for number, key in numbered
            if (place := bisect_left(keys, key)) < size and keys[place] == key
        ]
