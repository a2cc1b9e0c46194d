"""Plans a proof: each task covers what it has time for, and hands back the rest as new goals."""

import math
from typing import Any

from plyworks.jobs.planner import Batches, FinalFailure, Progress
from plyworks.kinds.book.helped_planner import HelpedPlanner
from plyworks.kinds.book.stored import Standing, StoredBook, Tally, position_name
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.books import values
from plyworks_workers.books.entry import GAME_OVER, Entry
from plyworks_workers.tasks.book_proof import Goal, Verdict

_LARGEST_BATCH = 200


class ProofPlanner(HelpedPlanner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        settings = ledger.settings
        self._limit: int = settings["positions"]
        self._proof_nodes: int = settings["build"]["proof_nodes"]
        self._common = {
            "type": "book_proof",
            "variant": settings["variant"],
            "proof_nodes": self._proof_nodes,
        }
        self._stored_book = StoredBook(ledger.redis, ledger.job_id, settings)
        self._tally = Tally(self._stored_book)
        self._unsaved: set[int] = set()

        plan = ledger.load_plan()
        fresh_batches = Batches(settings["seeds"], _LARGEST_BATCH).dump()
        self._batches = Batches(**plan.get("batches", fresh_batches))
        # A stack, since going deep first keeps it short however large the proof grows.
        self._goals = [Goal(*it) for it in plan.get("goals", ())]
        self._suspects = [Goal(*it) for it in plan.get("suspects", ())]

    def open_own_task(self, slots: int) -> str | None:
        if self._suspects:
            goals = [self._suspects.pop()]
        elif self._goals:
            count = min(math.ceil(len(self._goals) / slots), _LARGEST_BATCH)
            goals = [self._goals.pop() for _ in range(count)]
        else:
            goals = [Goal(*self._stored_book.seed(number)) for number in self._batches.deal(slots)]
        named = [it._asdict() for it in goals]
        return self.ledger.open_task(self._common | {"goals": named}) if goals else None

    def absorb_own(self, task: Task, result: dict[str, Any]) -> None:
        if result["out_of_reach"]:
            raise FinalFailure(
                f"no proof is within reach: the strategy leads to {result['out_of_reach']!r}, "
                f"which {self._proof_nodes:,} nodes do not prove. Allow more proof nodes"
            )
        goals, started = [Goal(**stored) for stored in task["goals"]], result["started"]
        self._goals += reversed(goals[started:])
        self._batches.note_pace(started, result["seconds"])
        for root, found, nodes in (Verdict(**it) for it in result["verdicts"]):
            self._tally.set_standing(root, Standing(found, nodes, []))
        self._add([goal.key for goal in goals[:started]], result)
        if self._tally.positions > self._limit:
            raise FinalFailure(
                f"the proof needs more than {self._limit:,} positions: raise the limit on positions"
            )

    def take_own_apart(self, task: Task) -> bool:
        if len(task["goals"]) > 1:
            self._suspects += [Goal(**stored) for stored in task["goals"]]
        return len(task["goals"]) > 1

    def describe_own(self, task: Task) -> str:
        return repr(Goal(**task["goals"][0]).position)

    def save(self) -> Progress:
        ledger, tally, batches = self.ledger, self._tally, self._batches
        tally.save(ledger)
        self._unsaved.clear()
        ledger.save_plan("batches", batches.dump())
        ledger.save_plan("goals", self._goals)
        ledger.save_plan("suspects", self._suspects)
        left = len(self._goals) + len(self._suspects) + batches.total - batches.dealt
        left += sum(len(task["goals"]) for task in self.own_tasks())
        if not left and not tally.positions:
            raise FinalFailure(self._why_there_is_no_proof())
        detail = f"{left:,} still to cover" if left else ""
        return Progress(tally.positions, tally.positions + left, not left, detail)

    def _add(self, starts: list[int], result: dict[str, Any]) -> None:
        """Another task may have got to a position first. Its move stands, and ours is dropped."""
        entries = {entry.key: entry for entry in map(Entry.load, result["entries"])}
        uncovered = {goal.key: goal for goal in (Goal(**it) for it in result["uncovered"])}
        seen = {GAME_OVER, *self._unsaved, *self._stored_book.positions(entries.keys() | uncovered)}
        while starts:
            key = starts.pop()
            if key in seen:
                continue
            seen.add(key)
            if key in entries:
                self.ledger.save_output(position_name(key), [entries[key].dump()])
                self._unsaved.add(key)
                self._tally.positions += 1
                self._tally.proved += 1
                starts += entries[key].children
            elif key in uncovered:
                self._goals.append(uncovered[key])

    def _why_there_is_no_proof(self) -> str:
        found = [standing.values for standing in self._tally.standings if standing]
        subject = "the position" if len(found) == 1 else f"any of the {len(found):,} roots"
        if all(values.is_proved(value) for row in found for value in row):
            if all(row == [values.DRAW] for row in found):
                return f"no seat has a winning strategy from {subject}: best play is a draw"
            return f"no seat has a winning strategy from {subject}: its rivals can always stop it"
        return (
            f"no proof is within reach: {self._proof_nodes:,} nodes do not show who wins "
            f"{subject}. Allow more proof nodes, or build a book of openings for estimates"
        )
