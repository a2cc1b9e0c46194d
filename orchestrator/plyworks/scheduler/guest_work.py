"""A job's dealings with guests: what each gets, what becomes of its results, and who has helped."""

import json
import logging
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from plyworks.jobs.planner import GUEST_SECONDS, TARGET_SECONDS, Planner, done_in, items_of
from plyworks.scheduler.guest_checks import Convicted, Dropped, GuestChecks, Passed, Verdict
from plyworks.store.guest_results import convict, times_disowned
from plyworks.store.jobs import JobRecord
from plyworks.store.ledger import Ledger, Task

_FIRST_SECONDS = 2.0  # Of a host's time, in a guest's first task.
_REPEAT_SECONDS = 1.0  # Of a host's time, in one task.
_MOMENT_SECONDS = 0.5  # An idle host is asked for work no more often than this.
_PATIENCE = 3  # An idle host waits for a guest so many times as long as the work would take it.
# However busy the hosts are, a guest has only time to compile or to build, and so many times as
# long as one item takes a host. In an SPRT, no later game counts until the guest's are in.
_OVERDUE_SECONDS, _OVERDUE_SECONDS_WITH_BUILDS, _OVERDUE_ITEMS = 120, 600, 10
_MOST_CHECKING = 0.5  # Of what it would have cost the hosts to do the work themselves.
_FREE_CHECKING_SECONDS = 2.0  # The first checks also load code.
_MEMORY = 0.95  # How much of the hosts' pace outlasts one more result.
_CHECK_ATTEMPTS = 2

_log = logging.getLogger(__name__)


@dataclass
class _Costs:
    """Sums of the hosts' own measurements. No guest's word goes into them."""

    host_items: float = 0
    host_seconds: float = 0
    checked_items: int = 0
    checking_seconds: float = 0  # Without the sample's repeats, which guests can take.

    @property
    def item_seconds(self) -> float | None:
        return max(self.host_seconds / self.host_items, 1e-6) if self.host_items else None

    @property
    def are_too_high(self) -> bool:
        if not (each := self.item_seconds):
            return False
        allowed = _FREE_CHECKING_SECONDS + _MOST_CHECKING * each * self.checked_items
        return self.checking_seconds > allowed


@dataclass
class _Bars:
    guests: list[str] = field(default_factory=list)
    is_for_all: bool = False


