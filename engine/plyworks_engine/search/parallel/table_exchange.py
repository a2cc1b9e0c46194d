"""The table exchange: the batches of entries that one host of a team sends and receives.

The caller carries the batches between hosts. Searches never wait for the exchange, since they only
append records to the ring buffer in the hub.
"""

import struct
from typing import Protocol

from plyworks_engine.search import layout
from plyworks_engine.search.layout import RECORD_BYTES
from plyworks_engine.search.parallel.hub import Hub

_HEADER = struct.Struct("<qq")  # The sender's name, and the nodes that it has searched since.

# Every host hears every batch, so these bound what the whole team sends.
RECORDS_A_SECOND = 100_000
DELIVERIES_A_SECOND = 30_000
SHORTEST_PERIOD = 0.002
LEAST_SEND_NODES = 512

_HEARTBEAT_SECONDS = 0.1  # Between batches, when there is nothing to tell or nobody to hear it.
_SILENCE_SECONDS = 0.5  # A host that is silent for so long has left.
_BURST_SECONDS = 0.05
_CATCH_UP_RECORDS = 16_384  # What a new host is sent by all the others together.


class TableAccess(Protocol):
    """A way into a team's transposition table, as `engine.open_table` gives."""

    @property
    def hub(self) -> Hub | None: ...

    def export_entries(self, most: int) -> bytes: ...

    def import_entries(self, records: bytes) -> None: ...


class TableExchange:
    def __init__(self, table: TableAccess) -> None:
        """No other thread may use `table`."""
        assert table.hub
        self._table, self._words = table, table.hub.words
        self._name = self._words[layout.HUB_NAME]
        self._owes_catch_up, self._caught_up = False, -1e9
        self._read = self._words[layout.HUB_POSTED]
        self._told_nodes = self._words[layout.HUB_NODES]
        self._heard: dict[int, float] = {}
        self._sent = self._looked = self._adjusted = -1e9
        self._allowance = 0.0
        self._posted = 0
        self._send_nodes = LEAST_SEND_NODES

    @property
    def period(self) -> float:
        """Seconds from one call of `outgoing` to the next."""
        if not self._heard:
            return _HEARTBEAT_SECONDS
        return max(SHORTEST_PERIOD, (len(self._heard) + 1) ** 2 / DELIVERIES_A_SECOND)

    def outgoing(self, now: float) -> bytes | None:
        rate = RECORDS_A_SECOND / (len(self._heard) + 1)
        most = rate * max(_BURST_SECONDS, self.period)
        self._allowance = min(self._allowance + rate * (now - self._looked), most)
        self._looked = now
        records = self._drain(min(max(int(self._allowance), 0), layout.RING_RECORDS // 2))
        if self._owes_catch_up and now - self._caught_up >= _SILENCE_SECONDS:
            # A newcomer has missed what was sent before, above all the root results.
            self._owes_catch_up, self._caught_up = False, now
            records += self._table.export_entries(_CATCH_UP_RECORDS // max(len(self._heard), 1))
        self._allowance -= len(records) // RECORD_BYTES
        if now - self._adjusted >= _BURST_SECONDS:
            self._adjust_threshold(now, rate)
        if not records and now - self._sent < _HEARTBEAT_SECONDS:
            return None
        told, self._told_nodes, self._sent = self._told_nodes, self._words[layout.HUB_NODES], now
        return _HEADER.pack(self._name, self._told_nodes - told) + records

    def incoming(self, batch: bytes, now: float) -> bool:
        """Returns whether it is from a newcomer, to whom `outgoing` has an answer at once."""
        if len(batch) < _HEADER.size or len(batch) % RECORD_BYTES:
            return False
        name, nodes = _HEADER.unpack_from(batch)
        if name == self._name:
            return False
        is_new, self._heard[name] = name not in self._heard, now
        if is_new:
            self._sent, self._owes_catch_up = -1e9, True
            self._publish_team_size()
        self._words[layout.HUB_REMOTE_NODES] += nodes
        self._table.import_entries(batch[_HEADER.size :])
        return is_new

    def _drain(self, most: int) -> bytes:
        """The newest records, since those are what the others are working near."""
        end = self._words[layout.HUB_POSTED]
        count, self._posted = min(end - self._read, most), self._posted + end - self._read
        self._read = end
        ring = self._words[layout.HUB_RING : layout.HUB_WORDS]
        start = 2 * ((end - count) % layout.RING_RECORDS)
        wrapped = max(start + 2 * count - len(ring), 0)
        return ring[start : start + 2 * count].tobytes() + ring[:wrapped].tobytes()

    def _adjust_threshold(self, now: float, rate: float) -> None:
        """Adjusts how many nodes an entry must cost to be sent, to stay well within the rate."""
        share = self._posted / (rate * (now - self._adjusted))
        self._posted, self._adjusted = 0, now
        if share > 0.7:
            self._send_nodes += self._send_nodes // 2
        elif share < 0.35:
            self._send_nodes = max(self._send_nodes * 2 // 3, LEAST_SEND_NODES)
        silence = max(_SILENCE_SECONDS, 5 * self.period)
        self._heard = {name: last for name, last in self._heard.items() if now - last < silence}
        self._publish_team_size()

    def _publish_team_size(self) -> None:
        self._words[layout.HUB_HOSTS] = len(self._heard) + 1
        self._words[layout.HUB_RANK] = sum(name < self._name for name in self._heard)
        self._words[layout.HUB_SEND_NODES] = self._send_nodes if self._heard else layout.UNLIMITED
