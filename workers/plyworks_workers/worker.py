"""One worker process, whichever back end brings its messages."""

import logging
import os
import signal
import threading
import time
import traceback
from concurrent import futures
from contextlib import suppress
from typing import Any, NoReturn

from plyworks_engine.api.game import Variant
from plyworks_engine.compiler.code_cache import prune
from plyworks_engine.compiler.loading import watched_by
from plyworks_engine.games import fault_of, is_everywhere, is_outdated, loaded_code
from plyworks_engine.games.installation import Installation
from plyworks_workers.errors import TurnedAway
from plyworks_workers.host.environment import shipped_code_policy
from plyworks_workers.host.logs import Complaints
from plyworks_workers.host.watchdog import Vitals, restart_last_resort, watch
from plyworks_workers.players.outside.permission import listed_names
from plyworks_workers.players.shipped.retention import keep_forgetting
from plyworks_workers.protocol.context import Stopped, TaskContext
from plyworks_workers.queue.leases import DEFAULT_STALL_SECONDS, TaskName
from plyworks_workers.queue.link import Hold, Link
from plyworks_workers.queue.members import GameVersion
from plyworks_workers.tasks import TaskFunction, run_task

_RETRY_SECONDS = 0.5
_PRUNING_SECONDS = 86_400
_STALL_ONCE_STOPPED_SECONDS = 20
_SAVING_SECONDS = 3.0

_log = logging.getLogger(__name__)