class GuestWork:
    def __init__(self, ledger: Ledger, planner: Planner, job: JobRecord) -> None:
        self._ledger, self._planner = ledger, planner
        state = ledger.load_guest_state() if job.guest_work else {}
        self._costs, self._bars = _Costs(**state.get("costs", {})), _Bars(**state.get("bars", {}))
        self._checks = GuestChecks(ledger, state)
        # By guest: its `items` that count, those `replaced`, and how often it had been `disowned`.
        self._shares = job.guest_work
        self._have_shares_changed = False
        self._sizes: dict[str, float] = {}  # Of each guest's next task.
        self._opened = dict.fromkeys(ledger.at_guests, time.monotonic())  # The oldest first.
        self._host_slots = 1
        self._resting_until: dict[str, float] = {}  # By guest.
        self._times_late = Counter[str]()  # Since its last result.

    def open_check(self, slots: int) -> str | None:
        self._host_slots = slots
        self._planner.guest_batches = len(self._opened) + len(self._checks)
        return self._checks.open_for_a_host(self._fitting(_REPEAT_SECONDS))

    def open_task(self, guest: str, slots: int) -> str | None:
        if self._bars.is_for_all or guest in self._bars.guests or self._is_resting(guest):
            return None
        most = int(self._sizes.get(guest) or self._fitting(_FIRST_SECONDS))
        task_id = self._checks.open_for_a_guest(guest, most)
        if not (task_id or self._costs.are_too_high or self._checks.is_full(slots)):
            workers = max(slots, self._host_slots + len(self._opened) + len(self._checks) + 1)
            if task := self._planner.guest_task(most, workers):
                task_id = self._ledger.open_task({**task, "guest": guest})
        if task_id:
            self._opened[task_id] = time.monotonic()
            self._ledger.save_guest_state("costs", vars(self._costs))  # For the next leader.
            if guest not in self._shares:
                disowned = times_disowned(self._ledger.redis).get(guest, 0)
                self._shares[guest] = {"items": 0, "replaced": 0, "disowned": disowned}
                self._have_shares_changed = True
        return task_id

    def take_back(self, task_id: str) -> None:
        task = self._ledger.open_tasks[task_id]
        self._ledger.close_task(task_id)
        del self._opened[task_id]
        self._sizes.pop(task["guest"], None)
        self._put_back(task)

    def relieve_a_guest(self) -> bool:
        """Takes back a task for a host that has nothing to do, unless it is better left alone."""
        each, now = self._costs.item_seconds, time.monotonic()
        if each is None and self._ledger.at_hosts:
            return False
        for task_id, opened in self._opened.items():
            items = len(items_of(self._ledger.at_guests[task_id]))
            seconds = (each or 0) * max(items / self._host_slots, 1)
            if seconds < _MOMENT_SECONDS:
                self.take_back(task_id)
                return True
            if now - opened > _PATIENCE * seconds:
                self._take_back_late(task_id)
                return True
        return False

    def take_back_the_overdue(self) -> None:
        """A guest could otherwise renew its lease for ever."""
        each = self._costs.item_seconds
        if each is None:
            return
        allowed = _OVERDUE_SECONDS_WITH_BUILDS if self._planner.ships_code else _OVERDUE_SECONDS
        due = time.monotonic() - allowed - _OVERDUE_ITEMS * each
        for task_id in list(takewhile(lambda it: self._opened[it] < due, self._opened)):
            self._take_back_late(task_id)

    def note_hosts_pace(self, task: Task, result: dict[str, Any]) -> None:
        if task["type"] in ("games", "searches") and not result.get("inherited"):
            costs = self._costs
            costs.host_items = costs.host_items * _MEMORY + done_in(result)
            costs.host_seconds = costs.host_seconds * _MEMORY + result["seconds"]

    def absorb(self, task_id: str, task: Task, result: dict[str, Any]) -> None:
        """Takes in a guest's result, or a check's."""
        if guest := task.get("guest"):
            del self._opened[task_id]
            if "failure" in result:  # It is not believed: if it is true, a host will find the same.
                self._put_back(task)
                self._bar(guest, f"it says that {result['failure']}")
                return
            self._times_late.pop(guest, None)
            done, before = done_in(result), self._sizes.get(guest, 1)
            fitting = done * GUEST_SECONDS / max(result["seconds"], TARGET_SECONDS / 100)
            self._sizes[guest] = max(min(fitting, max(done, before) * 5), 1)
        if "checks" not in task:
            self._checks.hold(task_id, task, result)
            return
        if task["type"] == "check" or task["is_doubtful"]:
            self._costs.checking_seconds += result["seconds"]
        if task["type"] == "check":
            # What has outrun a guest's task is searched again, and so has saved nothing.
            answers = result.get("result", {}).get("answers", ())
            outran = sum(it["outran"] for it in answers)
            self._costs.checked_items += len(result.get("digests", ())) - outran
            self._costs.checking_seconds += outran * (self._costs.item_seconds or 0)
        self._ledger.save_guest_state("costs", vars(self._costs))
        self._follow(self._checks.absorb(task, result))

    def note_crash(self, task: Task, attempts: int, cause: str) -> None:
        """A check that keeps crashing costs the guest's result, and never the job."""
        if attempts >= _CHECK_ATTEMPTS:
            self._follow([self._checks.drop(task["checks"], f"its check failed, since {cause}")])

    def disowned(self) -> dict[str, int]:
        """How often that has happened, for each guest to whom it has since the job last acted."""
        now = times_disowned(self._ledger.redis) if self._shares else {}
        shares = self._shares
        return {it: n for it, n in now.items() if it in shares and shares[it]["disowned"] != n}

    def drop(self, disowned: dict[str, int]) -> None:
        """Drops these guests' tasks and held results, and counts the rest as replaced."""
        for guest, times in disowned.items():
            self._follow(self._checks.drop_all_of(guest))
            for task_id, task in list(self._ledger.at_guests.items()):
                if task["guest"] == guest:
                    self.take_back(task_id)
            share = self._shares[guest]
            share.update(items=0, replaced=share["replaced"] + share["items"], disowned=times)
            self._have_shares_changed = True

    def close_all_tasks(self) -> None:
        """For a job that is going to start again."""
        self._ledger.close_all_tasks()
        self._forget_closed_tasks()

    def go_on_with(self, planner: Planner) -> None:
        """For a planner that has been built again, perhaps on a ledger that has been cleared."""
        self._planner = planner
        for share in self._shares.values() if planner.disowns_all else ():
            share.update(items=0, replaced=share["replaced"] + share["items"])
        self._checks = GuestChecks(self._ledger, self._ledger.load_guest_state())
        self._forget_closed_tasks()
        self._ledger.save_guest_state("bars", vars(self._bars))

    @property
    def has_had_guests(self) -> bool:
        return bool(self._shares)

    @property
    def holds_results(self) -> bool:
        return len(self._checks) > 0

    def save(self) -> dict[str, object]:
        """Returns fields for the job's hash."""
        if not self._have_shares_changed:
            return {}
        self._have_shares_changed = False
        return {"guest_work": json.dumps(self._shares)}

    def relied_on(self) -> dict[str, int]:
        """The job does not end if one of these guests has been disowned more often than this."""
        return {guest: it["disowned"] for guest, it in self._shares.items() if it["items"]}

    def _follow(self, verdicts: list[Verdict] | list[Dropped]) -> None:
        for verdict in verdicts:
            match verdict:
                case Passed(task_id, task, result):
                    self._planner.absorb(task_id, task, result)
                    answers = result.get("answers", ())
                    items = done_in(result) - sum(it["outran"] for it in answers)
                    self._shares[task["guest"]]["items"] += items
                    self._have_shares_changed = True
                case Convicted(guest, cause):
                    # If this step is lost, the check's result is still there to be heard again.
                    _log.warning("the guest %s is revoked: %s", guest, cause)
                    convict(self._ledger.redis, guest, cause)
                    self._bar(guest, "")
                case Dropped(task, cause, is_jobs_fault):
                    self._planner.give_back(task)
                    self._forget_closed_tasks()
                    if is_jobs_fault:
                        self._bars.is_for_all = True
                        self._ledger.save_guest_state("bars", vars(self._bars))
                        self._planner.warn(f"Guests get no more of this job: {cause}.")
                    elif cause:
                        self._bar(task["guest"], cause)

    def _take_back_late(self, task_id: str) -> None:
        """Its guest rests ever longer, or each round of the job would wait for it in vain."""
        guest, now = self._ledger.at_guests[task_id]["guest"], time.monotonic()
        if not self._is_resting(guest):  # All the workers of a laptop are late at once.
            self._times_late[guest] += 1
            rest = (now - self._opened[task_id]) * 2 ** self._times_late[guest]
            self._resting_until[guest] = now + rest
        self.take_back(task_id)

    def _is_resting(self, guest: str) -> bool:
        return guest in self._resting_until and time.monotonic() < self._resting_until[guest]

    def _forget_closed_tasks(self) -> None:
        self._opened = {it: at for it, at in self._opened.items() if it in self._ledger.at_guests}

    def _put_back(self, task: Task) -> None:
        if "checks" in task:
            self._checks.take_back(task)
        else:
            self._planner.give_back(task)

    def _bar(self, guest: str, cause: str) -> None:
        if guest not in self._bars.guests:
            self._bars.guests.append(guest)
            self._ledger.save_guest_state("bars", vars(self._bars))
            if cause:
                words = "".join(it if it.isprintable() else " " for it in cause[:400])
                self._planner.warn(f"The guest {guest} gets no more of this job: {words}")

    def _fitting(self, seconds: float) -> int:
        """How many items a host does in this time."""
        each = self._costs.item_seconds
        return max(int(seconds / each), 1) if each else 1
