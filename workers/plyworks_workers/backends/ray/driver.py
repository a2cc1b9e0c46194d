"""The Ray back end: each message is a Ray task that takes one CPU."""

import logging
import pickle
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from plyworks_workers.backends import BackendChoice
from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.backends.ray.demand import Demand
from plyworks_workers.backends.ray.session import RaySession
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import RedisAddress
from plyworks_workers.queue.leases import TaskName
from plyworks_workers.queue.members import GameVersion, Members, new_member_id
from plyworks_workers.tasks import TaskFunction

_RECHECK_SECONDS = 5  # How often a node that takes no tasks is asked again.
_LONGEST_WARMING_PAUSE = 30.0

_log = logging.getLogger(__name__)


class _Message(NamedTuple):
    name: TaskName | None  # None for one that only starts a worker.
    token: str
    sent: float
    node: str | None  # The one node that it may go to.


def _remote_function(run_kind_task: TaskFunction | None) -> Any:
    # Pickled here, so that a worker imports the orchestrator only for a task that needs it.
    pickled = pickle.dumps(run_kind_task) if run_kind_task else None

    # Nested, so that Ray sends the code itself: a node without our release can then say so.
    def run(compatibility: str, *message: str) -> tuple[str, str] | None:
        import signal
        import socket

        import ray

        # Ray cancels a running task by this signal. We cancel only to withdraw one that waits.
        signal.signal(signal.SIGINT, lambda *_: None)

        reason: str | None
        try:
            from plyworks_workers.host.release import COMPATIBILITY as installed
        except ImportError:
            installed = "missing"
        if installed == compatibility:
            from plyworks_workers.backends.ray.task import handle

            reason = handle(pickled, *message)
        else:
            reason = (
                f"its version of Plyworks is {installed} and the orchestrator's is {compatibility}"
            )
        if reason is None:
            return None
        node = ray.get_runtime_context().get_node_id()
        return node, f"the Ray node {socket.gethostname()} takes no tasks: {reason}"

    return run