class Worker:
    """Tasks run on a thread of their own, so that renewals and signals never wait for them."""

    def __init__(self, link: Link, run_kind_task: TaskFunction | None = None) -> None:
        self._link = link
        self._outage = link.store.error
        self._context = TaskContext(link.store)
        self._run_kind_task = run_kind_task
        self._task_thread = futures.ThreadPoolExecutor(max_workers=1)
        self._complaints = Complaints(_log)
        self._listening = False
        self._refusal = ""
        self._leaving = False
        self._cause_of_leaving = ""
        self._stall_seconds = DEFAULT_STALL_SECONDS
        self._beat_now = threading.Event()
        self._claiming = threading.Lock()
        self._cpu_seconds = 0.0
        self._running: futures.Future[dict[str, Any]] | None = None
        self._games: dict[str, str] = {}
        self._broken_games: dict[str, str] = {}

    @property
    def game_versions(self) -> list[GameVersion]:
        return [GameVersion(it, loaded_code(it)) for it in self._games if not is_everywhere(it)]

    def join(self) -> None:
        """Shows up in the cluster. Call it from the main thread."""
        signal.signal(signal.SIGTERM, self._leave_soon)
        threading.Thread(target=self._keep_heartbeat, daemon=True).start()
        threading.Thread(target=keep_forgetting, args=[self._context.store], daemon=True).start()
        watch(self._vitals, self._leave_after_a_hang)

    def load_engine(self) -> None:
        known, broken = Installation(), {}
        games: dict[str, str] = {}
        for name, plugin in known.plugins.items():
            if fault := fault_of(name):
                _log.warning("%s", fault)
                broken[name] = fault
                continue
            if is_everywhere(name):  # No plug-in is loaded before a job wants it.
                self._context.prepare(name)
            games[name] = plugin.version
        self._games, self._broken_games = games, broken
        threading.Thread(target=self._leave_when_games_change, args=[known], daemon=True).start()
        threading.Thread(target=self._keep_pruning, daemon=True).start()

    def announce_ready(self) -> None:
        self._listening = True
        self._beat_now.set()

    def run(self, name: TaskName, token: str = "") -> None:
        """Handles one message. A message that is dropped here is sent again later."""
        lease = self._link.lease(name, token)
        try:
            with self._claiming:
                task = lease.claim()
        except self._outage as error:
            self._complain(error)
            # The claim may have gone through without its reply.
            self._give_up(lease, "", 0)
            return
        if task is None:
            return

        self._context.resume()
        if lease.stall_seconds != self._stall_seconds:  # It may hang before the watchdog looks.
            self._stall_seconds = lease.stall_seconds
            restart_last_resort(self._vitals)
        running = self._running = self._task_thread.submit(self._perform, task, lease)
        while not futures.wait([running], lease.pause).done:
            # Through an outage the work goes on: its result will still be wanted afterwards.
            with suppress(self._outage):
                if not lease.renew():
                    self._context.stop()
        try:
            self._commit(lease, running.result())
        except Stopped:
            self._give_up(lease, "", self._cpu_seconds)
        except self._outage as error:  # An outage is not the task's fault.
            self._complain(error)
            self._give_up(lease, "", self._cpu_seconds)
        except Exception as error:
            _log.exception("task %s failed", name)
            self._give_up(lease, f"it raised {type(error).__name__}: {error}", self._cpu_seconds)
        if failure := running.exception():  # Its frames may hold a team's table.
            traceback.clear_frames(failure.__traceback__)

    def _perform(self, task: dict[str, Any], lease: Hold) -> dict[str, Any]:
        self._context.stopped.adopt()
        self._cpu_seconds, self._context.spent_nodes = 0.0, 0
        if is_outdated(game := Variant(*task["variant"]).game):  # Its kernel may not be loaded yet.
            self._leave_soon()
            raise Stopped
        self._context.prepare(game)
        started, cpu_before = time.monotonic(), time.process_time()

        def report(progress: dict[str, Any], is_urgent: bool) -> None:
            with suppress(self._outage):  # The next report says it all again.
                lease.report(progress, time.process_time() - cpu_before, is_urgent)

        self._context.task_name, self._context.report = str(lease.name), report
        try:
            with watched_by(self._context.on_compiler_progress):
                result = run_task(task, self._context, self._run_kind_task)
        finally:
            self._cpu_seconds = time.process_time() - cpu_before
        return result | {"seconds": time.monotonic() - started}

    def _commit(self, lease: Hold, result: dict[str, Any]) -> None:
        while True:
            try:
                lease.commit(result, self._cpu_seconds)
                return
            except self._outage as error:
                self._complain(error)
                time.sleep(_RETRY_SECONDS)

    def _give_up(self, lease: Hold, cause: str, cpu_seconds: float) -> None:
        with suppress(self._outage):  # The lease then expires by itself.
            lease.give_up(cause, cpu_seconds, self._context.spent_nodes if cpu_seconds else 0)

    def _keep_heartbeat(self) -> NoReturn:
        while not self._leaving:
            self._beat_now.clear()
            try:
                self._beat()
            except TurnedAway:  # Its supervisor then hears the same, and gives the cause.
                break
            except self._outage as error:
                self._complain(error)
            pause = self._link.heartbeat_seconds if self._listening else _RETRY_SECONDS / 2
            self._beat_now.wait(pause)
        self._claiming.acquire(timeout=1)
        saving = self._context.saving
        if saving and saving.is_alive() and not self._cause_of_leaving:
            self._context.stop()
            saving.join(_SAVING_SECONDS)
        with suppress(self._outage):
            self._link.leave(self._cause_of_leaving)
        # Nothing of value is left in this process, and no back end's shutdown is faster.
        os._exit(0)

    def _beat(self) -> None:
        takes_tasks = self._listening and not self._refusal
        note = self._refusal or self._context.activity or ("" if takes_tasks else "starting")
        facts = {
            "games": self._games,
            "broken_games": self._broken_games,
            "game_code": dict(self.game_versions),
            "shipped_code": shipped_code_policy(),
            "bots": listed_names(),
        }
        refusal = self._link.beat(takes_tasks, note, facts)
        if refusal != self._refusal:
            self._refusal = refusal
            self._beat_now.set()
            _log.warning("%s", refusal or "this worker takes tasks again")

    def _leave_when_games_change(self, known: Installation) -> None:
        """Between two tasks. A worker that is started afresh takes its place."""
        while not self._leaving:
            known.await_change()
            if self._running is None or self._running.done():
                _log.info("the installed games have changed")
                self._leave_soon()

    def _keep_pruning(self) -> NoReturn:
        while True:
            with suppress(Exception):  # An installer may be half way through.
                prune(self._games)
            time.sleep(_PRUNING_SECONDS)

    def _vitals(self) -> Vitals:
        context, limit = self._context, self._stall_seconds
        if self._running is None or self._running.done():
            return Vitals(0, object(), limit)
        if context.stopped.is_set():
            limit = min(limit, _STALL_ONCE_STOPPED_SECONDS)
        return Vitals(context.stopped.task_thread, context.signs_of_life(), limit)

    def _leave_after_a_hang(self, cause: str) -> None:
        self._cause_of_leaving = cause
        self._leave_soon()

    def _leave_soon(self, *_: object) -> None:
        self._leaving = True
        self._beat_now.set()

    def _complain(self, error: Exception) -> None:
        self._complaints.warn(self._link.explain(error))
