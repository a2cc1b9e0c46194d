"""Plans an analysis: searches go out whole in batches, and one that outruns that gets a team."""

from typing import Any

from plyworks.jobs.planner import GUEST_SECONDS, Batches, JobFailure, Planner, Progress, items_of
from plyworks.kinds.analysis.proof_plan import ProofPlan
from plyworks.kinds.analysis.review_summary import SummaryWriter
from plyworks.kinds.analysis.shared_searches import SearchIndex, SharedSearch
from plyworks.kinds.analysis.specification import AnalysisSpecification
from plyworks.kinds.analysis.stored import (
    BY_GUEST,
    LARGEST_BATCH,
    Found,
    ListedSearches,
    save_found,
)
from plyworks.results import Proof
from plyworks.store.jobs import JobStore
from plyworks.store.ledger import Ledger, Task
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding
from plyworks_engine.values.proof_trees import Survey
from plyworks_workers.protocol import records
from plyworks_workers.protocol.proofs import ProofMemory, Subject
from plyworks_workers.protocol.teams import Team, member_task, orders_channel
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks.searches import Answer, Search

# What a job's short searches save of their tables, together and at least, in case it is extended.
_KEPT_ENTRIES, _LEAST_KEPT_ENTRIES = 1 << 20, 1 << 10


