"""Holds a guest's result back from its planner until it has been checked.

A host first examines the result (`tasks.check`). What is doubtful in it, and all of a sample of
results, is then run again. All state is in the ledger, and changes in the same step as the tasks.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random, SystemRandom
from typing import Any, NamedTuple

from plyworks.jobs.planner import items_of, with_items
from plyworks.store.ledger import Ledger, Task
from plyworks_workers.protocol import records

# A guest that falsifies one result in ten then lasts 200 tasks in 3.5% of cases.
REPEATED_SHARE = 1 / 6
# Of the repeats in which a guest agrees with another, a host runs this share too. Two that vouch
# for each other's lies are then caught after 48 of them on average.
AUDITED_SHARE = 1 / 8

_HELD = "held:"
_MOST_HELD_BYTES = 64 * 2**20
_A_HOST = ""  # In place of a guest's name.


@dataclass
class Held:
    """A guest's result. A place is that of a game or a search in its task."""

    task: Task
    seconds: float
    result: Any  # Packed as it came, and once it is examined, as the planner will get it.
    digests: list[bytes | None] | None = None  # By place, once it is examined.
    is_portable: bool = True
    sampled: list[int] = field(default_factory=list)  # The places that anybody else may repeat.
    doubtful: list[int] = field(default_factory=list)  # And those that only a host may.
    faults: dict[str, str] = field(default_factory=dict)  # By place, what the referee has found.
    # By place: who has got another digest than the guest, and that digest.
    dissents: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    vouchers: dict[str, str] = field(default_factory=dict)  # By place, the guest that agreed.
    out: int = 0  # Open tasks that check it.

    @property
    def guest(self) -> str:
        return str(self.task["guest"])


class Passed(NamedTuple):
    task_id: str
    task: Task
    result: dict[str, Any]


class Convicted(NamedTuple):
    guest: str
    cause: str


class Dropped(NamedTuple):
    """The task's items must be dealt again."""

    task: Task
    cause: str  # If there is one, its guest gets no more of this job.
    is_jobs_fault: bool = False  # Then no guest does.


Verdict = Passed | Convicted | Dropped


