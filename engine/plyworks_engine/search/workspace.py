"""The memory that one engine's searches work in, as Python sees it."""

import array
import contextlib
import ctypes
import mmap
import time
from collections import deque
from collections.abc import Callable, Iterator

from plyworks_engine.search import layout
from plyworks_engine.search.layout import UNLIMITED
from plyworks_engine.search.parallel.hub import (
    BUCKET_BYTES,
    Hub,
    address_of,
    buckets_within,
    private_block,
)
from plyworks_engine.search.transposition import FIRST_BUCKETS
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.proof_trees import Order, Survey
from plyworks_engine.weights.tuning import AS_SHIPPED

_TABLE_WORDS = slice(layout.TABLE, layout.HUB + 1)


class PlannerLink:
    """Connects a member's proofs to their planner. Other threads carry the messages."""

    def __init__(self, send: Callable[[Survey, bool], None]) -> None:
        self.send = send  # It is also told whether the survey is urgent. It must not block.
        self.is_relay = False  # Whether this member speaks for its host.
        self.orders: deque[Order] = deque(maxlen=1)
        # The rest is the search's own.
        self.last_order: Order | None = None
        self.surveyed_goal: int | None = None
        self.next_survey = 100_000  # A count of nodes. Shorter proofs need no planner.


class Workspace:
    """Its words and its table are mapped whole, but take memory only where they are touched."""

    def __init__(self, table_mb: int) -> None:
        block = mmap.mmap(-1, 8 * layout.WORDS, flags=mmap.MAP_PRIVATE)
        self.words = memoryview(block).cast("q")
        self.address = address_of(block)
        self.hub: Hub | None = None
        self.link: PlannerLink | None = None
        self.tuning = AS_SHIPPED

        buckets = self.words[layout.MAX_BUCKETS] = buckets_within(table_mb)
        self._table = private_block(buckets * BUCKET_BYTES)
        self.words[layout.TABLE] = address_of(self._table)
        self.clear()

    def clear(self) -> None:
        """Clears the history and, outside a team, the table. Growing overwrites its upper part."""
        words = self.words
        if self.hub is None:
            words[layout.BUCKETS] = FIRST_BUCKETS
            words[layout.ADDED] = words[layout.EPOCH] = 0
            ctypes.memset(words[layout.TABLE], 0, FIRST_BUCKETS * BUCKET_BYTES)
        words[layout.CLEARINGS] += 1  # Mirror images may share a key, but not a network output.
        experience = 8 * (layout.LINE_LENGTHS - layout.KILLERS)
        ctypes.memset(self.address + 8 * layout.KILLERS, 0, experience)

    def join(self, hub: Hub) -> None:
        """From now on its searches use the team's table."""
        words = self.words
        words[layout.TABLE], words[layout.MAX_BUCKETS] = hub.table_address, hub.max_buckets
        words[layout.HUB], words[layout.ADDED], self.hub = hub.address, 0, hub

    @contextlib.contextmanager
    def joined(self, hub: Hub, link: PlannerLink | None) -> Iterator[None]:
        """Joins a team for a while, and then returns to its own table unchanged."""
        own = array.array("q", self.words[_TABLE_WORDS])
        self.join(hub)
        self.link = link
        try:
            yield
        finally:
            self.words[_TABLE_WORDS], self.hub, self.link = own, None, None

    def start_budget(self, limits: Limits) -> None:
        """In a team, the nodes are those of all its members from now on."""
        words = self.words
        words[layout.NODES] = words[layout.NEXT_CHECK] = words[layout.HALTED] = 0
        words[layout.TOLD_NODES] = words[layout.TEAMMATES_ACTIVE] = 0
        seen = words[layout.SEEN_NODES] = self.hub.nodes if self.hub else 0
        nodes = words[layout.NODE_LIMIT] = min(_or_unlimited(limits.nodes), UNLIMITED)
        words[layout.TEAM_NODE_LIMIT] = seen + nodes if self.hub else UNLIMITED
        words[layout.DEADLINE] = UNLIMITED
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
    def is_stopped(self) -> bool:
        return self.words[layout.STOP] != 0

    @property
    def is_spent(self) -> bool:
        """Whether the budget leaves nothing for another step."""
        words = self.words
        return (
            words[layout.NODES] >= words[layout.NODE_LIMIT]
            or words[layout.SEEN_NODES] >= words[layout.TEAM_NODE_LIMIT]
            or words[layout.STOP] != 0
            or _now() >= words[layout.DEADLINE]
        )

    def read(self, start: int, count: int) -> list[int]:
        return self.words[start : start + count].tolist()


def _or_unlimited(nodes: int | None) -> int:
    return UNLIMITED if nodes is None else nodes


def _now() -> int:
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC)
