"""A guest's link to its cluster, made for a server that is far away.

Between two tasks there is one round trip, since the request that hands in a result also waits for
the next task. Meanwhile one request every two seconds is both the heartbeat and the renewal.
"""

import logging
import random
import time
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from plyworks_engine.system.cores import usable_cores
from plyworks_workers.backends.guest.server import Refused, Server
from plyworks_workers.backends.guest.store import GuestStore
from plyworks_workers.backends.guest.vetting import Unwelcome, vet_task
from plyworks_workers.errors import ClusterError, TurnedAway
from plyworks_workers.host.logs import Complaints
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import Stopped
from plyworks_workers.protocol.guests import (
    BEAT_SECONDS,
    LONGEST_WAIT_SECONDS,
    MOST_GAMES,
    NOT_YOURS,
    one_line,
)
from plyworks_workers.protocol.store import JobPart
from plyworks_workers.queue.leases import TaskName
from plyworks_workers.worker import Worker

_RETRY_SECONDS = 0.5, 2.0  # Drawn at random, so that a restarted server is not met by all at once.
_READING_SECONDS = 30

_log = logging.getLogger(__name__)


class GuestLease:
    """The server holds the real lease. This one keeps the outcome for the link's next request."""

    pause = 0.1

    def __init__(self, name: TaskName, task: dict[str, Any], stall_seconds: int) -> None:
        self.name, self.stall_seconds, self._task = name, stall_seconds, task
        self.is_wanted = True
        self.result: bytes | None = None
        self.cause = ""
        self.cpu_seconds = 0.0

    def claim(self) -> dict[str, Any] | None:
        try:
            vet_task(str(self.name), self._task)
        except Unwelcome as refusal:
            _log.warning("%s", refusal)
            self.give_up(str(refusal), 0, 0)
            return None
        return self._task

    def renew(self) -> bool:
        return self.is_wanted

    def report(self, report: dict[str, Any], cpu_seconds: float, is_urgent: bool) -> None:
        """Only teams and proofs report, and a guest runs neither."""

    def commit(self, result: dict[str, Any], cpu_seconds: float) -> None:
        if failure := result.get("failure"):  # Whoever lends this machine cannot see the job.
            _log.warning("task %s cannot be run here: %s", self.name, one_line(failure, 2_000))
        self.result, self.cpu_seconds = records.pack(result), cpu_seconds

    def give_up(self, cause: str, cpu_seconds: float, nodes: int) -> None:
        self.result, self.cause, self.cpu_seconds = None, one_line(cause), cpu_seconds


class GuestLink:
    heartbeat_seconds = BEAT_SECONDS

    def __init__(self, server: Server, worker_id: str) -> None:
        self.store = GuestStore(str(server.address), self._fetch)
        self._server, self._worker_id = server, worker_id
        self._held: GuestLease | None = None
        self._complaints = Complaints(_log)

    def next_task(self) -> TaskName:
        """Hands in the last task's outcome, and waits as long as it takes for another task."""
        while True:
            try:
                offer = self._exchange()
            except (ClusterError, Refused) as error:
                if not isinstance(error, TurnedAway):  # The next heartbeat ends the worker.
                    self._complaints.warn(str(error))
                time.sleep(random.uniform(*_RETRY_SECONDS))
                continue
            if offer:
                name = TaskName.parse(offer["name"])
                self._held = GuestLease(name, offer["task"], offer["stall_seconds"])
                return name

    def lease(self, name: TaskName, token: str) -> GuestLease:
        assert self._held is not None
        return self._held

    def beat(self, takes_tasks: bool, note: str, facts: Mapping[str, Any]) -> str:
        if not takes_tasks:  # The server knows only those workers that do.
            return ""
        held, jobs = self._held, self.store.jobs_to_ask_after()
        games = list(facts["games"])[:MOST_GAMES]
        heartbeat = {
            "cores": usable_cores(),
            "note": one_line(note),
            "games": {it: one_line(facts["games"][it], 100) for it in games},
            "game_code": {it: code for it, code in facts["game_code"].items() if it in games},
            "shipped_code": facts["shipped_code"],
            "task": held and str(held.name),
            "jobs": jobs,
        }
        try:
            reply = self._server.post(self._worker_id, "beat", heartbeat)
        except Refused as refusal:
            raise ClusterError(str(refusal)) from None
        self.store.note_presence(jobs, reply["presence"])
        if held and not reply["is_wanted"]:
            held.is_wanted = False
        return ""

    def leave(self, cause: str) -> None:
        self._server.leave(self._worker_id, cause)

    def explain(self, error: Exception) -> str:
        return str(error)

    def _exchange(self) -> Any:
        if not (held := self._held) or not held.is_wanted:
            self._held = None
            return self._await_offer("next", {})
        offer, task = None, f"tasks/{held.name}"
        try:
            if held.result is None:
                offer = self._await_offer(
                    f"{task}/give-up", {"cause": held.cause}, held.cpu_seconds
                )
            else:
                offer = self._await_offer(f"{task}/result", held.result, held.cpu_seconds)
        except Refused as refusal:
            if held.result is not None and refusal.code != NOT_YOURS:
                _log.warning("%s", refusal)
                held.give_up(
                    str(refusal), held.cpu_seconds, 0
                )  # Or its lease would have to expire.
                return None
        self._held = None
        return offer

    def _await_offer(self, path: str, body: dict[str, str] | bytes, cpu_seconds: float = 0) -> Any:
        query = {"cpu_seconds": cpu_seconds, "wait": LONGEST_WAIT_SECONDS}
        return self._server.post(self._worker_id, path, body, LONGEST_WAIT_SECONDS, **query)

    def _fetch(self, job_id: str, part: JobPart, names: Sequence[str]) -> list[bytes | None]:
        assert self._held is not None
        wanted = {"job": job_id, "part": part, "names": names}
        path = f"tasks/{self._held.name}/read"
        try:
            return list(self._server.post(self._worker_id, path, wanted, _READING_SECONDS))
        except Refused as refusal:
            if refusal.code == NOT_YOURS:
                raise Stopped from None
            raise


def serve(server: Server, worker_id: str) -> NoReturn:
    """Runs a guest's worker in this process for ever."""
    link = GuestLink(server, worker_id)
    worker = Worker(link)
    worker.join()
    worker.load_engine()
    worker.announce_ready()
    while True:
        worker.run(link.next_task())
