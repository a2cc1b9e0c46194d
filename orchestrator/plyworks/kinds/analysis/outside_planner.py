"""Plans an analysis by an outside engine: batches, and a deep search split by its root moves."""

from typing import Any

from plyworks.jobs.planner import Batches, Planner, Progress
from plyworks.kinds.analysis.review_summary import SummaryWriter
from plyworks.kinds.analysis.specification import AnalysisSpecification
from plyworks.kinds.analysis.split_searches import SplitSearch
from plyworks.kinds.analysis.stored import LARGEST_BATCH, Found, ListedSearches, save_found
from plyworks.players.analysts import AnalystCheck
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding
from plyworks_workers.tasks.searches import Answer, Search

_SHORTEST_TURN = 10.0  # Seconds.
_LINE_IN_DETAIL = 6
# An engine idles between tasks, and its process competes with the planner for the cores.
_TASK_STRETCH = 4


class OutsidePlanner(Planner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._spec = spec = AnalysisSpecification.restore(ledger.settings)
        self._game = open_game(Variant(*ledger.settings["variant"]))
        self.most_tasks = spec.workers
        self._lines = 1 if spec.all_moves else spec.lines or 1
        self._listed, self._check = ListedSearches(ledger), AnalystCheck(ledger)

        plan = ledger.load_plan()
        fresh_batches = Batches(ledger.settings["searches"], LARGEST_BATCH).dump()
        self._batches = Batches(**plan.get("batches", fresh_batches))
        self._done: int = plan.get("done", 0)
        self._summaries = SummaryWriter(ledger, self._done)
        self._longest_turn: float = plan.get("longest_turn", 0.0)  # Of a task that was recalled.
        # There are fewer of these than workers.
        self._splits = {
            it.search.number: it for it in map(SplitSearch.load, plan.get("splits", ()))
        }
        self._long_tasks: dict[str, float] = {}  # The seconds of each that has reported.
        self._detail = ""

    @property
    def awaits_reports(self) -> bool:
        return True

    def open_task(self, slots: int) -> str | None:
        if len(self.ledger.open_tasks) >= (self._spec.workers or float("inf")):
            return None
        slots, total = min(slots, self._spec.workers or slots), self._batches.total
        if numbers := self._batches.deal(slots):
            # A lone search gets its trial in any case, since more workers may be starting.
            may_split = slots >= 2 * total or (total == 1 and self._spec.workers != 1)
            budget = self._spec.task_nodes if may_split else None
            return self._open([self._search(number) for number in numbers], budget=budget)
        for split in self._splits.values():
            if not split.parts:
                split.divide(self._game, slots // total)
            if split.waiting:
                part = split.waiting.pop(0)
                among = {"among": split.parts[part]} if len(split.parts) > 1 else {}
                return self._open([split.share()._asdict()], budget=None, part=part, **among)
        return None

    def hear(self, task_id: str, task: Task, report: dict[str, Any]) -> None:
        if self._long_tasks.get(task_id) == report["seconds"]:
            return
        self._long_tasks[task_id] = report["seconds"]
        if not report["finding"] or not (finding := Finding.load(report["finding"])).pv:
            return
        if self._batches.total == 1 and not task.get("part"):
            self._detail = f"depth {finding.depth}, {' '.join(finding.pv[:_LINE_IN_DETAIL])}"
        if "part" not in task:
            save_found(self.ledger, [Found(report["search"], finding, final=False)])

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        self._check.admit(result)
        self._long_tasks.pop(task_id, None)
        answers = [Answer(*stored) for stored in result["answers"]]
        if "part" in task:
            self._absorb_part(answers[0])
            return
        self._batches.give_back([it["number"] for it in task["searches"][len(answers) :]])
        self._batches.note_pace(len(answers), result["seconds"] / _TASK_STRETCH)
        found = [Found(it.number, it.finding, final=True) for it in answers if not it.outran]
        save_found(self.ledger, found)
        self._done += len(found)
        for stored, answer in zip(task["searches"], answers, strict=False):
            if answer.outran:
                search, trial = Search(**stored), Finding.load(answer.finding)
                search = search._replace(seconds=search.seconds and search.seconds - answer.seconds)
                self._splits[search.number] = SplitSearch(search, trial)
                save_found(self.ledger, [Found(search.number, trial, final=False)])

    def long_task(self, at_any_cost: bool) -> str | None:
        """A recalled search starts again. So that it still ends, each turn is twice as long."""
        least = 0 if at_any_cost else max(2 * self._longest_turn, _SHORTEST_TURN)
        due = (it for it, seconds in self._long_tasks.items() if seconds >= least)
        return next((it for it in due if it in self.ledger.open_tasks), None)

    def recall(self, task_id: str) -> None:
        task = self.ledger.open_tasks[task_id]
        numbers = [it["number"] for it in task["searches"]]
        if "part" in task:
            self._splits[numbers[0]].waiting.append(task["part"])
        else:
            self._batches.give_back(numbers)
        self._longest_turn = max(self._longest_turn, self._long_tasks.pop(task_id))
        super().recall(task_id)

    def take_apart(self, task: Task) -> bool:
        return self._batches.take_apart([it["number"] for it in task["searches"]])

    def describe(self, task: Task) -> str:
        return repr(task["searches"][0]["position"])

    def save(self) -> Progress:
        self.ledger.save_plan("batches", self._batches.dump())
        self.ledger.save_plan("done", self._done)
        self._summaries.save(self._done)
        self.ledger.save_plan("longest_turn", self._longest_turn)
        self.ledger.save_plan("splits", list(map(vars, self._splits.values())))
        is_done = self._done == self._batches.total
        return Progress(self._done, self._batches.total, is_done, "" if is_done else self._detail)

    def _absorb_part(self, answer: Answer) -> None:
        split = self._splits[answer.number]
        split.findings.append(Finding.load(answer.finding))
        if split.is_whole:
            save_found(self.ledger, [Found(answer.number, split.merged(self._lines), final=True)])
            del self._splits[answer.number]
            self._done += 1

    def _search(self, number: int) -> dict[str, Any]:
        """The engine keeps no table, so an extended search also gets its earlier nodes again."""
        fields = self._listed.fields(number)
        if fields.get("known") and fields["nodes"]:
            fields["nodes"] += Finding.load(fields["known"]).nodes
        return fields

    def _open(self, searches: list[dict[str, Any]], **more: object) -> str:
        task = {
            "type": "outside_searches",
            "variant": self._game.variant,
            "lines": self._lines,
            "slice": self._batches.seconds * _TASK_STRETCH * 4 / 3,
            "searches": searches,
        }
        return self.ledger.open_task(task | more)
