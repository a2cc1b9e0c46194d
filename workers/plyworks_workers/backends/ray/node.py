"""Runs one Ray node of our own, the head or one that joins it, until it should start again."""

import logging
import os
import platform
import shutil
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from typing import NoReturn

import psutil
import redis

from plyworks_workers.backends.ray import bootstrap, launcher
from plyworks_workers.backends.ray.bootstrap import NodePlan
from plyworks_workers.backends.ray.command import CommandHead
from plyworks_workers.host.logs import Complaints
from plyworks_workers.queue.connection import RedisAddress, explain
from plyworks_workers.queue.members import Members, new_member_id, reason_to_refuse

_POLL_SECONDS = 0.25
_MISMATCH_SECONDS = 30  # Between tries, while only an installation can help.

_log = logging.getLogger(__name__)


class RayNode:
    def __init__(self, address: RedisAddress, member_id: str, cpus: int, folder: str) -> None:
        self._address = address
        self._redis = address.connect()
        self._members = Members(self._redis)
        self._member_id = member_id
        self._cpus = cpus
        self._folder = folder
        self._complaints = Complaints(_log)
        self._is_told_to_stop = False
        self._mismatch = ""
        signal.signal(signal.SIGTERM, self._note_stop)

    def run_as_head(self, head_address: str) -> None:
        host, _ = bootstrap.split_address(head_address)
        plan = NodePlan(host, head_address, True, self._cpus, self._folder)
        self._run(plan, bootstrap.cluster_token(self._redis), lambda: False)

    def run_as_worker(self) -> None:
        """Joins whichever head the leading orchestrator uses."""
        while not (head := self._head_to_join()):
            if self._pause():
                return
        token = bootstrap.cluster_token(self._redis) if head.is_ours else None
        self._join(head.address, token, lambda: bootstrap.read_head(self._redis) != head)

    def run_as_guest(self, head_address: str) -> None:
        """Joins a user's Ray for an orchestrator, since a driver needs a node on its own host."""
        while not bootstrap.accepts_connections(head_address):
            self._say_waiting(f"waiting for Ray's head at {head_address}")
            if self._pause():
                return
        self._join(head_address, None, lambda: False)

    def _join(self, address: str, token: str | None, is_outdated: Callable[[], bool]) -> None:
        own_address = bootstrap.own_address_toward(bootstrap.split_address(address)[0])
        self._run(
            NodePlan(own_address, address, False, self._cpus, self._folder), token, is_outdated
        )

    def _head_to_join(self) -> bootstrap.Head | None:
        note = "waiting for Ray's head"
        try:
            refusal = reason_to_refuse(self._members.leader(), "ray")
            # With no leader, the record may be of an earlier head at the same address.
            is_led = any(member.leads for member in self._members.alive())
            head = bootstrap.read_head(self._redis) if is_led else None
            if head and not refusal and bootstrap.accepts_connections(head.address):
                return head
            note = refusal or (f"{note} at {head.address}" if head else note)
            self._say_waiting(note)
        except redis.RedisError as error:
            note = str(explain(error, self._address))
        self._complaints.warn(note)
        return None

    def _run(self, plan: NodePlan, token: str | None, is_outdated: Callable[[], bool]) -> NoReturn:
        bootstrap.configure_ray(token)
        os.environ[bootstrap.NODE_URL_VARIABLE] = self._address.secret_url()
        shutil.rmtree(self._folder, ignore_errors=True)
        # Ray's calls can block for minutes on a head that has gone, so they get a thread.
        started = threading.Event()
        ray_thread = threading.Thread(target=self._keep_node, args=[plan, started], daemon=True)
        ray_thread.start()
        is_starting = True
        while ray_thread.is_alive() and not self._pause():
            if is_starting and _has_lost_a_server():
                _log.error("Ray cannot start: one of its servers has died")
                break
            with suppress(redis.RedisError):
                if is_outdated():
                    _log.info("Ray has a new head, which this node now joins")
                    break
                if not started.is_set():
                    self._say_waiting(self._mismatch or "starting Ray")
                elif is_starting:
                    self._members.dismiss(self._member_id)
                    is_starting = False
        has_failed = not started.is_set() and (not ray_thread.is_alive() or _has_lost_a_server())
        _log.disabled = True  # Or the thread would report what follows as a fault.
        self._end_workers_then_ray()
        os._exit(int(has_failed))

    def _keep_node(self, plan: NodePlan, started: threading.Event) -> None:
        """Returns once the node is of no more use."""
        self._mismatch = "" if plan.is_head else _mismatch_with(plan.head_address)
        if self._mismatch:
            _log.error("%s", self._mismatch)
            time.sleep(_MISMATCH_SECONDS)
            return
        by_command = plan.is_head and not launcher.knows_this_release()
        launch = CommandHead if by_command else launcher.LightNode
        try:
            node = launch(plan)
        except Exception as error:
            _log.error("%s", cause := f"Ray {version('ray')} cannot start: {error}")
            with suppress(redis.RedisError):  # Under another ID, so that it outlasts this process.
                self._members.heartbeat(new_member_id(), "waiting", cause)
            return
        started.set()
        while not (trouble := node.trouble()):
            time.sleep(2 * _POLL_SECONDS)
        _log.warning("Ray's %s", trouble)

    def _end_workers_then_ray(self) -> None:
        processes = psutil.Process().children(recursive=True)
        workers = []
        with suppress(redis.RedisError):
            self._members.dismiss(self._member_id)
            pids = {member.pid for member in self._members.alive()}
            workers = [process for process in processes if process.pid in pids]
        _ask_to_end(workers, seconds=3)  # Each hands its task back.
        # A raylet that is asked to go tells the head, which then sends nothing more its way.
        _ask_to_end([it for it in processes if _name_of(it) == "raylet"], seconds=0.5)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _say_waiting(self, note: str) -> None:
        with suppress(redis.RedisError):
            self._members.heartbeat(self._member_id, "waiting", note)

    def _pause(self) -> bool:
        """Returns whether to stop."""
        time.sleep(_POLL_SECONDS)
        return self._is_told_to_stop

    def _note_stop(self, *_: object) -> None:
        self._is_told_to_stop = True


def _mismatch_with(head_address: str) -> str:
    own_ray, own_python = version("ray"), platform.python_version()
    ray, python = launcher.versions_of_head(head_address) or (own_ray, own_python)
    if ray == own_ray and python.split(".")[:2] == own_python.split(".")[:2]:
        return ""
    return (
        f"this host cannot join Ray: it has Ray {own_ray} and Python {own_python}, and the head "
        f"has Ray {ray} and Python {python}. Install the head's Ray, on its minor release of Python"
    )


def _has_lost_a_server() -> bool:
    """While it starts, Ray would wait half a minute for one that has died."""
    with suppress(psutil.NoSuchProcess):
        dead = [it for it in psutil.Process().children() if it.status() == psutil.STATUS_ZOMBIE]
        return any(process.name() in ("gcs_server", "raylet") for process in dead)
    return False


def _ask_to_end(processes: list[psutil.Process], seconds: float) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    psutil.wait_procs(processes, timeout=seconds)


def _name_of(process: psutil.Process) -> str:
    try:
        return process.name()
    except psutil.NoSuchProcess:
        return ""
