"""The Ray back end: each message is a Ray task that takes one CPU."""

import logging
import os
import secrets
import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from plyworks_workers import keys
from plyworks_workers.backends import BackendChoice, ray_setup
from plyworks_workers.connection import RedisAddress
from plyworks_workers.leases import TaskName
from plyworks_workers.logs import Complaints
from plyworks_workers.members import Members
from plyworks_workers.release import COMPATIBILITY

_CONNECT_SECONDS = 40
_SILENCE_SECONDS = 6

_log = logging.getLogger(__name__)


class _Message(NamedTuple):
    name: TaskName | None  # None for one that only starts a worker.
    token: str


def _remote_function() -> Any:
    # Nested, so that Ray sends the code itself: a node without our release can then say so.
    def run(compatibility: str, url: str, name: str, token: str) -> tuple[str, str] | None:
        import socket

        import ray

        try:
            from plyworks_workers.release import COMPATIBILITY as installed
        except ImportError:
            installed = "none"
        if installed != compatibility:
            return ray.get_runtime_context().get_node_id(), (
                f"the Ray node {socket.gethostname()} takes no tasks: its version of Plyworks is "
                f"{installed} and the orchestrator's is {compatibility}"
            )
        from plyworks_workers.backends.ray_task import handle

        handle(url, name, token)
        return None

    return run


class RayBackend:
    def __init__(self, choice: BackendChoice, address: RedisAddress) -> None:
        self.note = ""
        self._choice = choice
        self._url = address.secret_url()
        self._redis = address.connect()
        self._members = Members(self._redis)
        self._pending: dict[Any, _Message] = {}
        self._unfit_nodes: set[str] = set()
        self._last_sent = 0.0

        ray_setup.configure_ray(
            ray_setup.cluster_token(self._redis) if choice.ray_is_ours else None
        )
        import ray

        self._ray: Any = ray
        self._connect()
        self._task = self._ray.remote(num_cpus=1, max_retries=0)(_remote_function())
        self._nodes: list[dict[str, Any]] = self._ray.nodes()
        self._deadline = time.monotonic() + _SILENCE_SECONDS
        threading.Thread(target=self._watch_nodes, daemon=True).start()

    def send(self, names: Sequence[TaskName]) -> None:
        self._last_sent = time.monotonic()
        for name in names:
            self._submit(name)

    def tend(self, live_workers: int) -> int:
        self._collect()
        alive = [node for node in self._nodes if node["Alive"]]
        for node in alive:
            if "node:__internal_head__" in node["Resources"]:
                head = (self._choice.ray_address, node["NodeID"], self._choice.ray_is_ours)
                ray_setup.publish_head(self._redis, ray_setup.Head(*head))
        fit = [node for node in alive if node["NodeID"] not in self._unfit_nodes]
        self.note = self.note if len(fit) < len(alive) else ""
        cpus = sum(int(node["Resources"].get("CPU", 0)) for node in fit)

        # Ray starts a process only for a task, and the first real one should not wait for that.
        is_quiet = time.monotonic() - self._last_sent > 1 and not self._pending
        if live_workers < cpus and is_quiet:
            for _ in range(cpus):
                self._submit(None)
        return cpus if live_workers else 0

    def close(self) -> None:
        for message in self._pending.values():
            self._dismiss_holder(message, cause="")

    def _connect(self) -> None:
        address, complaints = self._choice.ray_address, Complaints(_log)
        waiting_since = time.monotonic()
        while not ray_setup.accepts_connections(address):
            if time.monotonic() - waiting_since > 10:
                complaints.warn(f"waiting for Ray's head at {address}")
            time.sleep(0.2)
        self._deadline = time.monotonic() + _CONNECT_SECONDS
        threading.Thread(target=self._exit_at_deadline, daemon=True).start()
        own_address = ray_setup.own_address_toward(ray_setup.split_address(address)[0])
        self._ray.init(
            address,
            _node_ip_address=own_address,
            log_to_driver=False,
            logging_level=logging.ERROR,
        )

    def _submit(self, name: TaskName | None) -> None:
        task, token = self._task, secrets.token_hex(8)
        if self._unfit_nodes:
            avoided = ",".join(sorted(self._unfit_nodes))
            task = task.options(label_selector={"ray.io/node-id": f"!in({avoided})"})
        reference = task.remote(COMPATIBILITY, self._url, str(name or ""), token)
        self._pending[reference] = _Message(name, token)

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
            if refusal and refusal[0] not in self._unfit_nodes:
                self._unfit_nodes.add(refusal[0])
                self.note = refusal[1]
                _log.warning("%s", self.note)

    def _note_failure(self, message: _Message, error: Exception) -> None:
        """Ray knows of a death at once, so there is no need to wait for the lease to expire."""
        if isinstance(error, self._ray.exceptions.RayTaskError):
            self.note = f"a Ray worker cannot start: {error.cause!r}"
            _log.warning("%s", self.note)
        self._dismiss_holder(message, f"its worker died ({type(error).__name__})")

    def _dismiss_holder(self, message: _Message, cause: str) -> None:
        holder = self._redis.hget(keys.HOLDERS, str(message.name)) or b""
        member_id, _, token = holder.decode().partition(" ")
        if token == message.token:
            self._members.dismiss(member_id, cause)

    def _watch_nodes(self) -> NoReturn:
        while True:
            time.sleep(0.5)
            self._nodes = self._ray.nodes()  # Blocks or raises once the head has gone.
            self._deadline = time.monotonic() + _SILENCE_SECONDS

    def _exit_at_deadline(self) -> NoReturn:
        # A driver cannot join a head that has started anew, but our supervisor starts a new one.
        missed = 0
        while missed < 2:  # Twice, since this whole process may just have been suspended.
            time.sleep(0.75)
            missed = missed + 1 if time.monotonic() > self._deadline else 0
        _log.warning("Ray's head at %s does not answer", self._choice.ray_address)
        os._exit(1)
