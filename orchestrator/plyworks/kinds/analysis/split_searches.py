"""An outside engine's deep search, divided by its root moves among the workers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from plyworks_engine.api.game import Game
from plyworks_engine.values.findings import Finding
from plyworks_workers.tasks.searches import Search


@dataclass
class SplitSearch:
    search: Search  # With the seconds that its trial has left.
    trial: Finding  # It stands until every part is in.
    parts: list[list[str]] = field(default_factory=list)  # Each one's moves, once it is divided.
    waiting: list[int] = field(default_factory=list)  # The parts that have no task.
    findings: list[Finding] = field(default_factory=list)

    @classmethod
    def load(cls, stored: dict[str, Any]) -> SplitSearch:
        search, trial = Search(*stored["search"]), Finding.load(stored["trial"])
        findings = list(map(Finding.load, stored["findings"]))
        return cls(search, trial, stored["parts"], stored["waiting"], findings)

    def divide(self, game: Game, workers: int) -> None:
        """Deals the moves out like cards, so that the trial's best go to different workers."""
        best = [it.pv[0] for it in self.trial.lines or [self.trial]]
        legal = game.parse_position(self.search.position).legal_moves()
        moves = list(dict.fromkeys([*best, *legal]))
        count = max(min(workers, len(moves)), 1)
        self.parts = [moves[first::count] for first in range(count)]
        self.waiting = list(range(count))

    def share(self) -> Search:
        """What each part may spend."""
        nodes = self.search.nodes and max(self.search.nodes // len(self.parts), 1)
        return self.search._replace(nodes=nodes, known=None)

    @property
    def is_whole(self) -> bool:
        return bool(self.parts) and len(self.findings) == len(self.parts)

    def merged(self, lines: int) -> Finding:
        """The best of the parts' lines, at the depth that all parts have reached."""
        order = {move: place for part in self.parts for place, move in enumerate(part)}
        found = [line for it in self.findings for line in it.lines or [it]]
        found.sort(key=lambda it: (-it.score, order[it.pv[0]], it.pv))
        by_move: dict[str, Finding] = {}
        for line in found:  # An engine that ignores `searchmoves` gives the same move twice.
            by_move.setdefault(line.pv[0], line)
        merged = found[0]._replace(
            depth=min(it.depth for it in self.findings),
            nodes=sum(it.nodes for it in self.findings),
            finished=all(it.finished for it in self.findings),
            lines=tuple(by_move.values())[:lines] if lines > 1 else (),
        )
        if self.search.known:
            return Finding.load(self.search.known).or_further(merged)._replace(nodes=merged.nodes)
        return merged