class AnalysisPlanner(Planner):
    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        settings = ledger.settings
        self._spec = spec = AnalysisSpecification.restore(settings)
        self._game = open_game(Variant(*settings["variant"]))
        self.most_tasks = spec.workers
        self._lines = 1 if spec.all_moves else spec.lines or 1
        self._parent: str | None = settings.get("extends")
        self._resumed = set(settings.get("resumed", ()))
        self._listed = ListedSearches(ledger)

        plan = ledger.load_plan()
        self._has_a_plan = bool(plan)
        fresh_batches = Batches(settings["searches"], LARGEST_BATCH).dump()
        self._batches = Batches(**plan.pop("batches", fresh_batches))
        self._done: int = plan.pop("done", 0)
        self._summaries = SummaryWriter(ledger, self._done)
        self._shared = SearchIndex()
        for stored in plan.values():
            self._shared.file(SharedSearch.load(stored))
        self._changed: set[int] = set()
        self._proofs: dict[int, ProofPlan] = {}  # By search, each read when it is first needed.
        self._store = RedisTaskStore(ledger.redis)
        # A search by time goes on from a host's tables, and an extension's from what is known.
        self.takes_guests = spec.mode == "score" and not (spec.time or spec.workers or self._parent)

    @property
    def awaits_reports(self) -> bool:
        return bool(self._shared)

    def open_task(self, slots: int) -> str | None:
        slots = min(slots, self._spec.workers or slots)
        if len(self.ledger.open_tasks) >= (self._spec.workers or float("inf")):
            return None
        # A search gets more than one worker only when they have nothing of their own to do.
        neediest = self._shared.smallest()
        if neediest and not neediest.members:
            return self._open_member(neediest, slots)
        if numbers := self._batches.deal(slots):
            return self.ledger.open_task(self._batch(numbers, slots))
        if neediest and self._is_compiled(neediest):
            return self._open_member(neediest, slots)
        return None

    def guest_task(self, most: int, workers: int) -> Task | None:
        numbers = self._batches.deal_up_to(min(most, LARGEST_BATCH), workers)
        task = self._batch(numbers, workers)
        searches = [Search(**it) for it in task["searches"]]
        if any(it.mode("score") != "score" or it.seconds is not None for it in searches):
            self._batches.returned[:0] = numbers
            self.takes_guests = False
        own = {"is_awaited": False, "kept_entries": 0, "slice": 1.5 * GUEST_SECONDS}
        return task | own if numbers and self.takes_guests else None

    def give_back(self, task: Task) -> None:
        self._batches.give_back(items_of(task))

    def disown(self, guests: set[str]) -> int:
        """No search depends on another, so only the guests' own are run again."""
        ledger = self.ledger
        if not self._has_a_plan:  # The job had ended.
            self._batches.dealt = self._batches.total
            self._done = JobStore(ledger.redis).read(ledger.job_id).done
        for guest in guests:
            for name, numbers in ledger.outputs_like(f"{BY_GUEST}{guest}:*").items():
                ledger.save_output(name, None)
                ledger.save_output(str(numbers[0]), None)
                self._batches.give_back(numbers)
                self._done -= len(numbers)
        for name in ledger.outputs_like("review:*"):
            ledger.save_output(name, None)
        self._save_plan()
        return self._batches.dealt

    def stop_at(self, items: int) -> None:
        self._batches.stop = items

    def hear(self, task_id: str, task: Task, report: dict[str, Any]) -> None:
        shared = self._shared[task["search"]]
        if not shared.hear(task_id, report):
            return
        if "proof" in report:
            survey, can_save = report["proof"]
            plan, team = self._proof_plan(shared), task["team"]["name"]
            plan.keep_only(shared.members)
            # An order is only advice and known results, so it need not wait until they are stored.
            orders = plan.hear(task_id, Survey.load(survey), can_save, shared.seconds)
            for host, order in orders.items():
                self._store.publish(orders_channel(team, host), records.pack(order))
        self._update(shared)

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        if task["type"] == "member":
            if "refusal" in result:
                raise JobFailure(result["refusal"])
            shared = self._shared[task["search"]]
            shared.hear(task_id, result)
            del shared.members[task_id]
            shared.has_ended = True
            self._update(shared)
            return

        # Most findings are only stored again, so they are left as they came.
        answers = [Answer(**stored) for stored in result["answers"]]
        left = task["searches"][len(answers) :]
        self._batches.give_back([Search(**stored).number for stored in left])
        found = [Found(it.number, it.finding, final=True) for it in answers if not it.outran]
        save_found(self.ledger, found, result.get("guest"))
        self._done += len(found)
        if "guest" in result:  # No team starts from a guest's word, so a host tries these first.
            self._batches.suspects += [it.number for it in answers if it.outran]
            return
        self._batches.note_pace(len(answers), result["seconds"])
        for stored, answer in zip(task["searches"], answers, strict=False):
            if answer.outran:
                search, finding = Search(**stored), Finding.load(answer.finding)
                if search.history:
                    search = search.without_idle_history(self._game.parse_position(search.position))
                if search.nodes and search.known and not search.resumes:
                    # It starts again, so it also gets the nodes that the extended job spent.
                    search = search._replace(nodes=search.nodes + Finding.load(search.known).nodes)
                self._update(
                    SharedSearch(search, finding, finding.nodes, answer.seconds, result["time"])
                )

    def long_task(self, at_any_cost: bool) -> str | None:
        for shared in self._shared.staffed():
            if at_any_cost or self._is_compiled(shared):
                return next(reversed(shared.members))
            if task_id := shared.due_to_restart():
                return task_id
        return None

    def recall(self, task_id: str) -> None:
        shared = self._shared[self.ledger.open_tasks[task_id]["search"]]
        shared.recall(task_id)
        self._note_change(shared)
        super().recall(task_id)

    def take_apart(self, task: Task) -> bool:
        if task["type"] == "member":
            shared = self._shared[task["search"]]
            is_replaced = shared.can_lose(task["id"])
            self._note_change(shared)
            return is_replaced
        searches = [Search(**stored) for stored in task["searches"]]
        return self._batches.take_apart([search.number for search in searches])

    def describe(self, task: Task) -> str:
        if task["type"] == "member":
            return repr(task["question"]["position"])
        return repr(Search(**task["searches"][0]).position)

    def save(self) -> Progress:
        self._save_plan()
        self._summaries.save(self._done)
        shared, total = self._shared.smallest(), self._batches.total
        detail, left = "", None
        if shared and total - self._done == 1:
            proof = self._proof(shared)
            detail = shared.detail(self._spec.mode, proof)
            left = proof["seconds_left"] if proof else None
        return Progress(self._done, total, self._done == total, detail, self._shared.partial, left)

    def _save_plan(self) -> None:
        self._has_a_plan = True
        self.ledger.save_plan("batches", self._batches.dump())
        self.ledger.save_plan("done", self._done)
        for number in self._changed:
            shared = self._shared.get(number)
            self.ledger.save_plan(f"split:{number}", shared.dump() if shared else None)
            if shared:
                self._save_output(shared)
        self._changed.clear()

    def _proof_plan(self, shared: SharedSearch) -> ProofPlan:
        number = shared.search.number
        if number not in self._proofs:
            name = f"proof:{number}"
            stored = self.ledger.read_output(name) or self.ledger.read_input(name)
            self._proofs[number] = ProofPlan(stored, shared.seconds)
        return self._proofs[number]

    def _proof(self, shared: SharedSearch) -> Proof | None:
        plan = self._proofs.get(shared.search.number)
        return plan.progress(shared.seconds) if plan and not shared.finding.finished else None

    def _save_output(self, shared: SharedSearch) -> None:
        number = shared.search.number
        if shared.finding.finished:
            self.ledger.save_output(f"proof:{number}", None)
        elif self._is_proof(shared):
            speed, is_urgent = shared.pace.nodes_per_second, shared.is_final or not shared.members
            if trees := self._proof_plan(shared).changes(shared.seconds, speed, is_urgent):
                self.ledger.save_output(f"proof:{number}", trees)
        self.ledger.save_output(str(number), [shared.found(self._proof(shared))])

    def _is_proof(self, shared: SharedSearch) -> bool:
        return shared.search.mode(self._spec.mode) != "score" and self._is_compiled(shared)

    def _is_compiled(self, shared: SharedSearch) -> bool:
        """A search with a history runs in Python, since a kernel knows of no repetitions."""
        search = shared.search
        return self._game.has_kernel_for(search.mode(self._spec.mode)) and not search.history

    def _batch(self, numbers: list[int], slots: int) -> Task:
        spec, kept_entries = self._spec, _KEPT_ENTRIES // self._batches.total
        return {
            "type": "searches",
            "variant": self._game.variant,
            "job": self.ledger.job_id,
            "fresh_job": self.ledger.job_id if spec.fresh else None,
            "mode": spec.mode,
            "lines": self._lines,
            "budget": spec.task_nodes,
            "is_awaited": slots > self._batches.total - self._done,
            "kept_entries": kept_entries if kept_entries >= _LEAST_KEPT_ENTRIES else 0,
            "slice": self._batches.seconds * 4 / 3,
            "searches": [self._listed.fields(number) for number in numbers],
        }

    def _open_member(self, shared: SharedSearch, slots: int) -> str:
        number, task_id = shared.search.number, self.ledger.next_task_id
        team = Team(
            f"{self.ledger.job_id}:{number}",
            size=max(slots // (self._batches.total - self._done), 1),
            nodes=shared.nodes,
            table_mb=self._spec.table_mb,
            heir_to=f"{self._parent}:{number}" if number in self._resumed else None,
            has_planner=self._is_proof(shared),
        )
        task = member_task(team, shared.question(self._spec.mode, self._lines), keeps_table=True)
        shared.members[task_id] = [0, 0, 0]
        self._note_change(shared)
        own = {"variant": self._game.variant, "search": number, "id": task_id}
        return self.ledger.open_task(task | own)

    def _note_change(self, shared: SharedSearch) -> None:
        self._shared.file(shared)
        self._changed.add(shared.search.number)

    def _update(self, shared: SharedSearch) -> None:
        search, mode = shared.search, self._spec.mode
        self._note_change(shared)
        if not shared.is_final:
            return
        self._save_output(shared)
        self._proofs.pop(search.number, None)
        for task_id in shared.members:
            self.ledger.close_task(task_id)
        self._shared.remove(search.number)
        self._done += 1
        if mode != "score" and shared.finding.finished and search.is_remembered:
            memory = ProofMemory(self._store)
            subject = Subject(self._game.parse_position(search.position), search.seat)
            memory.remember(subject, mode, shared.finding)
            memory.save()
