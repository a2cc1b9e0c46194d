"""Runs one Ray node of our own, the head or one that joins it, until it should start again."""

import logging
import os
import shutil
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil
import redis

from plyworks_workers.backends import ray_setup
from plyworks_workers.backends.ray_task import NODE_URL_VARIABLE
from plyworks_workers.connection import RedisAddress, explain
from plyworks_workers.logs import Complaints
from plyworks_workers.members import Members, reason_to_refuse

_POLL_SECONDS = 0.25
_OBJECT_STORE_BYTES = 80 * 2**20  # About Ray's minimum. Our messages never go there.

# A node that has gone silent is given up after about ten seconds, instead of a minute.
_HEALTH_CHECKS = {
    "health_check_initial_delay_ms": 5000,
    "health_check_period_ms": 1000,
    "health_check_timeout_ms": 3000,
    "health_check_failure_threshold": 3,
}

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
        self._stop = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: self._stop.set())

    def run_as_head(self, head_address: str) -> None:
        host, port = ray_setup.split_address(head_address)
        self._say_waiting("starting Ray")
        self._run(
            ray_setup.cluster_token(self._redis),
            lambda: False,
            node_ip_address=host,
            gcs_server_port=port,
            no_monitor=True,
            _system_config=_HEALTH_CHECKS,
        )

    def run_as_worker(self) -> None:
        while not (head := self._head_to_join()):
            if self._stop.wait(_POLL_SECONDS):
                return
        self._run(
            ray_setup.cluster_token(self._redis) if head.is_ours else None,
            lambda: ray_setup.read_head(self._redis) != head,
            node_ip_address=ray_setup.own_address_toward(ray_setup.split_address(head.address)[0]),
            gcs_address=head.address,
        )

    def _head_to_join(self) -> ray_setup.Head | None:
        note = "waiting for Ray's head"
        try:
            leader = self._members.leader()
            refusal = reason_to_refuse(leader, "ray")
            head = ray_setup.read_head(self._redis)
            if head and not refusal and ray_setup.accepts_connections(head.address):
                self._say_waiting("starting Ray")
                return head
            note = refusal or (f"{note} at {head.address}" if head else note)
            self._say_waiting(note)
        except redis.RedisError as error:
            note = str(explain(error, self._address))
        self._complaints.warn(note)
        return None

    def _run(self, token: str | None, is_outdated: Callable[[], bool], **parameters: Any) -> None:
        ray_setup.configure_ray(token)
        os.environ[NODE_URL_VARIABLE] = self._address.secret_url()
        shutil.rmtree(self._folder, ignore_errors=True)
        node = _start_node(self._cpus, self._folder, parameters)
        try:
            while not self._stop.wait(_POLL_SECONDS) and not node.dead_processes():
                with suppress(redis.RedisError):
                    if is_outdated():
                        break
        finally:
            self._end_workers_then_ray()

    def _end_workers_then_ray(self) -> None:
        processes = psutil.Process().children(recursive=True)
        by_pid = {process.pid: process for process in processes}
        workers = []
        with suppress(redis.RedisError):
            workers = [by_pid[it.pid] for it in self._members.alive() if it.pid in by_pid]
        for process in workers:  # Each hands its task back.
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        psutil.wait_procs(workers, timeout=1)
        # A raylet that is asked to go tells the head, which then sends nothing more its way.
        raylets = [it for it in processes if _name_of(it) == "raylet"]
        for process in raylets:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        psutil.wait_procs(raylets, timeout=1)
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    def _say_waiting(self, note: str) -> None:
        self._members.heartbeat(self._member_id, "waiting", note)


def _name_of(process: psutil.Process) -> str:
    try:
        return process.name()
    except psutil.NoSuchProcess:
        return ""


def _start_node(cpus: int, folder: str, parameters: dict[str, Any]) -> Any:
    # Ray's own launchers always start its API server, whose usage module asks cloud metadata
    # addresses where it is, even with reports turned off. These private classes can leave the
    # server out, which is why pyproject.toml holds Ray to one minor version.
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class QuietNode(Node):
        def start_api_server(self, **_: Any) -> None:
            pass

    settings: dict[str, Any] = {
        "num_cpus": cpus,
        "num_gpus": 0,  # With these two, it does not ask around for accelerators.
        "resources": {"TPU": 0},
        "object_store_memory": _OBJECT_STORE_BYTES,
        "temp_dir": folder,
        "include_dashboard": False,
        "include_log_monitor": False,
        "dashboard_agent_listen_port": 0,
    }
    is_head = "gcs_address" not in parameters
    ray_parameters = RayParams(**settings, **parameters)
    return QuietNode(ray_parameters, head=is_head, shutdown_at_exit=False, spawn_reaper=False)
