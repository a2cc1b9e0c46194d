"""The searches that outran their tasks and now have teams. Any member can finish one alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plyworks.kinds.analysis.stored import Found, Pace
from plyworks.present.words import proof_summary
from plyworks.results import Proof
from plyworks_engine.values.findings import Finding, Mode
from plyworks_workers.protocol.teams import Question
from plyworks_workers.tasks.searches import Search

# A member that dies after it has worked is replaced, this often for each depth.
_MOST_LOSSES = 100
_LINE_IN_DETAIL = 6


@dataclass
class SharedSearch:
    search: Search
    finding: Finding  # The furthest so far.
    nodes: int
    seconds: float  # During which at least one member ran. Waiting in the queue is not counted.
    heard: float  # When a member last reported.
    # By task ID: the nodes, the seconds and the speed of its last report.
    members: dict[str, list[float]] = field(default_factory=dict)
    losses: int = 0
    has_ended: bool = False
    longest_turn: float = 0.0  # Seconds, of a member that was recalled.

    @classmethod
    def load(cls, stored: dict[str, Any]) -> SharedSearch:
        search, finding = Search(**stored["search"]), Finding.load(stored["finding"])
        fields: dict[str, Any] = stored | {"search": search, "finding": finding}
        return cls(**fields)

    def dump(self) -> dict[str, Any]:
        return vars(self) | {"search": self.search._asdict()}

    @property
    def is_final(self) -> bool:
        return self.has_ended or self.share_of_limit_used() >= 1

    def share_of_limit_used(self) -> float:
        if self.search.seconds is not None:
            return self.seconds / self.search.seconds
        return 0.0 if self.search.nodes is None else self.nodes / self.search.nodes

    def question(self, mode: Mode, lines: int) -> Question:
        """For a member that joins now."""
        search = self.search
        nodes = search.nodes and search.nodes - self.nodes
        seconds = search.seconds and search.seconds - self.seconds
        mode, lines = search.mode(mode), 1 if search.for_proof else lines
        limits = search.depth, nodes, seconds
        return Question(
            search.position,
            search.seat,
            mode,
            *limits,
            lines,
            known=self.finding,
            history=search.history,
        )

    def hear(self, task_id: str, report: dict[str, Any]) -> bool:
        """Takes in a member's report or result, if it is news. Both count from its task's start."""
        nodes, seconds, _ = self.members[task_id]
        if report["seconds"] in (0, seconds):  # A member's last report only charges the job.
            return False
        if report["seconds"] < seconds:  # Another worker has taken the task over.
            nodes = seconds = 0
        more_nodes, more_seconds = max(report["nodes"] - nodes, 0), report["seconds"] - seconds
        self.members[task_id] = [report["nodes"], report["seconds"], more_nodes / more_seconds]
        self.nodes += int(more_nodes)
        self.seconds += max(min(more_seconds, report["time"] - self.heard), 0)
        self.heard = max(self.heard, report["time"])
        if report["finding"]:
            before, self.finding = (
                self.finding,
                self.finding.or_further(Finding.load(report["finding"])),
            )
            if self.finding.depth > before.depth:
                self.losses = 0
        return True

    def recall(self, task_id: str) -> None:
        self.longest_turn = max(self.longest_turn, self.members.pop(task_id)[1])

    def due_to_restart(self) -> str | None:
        """A plain search keeps no table. So that it still ends, each turn is twice as long."""
        turns = self.members.items()
        return next((it for it, (_, seconds, _) in turns if seconds >= 2 * self.longest_turn), None)

    def can_lose(self, task_id: str) -> bool:
        """Forgets a member that crashed, unless the search itself looks like the cause."""
        if not self.members[task_id][1] or self.losses >= _MOST_LOSSES:
            return False
        self.losses += 1
        del self.members[task_id]
        return True

    def found(self, proof: Proof | None) -> Found:
        finding = self.finding._replace(nodes=self.nodes)
        if proof and not finding.proved:
            finding = _with_an_open_move(finding, proof)
        found = Found(self.search.number, finding, self.is_final, self.pace, proof)
        return found.at_rest() if self.is_final else found

    @property
    def pace(self) -> Pace:
        return Pace(len(self.members), round(sum(speed for _, _, speed in self.members.values())))

    def detail(self, mode: Mode, proof: Proof | None) -> str:
        finding, (workers, speed) = self.finding, self.pace
        mode = self.search.mode(mode)
        if mode == "points":
            state = f"playing for points, {self.nodes:,} nodes"
        elif mode == "score":
            value = finding.proved or f"{finding.score:+}"
            state = f"depth {finding.depth}, {value}, {' '.join(finding.pv[:_LINE_IN_DETAIL])}"
        elif proof:
            state = proof_summary(proof)
        elif mode == "prove":
            state = f"{self.nodes:,} nodes"
        elif finding.proved:
            state = f"a {finding.proved}, in more than {finding.depth} plies"
        else:
            state = f"nothing is forced within {finding.depth} plies"
        team = f"{workers} worker{'' if workers == 1 else 's'}"
        return f"{state}, {speed:,} nodes/s on {team}" if speed else state


class SearchIndex:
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


def _with_an_open_move(finding: Finding, proof: Proof) -> Finding:
    """A proof reports no finding while it runs, so it may since have given up the best move."""
    still_open = [it["move"] for it in proof["moves"] if it["state"] in ("open", "searching")]
    given_up = {it["move"] for it in proof["moves"]}.difference(still_open)
    if still_open and given_up.intersection(finding.pv[:1]) and not finding.lines:
        return finding._replace(pv=(still_open[0],))  # The most searched.
    return finding
