"""Runs the real searches and exchanges as a team of any size, on a clock that counts nodes.

Members are threads of which only one runs at a time, each for a short round of nodes. So a run
repeats exactly, whatever the machine is doing. It leaves out what real cores cost each other in
memory traffic, and the exchanges' own CPU time.
"""

import ctypes
import threading
from collections import deque
from dataclasses import dataclass
from functools import partial

from plyworks.kinds.analysis.proof_plan import ProofPlan
from plyworks_engine.api.game import Position
from plyworks_engine.engine import Engine, open_table
from plyworks_engine.search import layout
from plyworks_engine.search.parallel.hub import Hub
from plyworks_engine.search.parallel.table_exchange import TableExchange
from plyworks_engine.search.workspace import PlannerLink
from plyworks_engine.values.findings import Finding, Limits, Mode
from plyworks_engine.values.proof_trees import Order, Survey

NODES_A_SECOND = 2.4e6
_ROUND_NODES = 512


@dataclass
class Run:
    finding: Finding  # Of the first member to finish. Its nodes are the time that the team took.
    batches: list[bytes]
    depth_nodes: dict[int, int]  # The time, in nodes, at which each depth was first finished.

    @property
    def seconds(self) -> float:
        return self.finding.nodes / NODES_A_SECOND


class _Network:
    """Every batch reaches the other hosts after the delay, but for each `lose_every`th."""

    def __init__(self, exchanges: list[TableExchange], delay: float, lose_every: int) -> None:
        self.batches: list[bytes] = []
        self._exchanges, self._delay, self._lose_every = exchanges, delay, lose_every
        self._last = [-1.0] * len(exchanges)
        self._under_way: deque[tuple[float, bytes]] = deque()

    def advance(self, now: float) -> None:
        while self._under_way and self._under_way[0][0] <= now:
            batch = self._under_way.popleft()[1]
            for exchange in self._exchanges:
                exchange.incoming(batch, now)
        for number, exchange in enumerate(self._exchanges):
            if now - self._last[number] >= exchange.period:
                self._last[number] = now
                if sent := exchange.outgoing(now):
                    self.batches.append(sent)
                    if not self._lose_every or len(self.batches) % self._lose_every:
                        self._under_way.append((now + self._delay, sent))


class Planner:
    """The real `ProofPlan`, which hears surveys as late as it would in a cluster."""

    _URGENT_SECONDS, _ROUTINE_SECONDS = 0.025, 0.5

    def __init__(self, hosts: int, delay: float, plan: ProofPlan | None = None) -> None:
        self.plan = plan or ProofPlan(None, 0)
        self.links = [PlannerLink(partial(self._note, it)) for it in range(hosts)]
        for link in self.links:
            link.is_relay = True
        self._delay, self._now = delay, 0.0
        self._surveys: dict[int, tuple[Survey, bool]] = {}
        self._sent = [-1.0] * hosts
        self._to_planner: deque[tuple[float, Survey]] = deque()
        self._to_hosts: deque[tuple[float, dict[int, Order]]] = deque()

    def advance(self, now: float) -> None:
        self._now = now
        for host, (survey, is_urgent) in list(self._surveys.items()):
            wait = self._URGENT_SECONDS if is_urgent else self._ROUTINE_SECONDS
            if now - self._sent[host] >= wait:
                self._sent[host] = now
                self._to_planner.append((now + self._delay, survey))
                del self._surveys[host]
        while self._to_planner and self._to_planner[0][0] <= now:
            survey = self._to_planner.popleft()[1]
            orders = self.plan.hear(str(survey.host), survey, True, now)
            self._to_hosts.append((now + self._delay, orders))
        while self._to_hosts and self._to_hosts[0][0] <= now:
            for host, order in self._to_hosts.popleft()[1].items():
                self.links[host].orders.append(order)

    def _note(self, host: int, survey: Survey, is_urgent: bool) -> None:
        self._surveys[host] = survey, is_urgent or self._surveys.get(host, (None, False))[1]


def simulate(
    position: Position,
    mode: Mode,
    limits: Limits,
    hosts: int = 1,
    cores: int = 1,
    *,
    delay: float = 0.001,
    table_mb: int = 128,
    lose_every: int = 0,
    lines: int = 1,
    planner: Planner | None = None,
    nodes_a_second: float = NODES_A_SECOND,
    round_nodes: int = _ROUND_NODES,
) -> Run:
    """`cores` are each host's."""
    hubs = [Hub.for_threads(table_mb) for _ in range(hosts)]
    engines = [Engine(1) for _ in range(hosts * cores)]
    gates = [threading.Lock() for _ in engines]
    findings: list[Finding] = []
    depth_nodes: dict[int, int] = {}
    horizon = round_nodes

    def note(finding: Finding) -> None:
        depth_nodes.setdefault(finding.depth, finding.nodes)

    def pace(number: int) -> None:
        nonlocal horizon
        while engines[number].nodes >= horizon and not findings:
            if number + 1 == len(engines):
                network.advance(horizon / nodes_a_second)
                if planner:
                    planner.advance(horizon / nodes_a_second)
                horizon += round_nodes
            gates[(number + 1) % len(engines)].release()
            gates[number].acquire()

    def work(number: int) -> None:
        pacer = ctypes.CFUNCTYPE(None)(lambda: pace(number))
        words = engines[number]._workspace.words
        words[layout.PACER] = ctypes.cast(pacer, ctypes.c_void_p).value or 0
        gates[number].acquire()
        host, place = divmod(number, cores)
        link = planner and (PlannerLink(lambda *_: None) if place else planner.links[host])
        try:
            with engines[number].joined(hubs[host], link):
                found = engines[number].analyse(position, mode, limits, lines=lines, report=note)
                findings.append(found)
                note(found)
        finally:
            for engine in engines:
                engine.stop()
            gates[(number + 1) % len(engines)].release()

    for name, hub in enumerate(hubs):
        hub.words[layout.HUB_NAME] = name
    exchanges = [TableExchange(open_table(hub, position)) for hub in hubs if hosts > 1]
    network = _Network(exchanges, delay, lose_every)
    for gate in gates[1:]:
        gate.acquire()
    threads = [threading.Thread(target=work, args=(it,)) for it in range(len(engines))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return Run(findings[0], network.batches, depth_nodes)
