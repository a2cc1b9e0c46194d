"""A base for planners that add idle workers to the team of a task with a long proof."""

from abc import abstractmethod
from typing import Any

from plyworks.jobs.planner import Planner
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.protocol.teams import Question, Team, member_task


class HelpedPlanner(Planner):
    """The task finds the answer in the transposition table, so a helper's result is ignored.

    Nothing here is saved: a call stands in its task's report for as long as it holds.
    """

    @property
    def awaits_reports(self) -> bool:
        return True

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger)
        self._calls: dict[str, tuple[int, dict[str, Any] | None]] = {}  # By the caller's task ID.

    def open_task(self, slots: int) -> str | None:
        if task_id := self.open_own_task(slots):
            return task_id
        callers = [caller for caller, (_, question) in self._calls.items() if question]
        if not callers:
            return None
        caller = min(callers, key=lambda it: len(self._helpers(it)))
        call, question = self._calls[caller]
        team = Team(f"{self.ledger.job_id}:{caller}", max(slots // len(callers), 1))
        task = member_task(team, Question(**question or {}), keeps_table=False)
        own = {"variant": self.ledger.settings["variant"], "helps": caller, "call": call}
        return self.ledger.open_task(task | own)

    def hear(self, task_id: str, task: Task, report: dict[str, Any]) -> None:
        if "helps" in task:
            return
        call, question = report["call"], report["question"]
        if call != self._calls.get(task_id, (0,))[0] or not question:
            self._calls[task_id] = call, question
            for helper in self._helpers(task_id):
                if not question or self.ledger.open_tasks[helper]["call"] != call:
                    self.ledger.close_task(helper)

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        if "helps" in task:
            self._withdraw(task)
        else:
            self.absorb_own(task, result)
            self._dismiss_the_idle()

    def long_task(self, at_any_cost: bool) -> str | None:
        return next((it for it, task in self.ledger.open_tasks.items() if "helps" in task), None)

    def take_apart(self, task: Task) -> bool:
        if "helps" in task:
            self._withdraw(task)
            return True
        return self.take_own_apart(task)

    def describe(self, task: Task) -> str:
        return repr(task["question"]["position"]) if "helps" in task else self.describe_own(task)

    def own_tasks(self) -> list[Task]:
        return [task for task in self.ledger.open_tasks.values() if "helps" not in task]

    @abstractmethod
    def open_own_task(self, slots: int) -> str | None:
        """As `open_task`."""

    @abstractmethod
    def absorb_own(self, task: Task, result: dict[str, Any]) -> None:
        """As `absorb`."""

    @abstractmethod
    def take_own_apart(self, task: Task) -> bool:
        """As `take_apart`."""

    @abstractmethod
    def describe_own(self, task: Task) -> str:
        """As `describe`."""

    def _helpers(self, caller: str) -> list[str]:
        return [it for it, task in self.ledger.open_tasks.items() if task.get("helps") == caller]

    def _withdraw(self, helper: Task) -> None:
        """Its call needs no more helpers."""
        if self._calls.get(helper["helps"], (0,))[0] == helper["call"]:
            self._calls[helper["helps"]] = helper["call"], None

    def _dismiss_the_idle(self) -> None:
        tasks = self.ledger.open_tasks
        self._calls = {caller: call for caller, call in self._calls.items() if caller in tasks}
        for task_id, task in list(tasks.items()):
            if "helps" in task and task["helps"] not in tasks:
                self.ledger.close_task(task_id)
