"""A job's shared searches, kept in order of their teams' sizes, so that no choice needs a scan."""

from collections.abc import Iterator

from plyworks.analysis.shared_search import SharedSearch


class Roll:
    def __init__(self) -> None:
        self.partial = 0.0  # The sum of the shares of their limits that they have used.
        self._searches: dict[int, SharedSearch] = {}
        self._filed: dict[int, tuple[int, float]] = {}  # Each one's size and share, as last seen.
        self._by_size: dict[int, dict[int, SharedSearch]] = {}

    def __len__(self) -> int:
        return len(self._searches)

    def __getitem__(self, number: int) -> SharedSearch:
        return self._searches[number]

    def get(self, number: int) -> SharedSearch | None:
        return self._searches.get(number)

    def file(self, shared: SharedSearch) -> None:
        """Call it after each change."""
        number, size = shared.search.number, len(shared.members)
        self.remove(number)
        self._searches[number] = self._by_size.setdefault(size, {})[number] = shared
        self._filed[number] = size, shared.share_of_limit_used()
        self.partial += shared.share_of_limit_used()

    def remove(self, number: int) -> None:
        if self._searches.pop(number, None):
            size, share = self._filed.pop(number)
            self.partial -= share
            del self._by_size[size][number]
            if not self._by_size[size]:
                del self._by_size[size]

    def smallest(self) -> SharedSearch | None:
        return next(iter(self._by_size[min(self._by_size)].values())) if self._by_size else None

    def staffed(self) -> Iterator[SharedSearch]:
        """Those with members, the largest team first."""
        for size in sorted(self._by_size.keys() - {0}, reverse=True):
            yield from self._by_size[size].values()