class RayBackend:
    def __init__(
        self, choice: BackendChoice, address: RedisAddress, run_kind_task: TaskFunction | None
    ) -> None:
        self.note = ""
        self._choice = choice
        self._id = new_member_id()
        self._url = address.secret_url()
        self._redis = address.connect()
        self._members = Members(self._redis)
        self._pending: dict[Any, _Message] = {}
        self._refusals: dict[str, str] = {}  # By node.
        self._failure = ""
        self._next_recheck = self._works_until = self._busy_until = 0.0
        self._has_jobs = False
        self._warming = _Warming()

        token = bootstrap.cluster_token(self._redis) if choice.ray_is_ours else None
        self._session = RaySession(choice, token)
        self._ray = self._session.ray
        self._demand = None if choice.ray_is_ours else Demand(choice.ray_address)
        options: dict[str, Any] = {"num_cpus": 1, "max_retries": 0, "enable_task_events": False}
        if not choice.ray_is_ours:  # Our own nodes have it in their environment.
            options["runtime_env"] = {"env_vars": bootstrap.NORMAL_PRIORITY}
        self._task = self._ray.remote(**options)(_remote_function(run_kind_task))

    def send(self, names: Sequence[TaskName], game_version: GameVersion | None = None) -> None:
        nodes = (
            {it.node for it in self._members.alive() if it.can_run(game_version)}
            if game_version
            else ()
        )
        if game_version and not nodes:
            return
        self._busy_until = time.monotonic() + _LONGEST_WARMING_PAUSE
        copies = defaultdict(list)
        for message in self._pending.values():
            copies[message.name].append(message.sent)
        for name in names:
            # Ray keeps what it cannot run yet, so a long wait must not pile up copies.
            sent = copies[name]
            if len(sent) < 3 or time.monotonic() - max(sent) > 2 ** len(sent):
                self._submit(name, among=nodes)

    def tend(self, live_workers: int) -> int:
        self._collect()
        alive = {node["NodeID"]: node["Resources"] for node in self._session.nodes if node["Alive"]}
        self._take_charge(alive)
        self._recheck_refusing_nodes(alive)
        fit = [resources for node, resources in alive.items() if node not in self._refusals]
        cpus = sum(int(resources.get("CPU", 0)) for resources in fit)
        self.note = next(iter(self._refusals.values()), "" if live_workers else self._failure)

        self._warm(live_workers, self._workers_to_warm(cpus))
        # On a Ray that others use too, an idle worker may be ended before we have seen it.
        is_shared_and_works = not self._choice.ray_is_ours and time.monotonic() < self._works_until
        return cpus if live_workers or is_shared_and_works else 0

    def want(self, workers: int) -> None:
        self._has_jobs = workers > 0
        if self._demand:
            self._demand.ask_for(workers)
            if not workers:
                self._busy_until = 0.0
                self._cancel(lambda _: True)

    def close(self) -> None:
        if self._demand:
            self._demand.withdraw()
        self._dismiss_workers_of(self._id)

    def _may_send(self) -> bool:
        """On a shared Ray, any task keeps its node from idling, and one that waits adds nodes."""
        return self._choice.ray_is_ours or self._has_jobs

    def _workers_to_warm(self, cpus: int) -> int:
        if not self._may_send():
            return 0
        tasks = len({it.name for it in self._pending.values() if it.name})
        is_busy = tasks or time.monotonic() < self._busy_until
        # Jobs that run need only room to grow. One that cannot start may need any of the nodes.
        return min(cpus, 2 * max(tasks, 1)) if is_busy and not self._choice.ray_is_ours else cpus

    def _warm(self, live_workers: int, workers: int) -> None:
        """Ray starts a process only for a task, and the first real one should not wait for that."""
        if not self._warming.is_due(live_workers, workers):
            return
        # An old message may be stuck at a frozen worker, and must not stand in for a new one. But
        # on a shared Ray it more likely waits for a CPU, and new ones would pile up behind it.
        recent = time.monotonic() - _LONGEST_WARMING_PAUSE / 3 if self._choice.ray_is_ours else 0
        for _ in range(workers - sum(it.sent > recent for it in self._pending.values())):
            self._submit(None)

    def _cancel(self, is_needless: Callable[[_Message], bool]) -> None:
        for reference, message in list(self._pending.items()):
            if is_needless(message):
                self._ray.cancel(reference)
                del self._pending[reference]

    def _take_charge(self, alive: dict[str, dict[str, float]]) -> None:
        """Only the leading orchestrator tends, so only its head is joined."""
        previous = bootstrap.read_driver(self._redis)
        if previous != self._id:
            if previous:  # Ray ends a driver's processes with it, through no fault of their tasks.
                self._dismiss_workers_of(previous)
            bootstrap.publish_driver(self._redis, self._id)
        for node, resources in alive.items():
            if "node:__internal_head__" in resources:
                head = bootstrap.Head(self._choice.ray_address, node, self._choice.ray_is_ours)
                bootstrap.publish_head(self._redis, head)

    def _dismiss_workers_of(self, driver: str) -> None:
        holders = [holder.decode().partition(" ")[0] for holder in self._redis.hvals(keys.HOLDERS)]
        for member_id in {*holders, *(member.id for member in self._members.alive())}:
            if bootstrap.works_for(member_id, driver):
                self._members.dismiss(member_id)

    def _recheck_refusing_nodes(self, alive: dict[str, dict[str, float]]) -> None:
        self._refusals = {node: why for node, why in self._refusals.items() if node in alive}
        self._cancel(lambda it: it.node is not None and it.node not in alive)
        if self._refusals and self._may_send() and time.monotonic() > self._next_recheck:
            self._next_recheck = time.monotonic() + _RECHECK_SECONDS
            for node in self._refusals.keys() - {it.node for it in self._pending.values()}:
                self._submit(None, node)

    def _submit(
        self, name: TaskName | None, node: str | None = None, among: Collection[str] = ()
    ) -> None:
        task, token = self._task, secrets.token_hex(8)
        if node or among or self._refusals:
            wanted = (
                node or f"{'' if among else '!'}in({','.join(sorted(among or self._refusals))})"
            )
            task = task.options(label_selector={"ray.io/node-id": wanted})
        reference = task.remote(COMPATIBILITY, self._id, self._url, str(name or ""), token)
        self._pending[reference] = _Message(name, token, time.monotonic(), node)

    def _collect(self) -> None:
        pending = list(self._pending)
        finished = (
            self._ray.wait(pending, num_returns=len(pending), timeout=0)[0] if pending else []
        )
        for reference in finished:
            message = self._pending.pop(reference)
            try:
                refusal = self._ray.get(reference, timeout=1)
            except self._ray.exceptions.RayError as error:
                self._note_failure(message, error)
                continue
            if refusal:
                node, reason = refusal
                if self._refusals.get(node) != reason:
                    _log.warning("%s", reason)
                self._refusals[node] = reason
                continue
            self._works_until = time.monotonic() + _LONGEST_WARMING_PAUSE
            if message.node:
                self._refusals.pop(message.node, None)

    def _note_failure(self, message: _Message, error: Exception) -> None:
        """Ray knows of a death at once, so there is no need to wait for the lease to expire."""
        if isinstance(error, self._ray.exceptions.RayTaskError):
            self._failure = f"a Ray worker cannot start: {error.cause!r}"
            _log.warning("%s", self._failure)
        holder = self._redis.hget(keys.HOLDERS, str(message.name)) or b""
        member_id, _, token = holder.decode().partition(" ")
        if token == message.token:
            self._members.dismiss(member_id, f"its worker died ({type(error).__name__})")


class _Warming:
    """Tries to start missing workers ever more seldom, since others may be using those CPUs."""

    def __init__(self) -> None:
        self._counts = (0, 0)
        self._pause = self._next = 0.0

    def is_due(self, workers: int, cpus: int) -> bool:
        if (workers, cpus) != self._counts:
            self._counts, self._pause, self._next = (workers, cpus), 1.0, 0.0
        if workers >= cpus or time.monotonic() < self._next:
            return False
        self._next = time.monotonic() + self._pause
        self._pause = min(self._pause * 1.5, _LONGEST_WARMING_PAUSE)
        return True
