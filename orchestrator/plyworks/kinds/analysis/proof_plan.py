"""The planner's side of one search's job-level proofs: their trees, and the hosts that serve them.

Its clock is the search's own count of seconds, which stands still while no member runs.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from plyworks.kinds.analysis.proof_tree import MOST_BRANCHES, ProofTree
from plyworks.results import Proof
from plyworks_engine.values.proof_trees import Order, Survey

_FORMAT = 1
_MOST_TREES = 16  # A search has one for each of its goals, and finished ones are tiny.
_SILENCE_SECONDS = 30.0  # After so long, a host has turned to a search of another kind.
_BRANCHES_SAVED_A_SECOND = 10_000

_NOTES = {
    "store": "Redis is half full, or too small, so the tables are no longer saved. "
    "Finished subtrees still are.",
    "tree": f"The tree in Redis is at its limit of {MOST_BRANCHES:,} moves. It keeps what it has, "
    "and a restart loses more of the work below it.",
    "table": "The table is full, so some work is repeated. More memory would speed the proof up.",
}


class _Host(NamedTuple):
    task_id: str  # Of its relay.
    survey: Survey  # The latest.
    heard: float
    shortage: str | None  # A key of _NOTES.


class ProofPlan:
    def __init__(self, stored: dict[str, Any] | None, now: float) -> None:
        trees = map(ProofTree.load, stored["trees"] if stored else ())
        self._trees = {it.goal.name: it for it in trees}  # The latest to be surveyed is last.
        self._hosts: dict[int, _Host] = {}
        self._heard = self._next_save = now
        self._has_changed = bool(stored)
        self._progress: Proof | None = None

    def hear(
        self, task_id: str, survey: Survey, can_save_tables: bool, now: float
    ) -> dict[int, Order]:
        """Returns new orders, by host."""
        name, known = survey.goal.name, self._hosts.get(survey.host)
        if known and known.survey == survey:  # Every report repeats the latest survey.
            return {}
        for number, host in list(self._hosts.items()):
            is_replaced = host.task_id == task_id and number != survey.host
            has_moved_on = number == survey.host and host.survey.goal.name != name
            if is_replaced or has_moved_on or now - host.heard > _SILENCE_SECONDS:
                self._release(number)
        shortage = "store" if not can_save_tables else "table" if survey.is_table_full else None
        self._hosts[survey.host] = _Host(task_id, survey, now, shortage)
        self._heard, self._has_changed = now, True

        tree = self._trees.pop(name) if name in self._trees else ProofTree(survey.goal)
        self._trees[name] = tree
        if len(self._trees) > _MOST_TREES:
            del self._trees[next(iter(self._trees))]
        return tree.hear(survey, max(survey.nodes - known.survey.nodes, 0) if known else 0)

    def keep_only(self, task_ids: Collection[str]) -> None:
        """Frees the leaves of hosts whose relays have gone."""
        for number in [n for n, host in self._hosts.items() if host.task_id not in task_ids]:
            self._release(number)

    def changes(self, now: float, speed: float, is_urgent: bool) -> dict[str, Any] | None:
        """All that there is to store, if that is due. A larger tree is stored less often."""
        if not self._has_changed or (now < self._next_save and not is_urgent):
            return None
        trees = list(self._trees.values())
        self._has_changed = False
        self._next_save = now + sum(it.size for it in trees) / _BRANCHES_SAVED_A_SECOND
        latest = trees[-1]
        shortages = {it.shortage for it in self._hosts.values()} | {latest.is_full and "tree"}
        note = next((text for name, text in _NOTES.items() if name in shortages), None)
        self._progress = None if latest.is_decided else latest.progress(speed, note)
        return {"format": _FORMAT, "trees": [it.dump() for it in trees]}

    def progress(self, now: float) -> Proof | None:
        """As it was last stored."""
        return self._progress if now - self._heard <= _SILENCE_SECONDS else None

    def _release(self, number: int) -> None:
        if tree := self._trees.get(self._hosts.pop(number).survey.goal.name):
            tree.release(number)
