"""Where a book has fewer seeds than workers, each seed's moves are valued in parts first."""

from dataclasses import dataclass, field
from typing import Any

_PARTS_A_WORKER = 4  # Some moves take far longer than others.
_MOST_PARTS = 128


@dataclass
class RootParts:
    count: int = 0  # For each seed.
    waiting: list[list[int]] = field(default_factory=list)  # A seed's number, and a part's.
    valued: dict[str, list[Any]] = field(default_factory=dict)  # By seed: its finished parts.

    def divide(self, seeds: list[int], workers_each: int) -> None:
        self.count = self.count or min(_PARTS_A_WORKER * workers_each, _MOST_PARTS)
        self.waiting += [[seed, part] for seed in seeds for part in range(self.count)]
        self.valued |= {str(seed): [] for seed in seeds}

    def add(self, seed: int, moves: list[Any]) -> None:
        self.valued[str(seed)].append(moves)

    def take_whole(self) -> tuple[int, list[Any]] | None:
        """A seed whose parts are all in, and its moves."""
        for seed, parts in self.valued.items():
            if len(parts) == self.count:
                return int(seed), [move for part in self.valued.pop(seed) for move in part]
        return None
