"""Plans an analysis: searches go out whole in batches, and one that outruns its budget is split."""

from typing import Any

from plyworks.analysis.layout import CHUNK, Found
from plyworks.analysis.split import Split, SplitSettings
from plyworks.jobs.batching import Batches
from plyworks.jobs.planner import Planner, Progress
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.analysis.searches import Answer, Search
from plyworks_workers.queue.proofs import ProofMemory, Subject

_LARGEST_BATCH = 2_000
_CROWD = (
    4  # With so many workers for each search, splitting early is worth more than repeatability.
)


def create(ledger: Ledger) -> Planner:
    return AnalysisPlanner(ledger)


class AnalysisPlanner(Planner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        settings = ledger.settings
        variant = Variant(*settings["variant"])
        self._settings = SplitSettings(open_game(variant), settings["mode"], settings["task_nodes"])
        self._common = {
            "variant": variant,
            "fresh_job": ledger.job_id if settings["fresh"] else None,
        }
        self._chunk: tuple[int, list[Any]] = (-1, [])

        plan = ledger.load_plan()
        fresh_batches = Batches(settings["searches"], _LARGEST_BATCH).dump()
        self._batches = Batches(**plan.pop("batches", fresh_batches))
        self._done: int = plan.pop("done", 0)
        splits = (Split.load(self._settings, stored) for stored in plan.values())
        self._splits = {split.search.number: split for split in splits}
        self._changed_splits: set[int] = set()

    def open_task(self, slots: int) -> str | None:
        # A search is spread over several workers only when they have nothing of their own to do.
        # Until then its next task goes to the worker that just came free, which has its table.
        splits = sorted(self._splits.values(), key=lambda split: len(split.task_ids()))
        batches = self._batches
        unstarted = batches.total - self._done - len(splits)
        width = max(1, (slots - unstarted) // max(len(splits), 1))
        for split in splits:
            if not split.task_ids() and (task_id := self._open_split_task(split, width)):
                return task_id
        if numbers := batches.deal(slots):
            searches = [self._search(number) for number in numbers]
            task = self._settings.whole_task(searches, batches.seconds * 4 / 3)
            if (spare := slots // batches.total) >= _CROWD and searches[0].nodes is None:
                task["budget"] = self._settings.task_budget(spare)
            return self.ledger.open_task(self._common | task)
        for split in splits:
            if task_id := self._open_split_task(split, max(width, 2)):
                return task_id
        return None

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        if "split" in task:
            split = self._splits[task["split"]]
            before = split.task_ids()
            split.absorb(task_id, result)
            still_wanted = set() if split.is_final else split.task_ids()
            for pointless in before - still_wanted - {task_id}:
                self.ledger.close_task(pointless)
            self._update(split)
            return

        searches = [Search(*stored) for stored in task["searches"]]
        answers = [Answer.load(stored) for stored in result["answers"]]
        self._batches.give_back([search.number for search in searches[len(answers) :]])
        self._batches.note_pace(len(answers), result["seconds"])
        found = [Found(it.number, it.finding, final=True) for it in answers if not it.outran]
        if found:
            self.ledger.save_output(str(found[0].search), found)
            self._done += len(found)
        for search, answer in zip(searches, answers, strict=False):
            if answer.outran:
                self._update(Split.begin(self._settings, search, answer, result["time"]))

    def take_apart(self, task: Task) -> bool:
        searches = [] if "split" in task else task["searches"]
        return self._batches.take_apart([Search(*stored).number for stored in searches])

    def describe(self, task: Task) -> str:
        return repr(task.get("position") or Search(*task["searches"][0]).position)

    def save(self) -> Progress:
        self.ledger.save_plan("batches", self._batches.dump())
        self.ledger.save_plan("done", self._done)
        for number in self._changed_splits:
            split = self._splits.get(number)
            self.ledger.save_plan(f"split:{number}", split.dump() if split else None)
        self._changed_splits.clear()

        splits, total = self._splits.values(), self._batches.total
        detail = next(iter(splits)).detail() if splits and total - self._done == 1 else ""
        partial = sum(split.share_of_limit_used() for split in splits)
        return Progress(self._done, total, self._done == total, detail, partial)

    def _open_split_task(self, split: Split, width: int) -> str | None:
        task = split.open_task(self.ledger.next_task_id, width)
        if task is None:
            return None
        self._changed_splits.add(split.search.number)
        return self.ledger.open_task(self._common | task | {"split": split.search.number})

    def _update(self, split: Split) -> None:
        number, finding = split.search.number, split.finding
        self._splits[number] = split
        self._changed_splits.add(number)
        self.ledger.save_output(str(number), [Found(number, finding, split.is_final)])
        if not split.is_final:
            return
        del self._splits[number]
        self._done += 1
        if self._settings.mode != "score" and finding.finished:
            position = self._settings.game.parse_position(split.search.position)
            memory = ProofMemory(self.ledger.redis)
            memory.remember(Subject(position, split.search.seat), self._settings.mode, finding)
            memory.save()

    def _search(self, number: int) -> Search:
        index, offset = divmod(number, CHUNK)
        if index != self._chunk[0]:
            self._chunk = index, self.ledger.read_input(f"searches:{index}")
        return Search(*self._chunk[1][offset])