class GuestChecks:
    random: Random = SystemRandom()  # It draws the sample, once a result is in.

    def __init__(self, ledger: Ledger, state: dict[str, Any]) -> None:
        self._ledger = ledger
        self._held = {
            name.removeprefix(_HELD): Held(**it)
            for name, it in state.items()
            if name.startswith(_HELD)
        }
        # The IDs of the results that wait for each kind of check, the oldest first.
        self._unexamined: dict[str, int] = {}  # With their sizes.
        self._doubtful: dict[str, None] = {}
        self._sampled: dict[str, None] = {}
        for task_id in self._held:
            self._file(task_id)

    def __len__(self) -> int:
        return len(self._held)

    def is_full(self, workers: int) -> bool:
        return len(self) > 2 * workers + 8 or sum(self._unexamined.values()) > _MOST_HELD_BYTES

    def hold(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        sent = {key: it for key, it in result.items() if key != "time"}
        self._held[task_id] = Held(task, result["seconds"], records.pack(sent))
        self._save(task_id)

    def open_for_a_host(self, most: int) -> str | None:
        """`most` items keep a host no longer than the job's own tasks do."""
        if task_id := next(iter(self._unexamined), None):
            held = self._held[task_id]
            task = {"type": "check", "variant": held.task["variant"], "task": held.task}
            return self._open(task_id, task | {"result": held.result})
        if task_id := next(iter(self._doubtful), None):
            return self._open_repeat(task_id, self._held[task_id].doubtful, most, _A_HOST)
        if task_id := next(iter(self._sampled), None):
            return self._open_repeat(task_id, self._held[task_id].sampled, most, _A_HOST)
        return None

    def open_for_a_guest(self, guest: str, most: int) -> str | None:
        task_id = next((it for it in self._sampled if self._held[it].guest != guest), None)
        return task_id and self._open_repeat(task_id, self._held[task_id].sampled, most, guest)

    def absorb(self, task: Task, result: dict[str, Any]) -> list[Verdict]:
        """Takes in the result of a task that it has opened."""
        task_id = task["checks"]
        held = self._held[task_id]
        held.out -= 1
        if task["type"] == "check":
            verdicts = list(self._hear_examination(task_id, result))
        elif "failure" in result:  # If a host cannot play at all, the job's own tasks will say so.
            verdicts = [self.drop(task_id, "")]
        else:
            verdicts = list(self._compare(task_id, task, result["digests"]))
        if task_id in self._held and not (held.out or held.sampled or held.doubtful):
            self._forget(task_id)
            own = {"guest": held.guest, "seconds": held.seconds}
            verdicts.append(Passed(task_id, held.task, held.result | own))
        elif task_id in self._held:
            self._save(task_id)
        return verdicts

    def take_back(self, task: Task) -> None:
        """For a repeat that a guest has not delivered."""
        held = self._held[task["checks"]]
        held.out -= 1
        held.sampled += task["repeats"]
        self._save(task["checks"])

    def drop(self, task_id: str, cause: str, is_jobs_fault: bool = False) -> Dropped:
        held = self._held[task_id]
        if held.out:
            checks = [
                it for it, task in self._ledger.open_tasks.items() if task.get("checks") == task_id
            ]
            for check in checks:
                self._ledger.close_task(check)
        self._forget(task_id)
        return Dropped(held.task, cause, is_jobs_fault)

    def drop_all_of(self, guest: str) -> list[Dropped]:
        return [self.drop(it, "") for it, held in list(self._held.items()) if held.guest == guest]

    def _hear_examination(self, task_id: str, found: dict[str, Any]) -> Iterator[Verdict]:
        held = self._held[task_id]
        if "result" not in found:
            if "falsehood" in found:
                yield Convicted(held.guest, f"in job {self._ledger.job_id}, {found['falsehood']}")
            yield self.drop(task_id, found.get("falsehood") or found["refusal"])
            return
        held.result, held.digests = found["result"], found["digests"]
        held.is_portable = found["is_portable"]
        held.faults = {str(place): fault for place, fault in found["doubts"]}
        held.doubtful = [place for place, _ in found["doubts"]]
        if self.random.random() < REPEATED_SHARE:
            places = enumerate(found["digests"])
            held.sampled = [n for n, digest in places if digest and str(n) not in held.faults]

    def _compare(self, task_id: str, task: Task, digests: list[bytes]) -> Iterator[Verdict]:
        """It takes two runs that agree, one of them a host's, to show that a third is false."""
        held, runner = self._held[task_id], task.get("guest", _A_HOST)
        assert held.digests is not None
        left = task["repeats"][len(digests) :]
        (held.doubtful if task["is_doubtful"] else held.sampled).extend(left)
        is_audited = runner != _A_HOST and self.random.random() < AUDITED_SHARE
        for place, digest in zip(task["repeats"], digests, strict=False):
            dissenter, dissent = held.dissents.get(str(place), (None, b""))
            if digest == held.digests[place]:
                if is_audited:
                    held.vouchers[str(place)] = runner
                    held.doubtful.append(place)
                if dissenter == _A_HOST:
                    yield self.drop(task_id, self._differs(held, place, "two hosts"), True)
                    return
                if dissenter and held.is_portable:
                    yield Convicted(
                        dissenter, self._differs(held, place, "a host's run and its own")
                    )
                continue
            cause = self._differs(held, place, "a host's run and its own")
            if runner != _A_HOST or not (digest == dissent or dissenter == _A_HOST):
                held.dissents[str(place)] = runner, digest
                held.doubtful.append(place)
                continue
            if digest != dissent:
                yield self.drop(task_id, self._differs(held, place, "two hosts"), True)
                return
            if held.is_portable:
                yield Convicted(held.guest, cause)
                if voucher := held.vouchers.get(str(place)):
                    yield Convicted(voucher, cause)
            yield self.drop(task_id, cause)
            return

    def _differs(self, held: Held, place: int, who: str) -> str:
        item = (
            f"{'game' if held.task['type'] == 'games' else 'search'} {items_of(held.task)[place]}"
        )
        fault = held.faults.get(str(place))
        return f"in job {self._ledger.job_id}, {who} differ on {item}" + (
            f": {fault}" if fault else ""
        )

    def _open_repeat(self, task_id: str, places: list[int], most: int, guest: str) -> str:
        held = self._held[task_id]
        is_doubtful = places is held.doubtful
        taken, places[:] = sorted(places[:most]), places[most:]
        task = {key: it for key, it in with_items(held.task, taken).items() if key != "guest"}
        task |= {"repeats": taken, "is_doubtful": is_doubtful}
        return self._open(task_id, task | {"guest": guest} if guest else task)

    def _open(self, task_id: str, task: Task) -> str:
        self._held[task_id].out += 1
        self._save(task_id)
        return self._ledger.open_task(task | {"checks": task_id})

    def _save(self, task_id: str) -> None:
        self._ledger.save_guest_state(_HELD + task_id, vars(self._held[task_id]))
        self._file(task_id)

    def _file(self, task_id: str) -> None:
        held = self._held[task_id]
        if held.digests is None and not held.out:
            self._unexamined[task_id] = len(held.result)
        else:
            self._unexamined.pop(task_id, None)
        for waiting, places in ((self._doubtful, held.doubtful), (self._sampled, held.sampled)):
            if places:
                waiting[task_id] = None
            else:
                waiting.pop(task_id, None)

    def _forget(self, task_id: str) -> None:
        del self._held[task_id]
        for waiting in (self._unexamined, self._doubtful, self._sampled):
            waiting.pop(task_id, None)
        self._ledger.save_guest_state(_HELD + task_id, None)
