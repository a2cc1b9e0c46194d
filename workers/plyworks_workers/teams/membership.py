"""This worker as a member of a team.

A host's members search in one shared transposition table. One of them, the host's relay, also
exchanges entries with the team's other hosts, saves the best entries now and then, and takes the
planner's orders during a proof.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from plyworks_engine.api.game import Position
from plyworks_engine.engine import Engine, open_table
from plyworks_engine.search import layout
from plyworks_engine.search.parallel.hub import Hub
from plyworks_engine.search.parallel.table_exchange import TableExchange
from plyworks_engine.search.workspace import PlannerLink
from plyworks_engine.system.cores import free_megabytes, usable_cores, usable_megabytes
from plyworks_engine.values.findings import Finding, Limits, Report
from plyworks_engine.values.proof_trees import Order
from plyworks_workers.protocol import records
from plyworks_workers.protocol.history import History
from plyworks_workers.protocol.store import TaskStore
from plyworks_workers.protocol.teams import (
    Question,
    Team,
    entries_to_save,
    load_table,
    orders_channel,
    require_room,
    save_table,
)
from plyworks_workers.teams.shared_table import SharedTable

_LEAST_TABLE_MB, _TABLE_MB_A_MEMBER = 128, 64
_UPKEEP_SECONDS = 0.05
# The time between checkpoints grows with the search, so that one of days spares Redis's disk.
_CHECKPOINT_SECONDS, _LONGEST_CHECKPOINT_SECONDS, _CHECKPOINT_SHARE = 5.0, 600.0, 0.1
# A member that makes way for another job keeps the table for a while, since it may soon be back.
_LINGERING_SECONDS = 30.0
_MOST_LINGERING = 2
_RETRY_SECONDS = 0.5


class Membership:
    def __init__(self, store: TaskStore, team: Team, position: Position) -> None:
        self._store, self._team, self._position = store, team, position
        self._table = SharedTable(team.name, _table_mb(team), self._load_saved_table)
        self.hub = self._table.hub
        self.idle_since: float | None = None
        self.upkeep: threading.Thread | None = None  # It ends with a last checkpoint.
        self.can_save = True  # Whether the store had room for the table last time.

    def import_entries(self, entries: bytes) -> None:
        open_table(self.hub, self._position).import_entries(entries)

    def save_final_table(self) -> None:
        """Lets a later job resume the search. Only one member of the whole team saves it."""
        words = self.hub.words
        with self._table.one_at_a_time():
            if not words[layout.HUB_KEPT] and words[layout.HUB_RANK] == 0:
                self._save()
            words[layout.HUB_KEPT] = 1

    @contextmanager
    def running_upkeep(self, link: PlannerLink | None) -> Iterator[None]:
        over = threading.Event()
        self.upkeep = threading.Thread(target=self._run_upkeep, args=(over, link), daemon=True)
        self.upkeep.start()
        try:
            yield
        finally:
            over.set()

    def close(self) -> None:
        self._table.close()

    def _load_saved_table(self, hub: Hub) -> None:
        with suppress(self._store.error):
            names = filter(None, (self._team.name, self._team.heir_to))
            saved = filter(None, (load_table(self._store, name) for name in names))
            entries = next(saved, b"")
            open_table(hub, self._position).import_entries(entries)
            hub.words[layout.HUB_LOADED] = len(entries) // layout.RECORD_BYTES

    def _run_upkeep(self, over: threading.Event, link: PlannerLink | None) -> None:
        while not self._table.become_relay():
            if over.wait(_UPKEEP_SECONDS):
                return
        root, words = open_table(self.hub, self._position), self.hub.words
        Relay(self._store, self._team.name, TableExchange(root), over)
        if link:
            threading.Thread(target=self._take_orders, args=(over, link), daemon=True).start()
        started = saved = time.monotonic()
        pause = _CHECKPOINT_SECONDS
        while not over.is_set():
            self._table.prepare_to_grow(free_megabytes)
            if (now := time.monotonic()) >= saved + pause and words[layout.HUB_RANK] == 0:
                self._checkpoint()
                saved = time.monotonic()
                pause = min((now - started) * _CHECKPOINT_SHARE, _LONGEST_CHECKPOINT_SECONDS)
                # A huge table is slow to go through, and the search needs the core more.
                pause = max(pause, _CHECKPOINT_SECONDS, 100 * (saved - now))
            over.wait(_UPKEEP_SECONDS)
        self._table.resign_as_relay()
        if time.monotonic() > saved + 1:
            self._checkpoint()

    def _take_orders(self, over: threading.Event, link: PlannerLink) -> None:
        def receive(record: bytes) -> None:
            if record:
                link.orders.append(Order.load(records.unpack(record)))
            link.is_relay = True  # Only now, so that the answer to its first survey is heard.

        channel = orders_channel(self._team.name, self.hub.words[layout.HUB_NAME])
        _listen(self._store, channel, over, receive)

    def _checkpoint(self) -> None:
        with self._table.one_at_a_time():
            if not self.hub.words[layout.HUB_KEPT]:
                self._save()

    def _save(self) -> None:
        nodes, loaded = self.hub.nodes + self._team.nodes, self.hub.words[layout.HUB_LOADED]
        count = entries_to_save(nodes, self._team.has_planner, loaded)
        entries = open_table(self.hub, self._position).export_entries(count)
        self.can_save = save_table(self._store, self._team.name, entries)


_memberships: dict[str, Membership] = {}  # The least recently used first.
_changing = threading.Lock()


@contextmanager
def joining(
    store: TaskStore, team: Team, position: Position, link: PlannerLink | None = None
) -> Iterator[Membership]:
    with _changing:
        membership = _memberships.pop(team.name, None)
        # A proof's table, or one of a chosen size, may be most of the memory.
        while len(_memberships) >= (1 if team.table_mb or link else _MOST_LINGERING):
            _memberships.pop(next(iter(_memberships))).close()
    if membership is None:
        membership = Membership(store, team, position)
    try:
        with membership.running_upkeep(link):
            yield membership
    finally:
        with _changing:
            _memberships[team.name] = membership
            membership.idle_since = since = time.monotonic()
        threading.Thread(target=_linger, args=(store, team.name, since), daemon=True).start()


def answer(
    engine: Engine, position: Position, question: Question, report: Report | None = None
) -> Finding:
    limits = Limits(question.depth, question.nodes, question.seconds)
    if question.reach is not None and question.moves is not None:
        return engine.first_to_reach(position, question.moves, question.reach, limits)
    seat = question.seat
    lines = question.lines if position.seat == seat else 1
    known = Finding.load(question.known) if question.known else None
    earlier = (
        History(*question.history).earlier_positions(position.game) if question.history else []
    )
    return engine.analyse(
        position,
        question.mode,
        limits,
        seat=seat,
        lines=lines,
        report=report,
        known=known,
        history=earlier,
    )


def _linger(store: TaskStore, team: str, since: float) -> None:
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
        with suppress(store.error):
            is_wanted = store.presence([team.partition(":")[0]]) == ["active"]


def _table_mb(team: Team) -> int:
    """The table grows to this only as it fills."""
    memory, members = usable_megabytes(), min(team.size, usable_cores())
    if team.table_mb is not None:
        require_room(team.table_mb, memory)
        return team.table_mb
    if team.has_planner:  # A proof can use any amount, so each member brings its core's share.
        return max(memory * members // (2 * usable_cores()), 1)
    return max(min(max(_TABLE_MB_A_MEMBER * members, _LEAST_TABLE_MB), memory // 4), 1)


def _listen(
    store: TaskStore, channel: str, over: threading.Event, receive: Callable[[bytes], None]
) -> None:
    """`receive` gets b"" whenever the subscription has been made."""
    while not over.is_set():
        with suppress(store.error):
            for message in store.subscribe(channel):
                if over.is_set():
                    return
                if message is not None:
                    receive(message)
        over.wait(_RETRY_SECONDS)


class Relay:
    """Sends and receives on threads of its own, so that a slow store holds up no search."""

    def __init__(self, store: TaskStore, team: str, exchange: TableExchange, over: threading.Event):
        self._store, self._team = store, team
        self._exchange, self._over = exchange, over
        self._lock = threading.Lock()
        self._send_now = threading.Event()
        threading.Thread(
            target=_listen, args=(store, team, over, self._receive), daemon=True
        ).start()
        threading.Thread(target=self._send, daemon=True).start()

    def _receive(self, batch: bytes) -> None:
        with self._lock:
            is_from_a_newcomer = self._exchange.incoming(batch, time.monotonic())
        if is_from_a_newcomer or not batch:
            self._send_now.set()

    def _send(self) -> None:
        self._send_now.wait(_RETRY_SECONDS)  # For the subscription, so that no reply is missed.
        while not self._over.is_set():
            self._send_now.clear()
            started = time.monotonic()
            with self._lock:
                batch = self._exchange.outgoing(started)
            try:
                if batch:
                    self._store.publish(self._team, batch)
            except self._store.error:
                self._over.wait(_RETRY_SECONDS)
            self._send_now.wait(started + self._exchange.period - time.monotonic())
