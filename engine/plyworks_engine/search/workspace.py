"""The memory that one engine's searches work in, as Python sees it."""

import contextlib
import ctypes
import mmap
import time
from collections.abc import Iterator

from plyworks_engine.questions import Limits
from plyworks_engine.search import layout
from plyworks_engine.search.table import BUCKET_WORDS, FIRST_BUCKETS

UNLIMITED = 1 << 62

_BUCKET_BYTES = 8 * BUCKET_WORDS
_HUGE_PAGE = 2 << 20


class Workspace:
    """Both blocks are mapped whole, but cost memory only where a search has been."""

    def __init__(self, table_mb: int) -> None:
        block = mmap.mmap(-1, 8 * layout.WORDS, flags=mmap.MAP_PRIVATE)
        self.words = memoryview(block).cast("q")
        self.address = _address(block)

        # The largest power of two that fits.
        buckets = 1 << ((table_mb << 20) // _BUCKET_BYTES).bit_length() - 1
        self._table = mmap.mmap(-1, buckets * _BUCKET_BYTES + _HUGE_PAGE, flags=mmap.MAP_PRIVATE)
        with contextlib.suppress(AttributeError, OSError):  # Only Linux has huge pages to ask for.
            self._table.madvise(mmap.MADV_HUGEPAGE)
        self.words[layout.TABLE] = -(-_address(self._table) // _HUGE_PAGE) * _HUGE_PAGE
        self.words[layout.MAX_BUCKETS] = buckets
        self.clear()

    def clear(self) -> None:
        """Shrinks the table to its first size. Growing overwrites whatever lies beyond that."""
        words = self.words
        words[layout.BUCKETS] = FIRST_BUCKETS
        words[layout.ADDED] = words[layout.EPOCH] = 0
        ctypes.memset(words[layout.TABLE], 0, FIRST_BUCKETS * _BUCKET_BYTES)
        experience = 8 * (layout.LINE_LENGTHS - layout.KILLERS)
        ctypes.memset(self.address + 8 * layout.KILLERS, 0, experience)

    def start_budget(self, limits: Limits) -> None:
        words = self.words
        words[layout.NODES] = words[layout.NEXT_CHECK] = words[layout.HALTED] = 0
        words[layout.NODE_LIMIT] = words[layout.DEADLINE] = UNLIMITED
        if limits.nodes is not None:
            words[layout.NODE_LIMIT] = min(limits.nodes, UNLIMITED)
        if limits.seconds is not None:
            words[layout.DEADLINE] = _now() + int(min(limits.seconds * 1e9, UNLIMITED))

    @contextlib.contextmanager
    def portion(self, nodes: int) -> Iterator[None]:
        """Halts the steps inside after this many more nodes, and lets later ones go on."""
        words = self.words
        limit = words[layout.NODE_LIMIT]
        words[layout.NODE_LIMIT] = min(limit, self.nodes + nodes)
        words[layout.NEXT_CHECK] = 0
        try:
            yield
        finally:
            words[layout.NODE_LIMIT] = limit
            words[layout.NEXT_CHECK] = words[layout.HALTED] = 0

    @property
    def nodes(self) -> int:
        return self.words[layout.NODES]

    @property
    def halted(self) -> bool:
        """Whether the last step gave up before its end."""
        return self.words[layout.HALTED] != 0

    @property
    def is_spent(self) -> bool:
        """Whether the budget leaves nothing for another step."""
        words = self.words
        return (
            words[layout.NODES] >= words[layout.NODE_LIMIT]
            or words[layout.STOP] != 0
            or _now() >= words[layout.DEADLINE]
        )

    def read(self, start: int, count: int) -> list[int]:
        return self.words[start : start + count].tolist()


def _address(block: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(block))


def _now() -> int:
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC)
