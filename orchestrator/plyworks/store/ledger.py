"""A job as its planner sees it. Changes gather here, and are stored together by `flush`."""

import secrets
from fnmatch import fnmatchcase
from typing import Any

from plyworks.store.jobs import JobRecord, JobStore
from plyworks.store.scripts import Fence, for_lua
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys

Task = dict[str, Any]

_OF_GUESTS = "guests:"  # Starts the entries of the plan that are not the planner's own.


class Ledger:
    def __init__(self, store: JobStore, job: JobRecord) -> None:
        self.job_id = job.id
        self.settings = job.settings
        self.redis = store.redis
        self.revision: str | None = None  # The job does not end if it has a newer one than this.
        self._store = store
        self._task_count = job.tasks
        # After lost writes a number is dealt again, while a worker may still run its first task.
        self._mark = secrets.token_hex(4)
        self._saved: dict[str, dict[str, Any]] = {
            "input": {},
            "plan": {},
            "output": {},
            "tasks": {},
            "queue": {},
        }
        self._closed: list[str] = []
        self._consumed: list[str] = []
        self._is_cleared = False  # Whether the stored plan and output are to go.
        self.relied_on: dict[str, int] = {}  # Nor does it end if one of these guests is disowned.
        self.open_tasks: dict[str, Task] = self._load("tasks")
        self.at_guests = {name: it for name, it in self.open_tasks.items() if "guest" in it}
        self.at_hosts = {name: it for name, it in self.open_tasks.items() if "guest" not in it}

    def load_plan(self) -> dict[str, Any]:
        """All that the planner has saved, for it to rebuild itself from."""
        return {name: it for name, it in self._plan().items() if not name.startswith(_OF_GUESTS)}

    def load_guest_state(self) -> dict[str, Any]:
        entries = self._plan().items()
        return {
            name.removeprefix(_OF_GUESTS): it for name, it in entries if name.startswith(_OF_GUESTS)
        }

    def save_guest_state(self, name: str, value: object) -> None:
        self.save_plan(_OF_GUESTS + name, value)

    def start_again(self) -> None:
        """Drops the job's tasks, its plan and its output. Its planner must then be built again."""
        self.close_all_tasks()
        self._saved |= {"plan": {}, "output": {}}
        self._is_cleared = True

    def load_queue(self) -> dict[str, Any]:
        """What clients have given the job to do since it was submitted."""
        return {
            it: item for it, item in self._load("queue").items() if it not in self._saved["queue"]
        }

    def dequeue(self, name: str) -> None:
        self._saved["queue"][name] = None

    def read_input(self, name: str) -> Any:
        if name in self._saved["input"]:
            return self._saved["input"][name]
        return self._store.read_part(self.job_id, "input", name)

    def read_output(self, name: str) -> Any:
        if name in self._saved["output"]:
            return self._saved["output"][name]
        return None if self._is_cleared else self._store.read_part(self.job_id, "output", name)

    def outputs_like(self, pattern: str) -> dict[str, Any]:
        stored = {} if self._is_cleared else self._store.parts_like(self.job_id, "output", pattern)
        found = {name: records.unpack(record) for name, record in stored.items()}
        found |= {it: new for it, new in self._saved["output"].items() if fnmatchcase(it, pattern)}
        return {name: it for name, it in found.items() if it is not None}

    def output_names(self) -> set[str]:
        stored = [] if self._is_cleared else self.redis.hkeys(keys.job(self.job_id, "output"))
        new = self._saved["output"]
        names = {it.decode() for it in stored} | new.keys()
        return names - {name for name, it in new.items() if it is None}

    def save_input(self, name: str, value: object) -> None:
        """Workers may go on with an older value that they have read."""
        self._saved["input"][name] = value

    def save_plan(self, name: str, value: object) -> None:
        """None removes the entry. A value is packed at the flush, as it is by then."""
        self._saved["plan"][name] = value

    def save_output(self, name: str, value: object) -> None:
        self._saved["output"][name] = value

    @property
    def next_task_id(self) -> str:
        return f"{self._task_count}-{self._mark}"

    def open_task(self, task: Any) -> str:
        if "weights" in self.settings:  # A job's weights are for all of its searches.
            task = {**task, "weights": self.settings["weights"]}
        task_id = self.next_task_id
        self._task_count += 1
        self.open_tasks[task_id] = self._saved["tasks"][task_id] = task
        (self.at_guests if "guest" in task else self.at_hosts)[task_id] = task
        return task_id

    def close_task(self, task_id: str) -> None:
        """Any result of it is dropped, and any worker of it is told to stop."""
        task = self.open_tasks.pop(task_id)
        del (self.at_guests if "guest" in task else self.at_hosts)[task_id]
        self._closed.append(task_id)

    def close_all_tasks(self) -> None:
        for task_id in list(self.open_tasks):
            self.close_task(task_id)

    def consume_result(self, task_id: str) -> None:
        """Closes a task whose result the planner takes in."""
        self.close_task(task_id)
        self._consumed.append(task_id)

    def committed_results(self) -> list[tuple[str, dict[str, Any]]]:
        """The results of open tasks, in the order of their commits, each with that `time`."""
        return self._timed("results")

    def reports(self) -> list[tuple[str, dict[str, Any]]]:
        """The same for the latest reports of running tasks."""
        return self._timed("reports")

    def flush(
        self,
        fence: Fence,
        fields: dict[str, object],
        seconds_left: float | None = None,
        ending: tuple[str, str] | None = None,
        wakes: bool = False,
    ) -> bool:
        """Returns False if the job had ended. After an error, this ledger must be dropped."""
        step = {
            "fields": {
                name: str(it) for name, it in (fields | {"tasks": self._task_count}).items()
            },
            "milliseconds_left": None if seconds_left is None else round(seconds_left * 1000),
            "writes": {
                part: {name: it is not None and records.pack(it) for name, it in changes.items()}
                for part, changes in self._saved.items()
            },
            "closed": self._closed,
            "consumed": self._consumed,
            "ending": ending,
            "wakes": wakes,
            "revision": self.revision,
            "clears": self._is_cleared,
            "relied_on": self.relied_on,
        }
        verdict = fence.run("advance", self.job_id, for_lua(step))
        self.discard_changes()
        return bool(verdict != b"ended")

    def discard_changes(self) -> None:
        self._saved = {part: {} for part in self._saved}
        self._closed, self._consumed, self._is_cleared = [], [], False

    def _plan(self) -> dict[str, Any]:
        entries = ({} if self._is_cleared else self._load("plan")) | self._saved["plan"]
        return {name: it for name, it in entries.items() if it is not None}

    def _timed(self, part: str) -> list[tuple[str, dict[str, Any]]]:
        found = []
        for task_id, stored in self.redis.hgetall(keys.job(self.job_id, part)).items():
            milliseconds, _, record = stored.partition(b" ")
            found.append(
                (task_id.decode(), records.unpack(record) | {"time": int(milliseconds) / 1000})
            )
        return sorted(found, key=lambda pair: pair[1]["time"])

    def _load(self, part: str) -> dict[str, Any]:
        stored = self.redis.hgetall(keys.job(self.job_id, part))
        return {name.decode(): records.unpack(record) for name, record in stored.items()}
