"""This worker as a member of a team: it opens the host's table, and exchanges entries with other
hosts.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis

from plyworks_engine.api.game import Position
from plyworks_engine.engine import open_table
from plyworks_engine.search import layout
from plyworks_engine.search.parallel.hub import Hub
from plyworks_engine.search.parallel.table_exchange import TableExchange
from plyworks_engine.system.cores import usable_cores, usable_megabytes
from plyworks_workers.protocol.teams import Team, require_room
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis
from plyworks_workers.teams import kept_tables
from plyworks_workers.teams.shared_table import SharedTable

_LEAST_TABLE_MB, _TABLE_MB_A_MEMBER = 128, 64
_CHORE_SECONDS = 0.05
_KEEPING_SECONDS = 5.0
_KEPT_ON_THE_WAY = 1 << 16
# A member that makes way for another job keeps the table for a while, since it may soon be back.
_LINGERING_SECONDS = 30.0
_MOST_LINGERING = 2

_LONGEST_WAIT_SECONDS = 0.1
_RETRY_SECONDS = 0.5


class Membership:
    def __init__(self, connection: Redis, team: Team, position: Position) -> None:
        self._redis, self._team, self._position = connection, team, position
        self._commons = SharedTable(team.name, _table_mb(team), self._furnish)
        self.hub = self._commons.hub
        self.idle_since: float | None = None

    def import_entries(self, entries: bytes) -> None:
        open_table(self.hub, self._position).import_entries(entries)

    def keep_table(self) -> None:
        """For a later job to go on from. One member of the whole team does it."""
        words = self.hub.words
        with self._commons.one_at_a_time():
            if not words[layout.HUB_KEPT] and words[layout.HUB_RANK] == 0:
                self._keep(kept_tables.MOST_ENTRIES)
            words[layout.HUB_KEPT] = 1

    @contextmanager
    def doing_chores(self) -> Iterator[None]:
        over = threading.Event()
        threading.Thread(target=self._do_chores, args=(over,), daemon=True).start()
        try:
            yield
        finally:
            over.set()

    def close(self) -> None:
        self._commons.close()

    def _furnish(self, hub: Hub) -> None:
        with suppress(redis.RedisError):
            names = filter(None, (self._team.name, self._team.heir_to))
            kept = filter(None, (kept_tables.fetch(self._redis, name) for name in names))
            open_table(hub, self._position).import_entries(next(kept, b""))

    def _do_chores(self, over: threading.Event) -> None:
        while not self._commons.become_courier():
            if over.wait(_CHORE_SECONDS):
                return
        root, words = open_table(self.hub, self._position), self.hub.words
        Relay(self._redis, self._team.name, TableExchange(root), over)
        next_keeping = time.monotonic() + _KEEPING_SECONDS
        while not over.is_set():
            self._commons.use_huge_pages()
            if (now := time.monotonic()) >= next_keeping and words[layout.HUB_RANK] == 0:
                self._keep_on_the_way()
                # A huge table is slow to go through, and the search needs the core more.
                next_keeping = now + max(_KEEPING_SECONDS, 50 * (time.monotonic() - now))
            over.wait(_CHORE_SECONDS)
        self._commons.resign()
        if next_keeping - time.monotonic() < _KEEPING_SECONDS - 1:
            self._keep_on_the_way()

    def _keep_on_the_way(self) -> None:
        with self._commons.one_at_a_time():
            if not self.hub.words[layout.HUB_KEPT]:
                self._keep(_KEPT_ON_THE_WAY)

    def _keep(self, most: int) -> None:
        count = min(kept_tables.entries_for(self.hub.nodes + self._team.nodes), most)
        entries = open_table(self.hub, self._position).export_entries(count)
        kept_tables.keep(self._redis, self._team.name, entries)


_memberships: dict[str, Membership] = {}  # The least recently used first.
_changing = threading.Lock()


@contextmanager
def joining(connection: Redis, team: Team, position: Position) -> Iterator[Membership]:
    with _changing:
        membership = _memberships.pop(team.name, None)
        # A table of a chosen size may be most of the memory.
        while len(_memberships) >= (1 if team.table_mb else _MOST_LINGERING):
            _memberships.pop(next(iter(_memberships))).close()
    if membership is None:
        membership = Membership(connection, team, position)
    try:
        with membership.doing_chores():
            yield membership
    finally:
        with _changing:
            _memberships[team.name] = membership
            membership.idle_since = since = time.monotonic()
        threading.Thread(target=_linger, args=(connection, team.name, since), daemon=True).start()


def _linger(connection: Redis, team: str, since: float) -> None:
    """Gives the table up once its search or its job has ended, or its time has run out."""
    is_wanted = True
    while True:
        with _changing:
            membership = _memberships.get(team)
            if membership is None or membership.idle_since != since:
                return
            is_late = time.monotonic() - since > _LINGERING_SECONDS
            if is_late or not is_wanted or membership.hub.words[layout.HUB_KEPT]:
                _memberships.pop(team).close()
                return
        time.sleep(0.5)
        with suppress(redis.RedisError):
            is_wanted = connection.hexists(keys.ACTIVE, team.partition(":")[0])


def _table_mb(team: Team) -> int:
    memory = usable_megabytes()
    if team.table_mb is None:
        wanted = max(_TABLE_MB_A_MEMBER * min(team.size, usable_cores()), _LEAST_TABLE_MB)
        return max(min(wanted, memory // 4), 1)
    require_room(team.table_mb, memory)
    return team.table_mb


class Relay:
    """Two threads of their own, so that a slow or absent Redis holds up no search."""

    def __init__(self, connection: Redis, team: str, courier: TableExchange, over: threading.Event):
        self._redis, self._channel = connection, keys.team(team)
        self._exchange, self._over = courier, over
        self._turn = threading.Lock()
        self._speak_now = threading.Event()
        for work in (self._listen, self._speak):
            threading.Thread(target=work, daemon=True).start()

    def _listen(self) -> None:
        while not self._over.is_set():
            with suppress(redis.RedisError), self._redis.pubsub() as batches:
                batches.subscribe(self._channel)
                while not self._over.is_set():
                    if message := batches.get_message(timeout=_LONGEST_WAIT_SECONDS):
                        self._hear(message["data"] if message["type"] == "message" else b"")
            self._over.wait(_RETRY_SECONDS)

    def _hear(self, batch: bytes) -> None:
        with self._turn:
            is_from_a_newcomer = self._exchange.incoming(batch, time.monotonic())
        if is_from_a_newcomer or not batch:
            self._speak_now.set()

    def _speak(self) -> None:
        self._speak_now.wait(_RETRY_SECONDS)  # For the subscription, so as to hear the replies.
        while not self._over.is_set():
            self._speak_now.clear()
            started = time.monotonic()
            with self._turn:
                batch = self._exchange.outgoing(started)
            try:
                if batch:
                    self._redis.publish(self._channel, batch)
            except redis.RedisError:
                self._over.wait(_RETRY_SECONDS)
            self._speak_now.wait(started + self._exchange.period - time.monotonic())
