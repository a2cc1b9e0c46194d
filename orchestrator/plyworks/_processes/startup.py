"""What `plyworks up` does: settle the layout, start it, and wait until it takes tasks."""

import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from plyworks._documents import Document, cluster_document
from plyworks._processes.home import Home
from plyworks._processes.layout import DEFAULT_PORT, LocalLayout
from plyworks._processes.local import LocalCluster
from plyworks._processes.parts import FAILING_NOTE, check_ray_address
from plyworks._store.jobs import JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.backends.ray_setup import accepts_connections
from plyworks_workers.connection import RedisAddress, explaining
from plyworks_workers.errors import ClusterError
from plyworks_workers.members import usable_cores

_READY_SECONDS = 120  # Not counting the time spent compiling.
_EVERY_ADDRESS = ("0.0.0.0", "::")


class Started(NamedTuple):
    layout: LocalLayout
    cluster: Document
    password_file: Path


def bring_up(say: Callable[[str], None], listen: str | None, **choices: Any) -> Started:
    """What is not chosen stays as a running cluster has it."""
    local = LocalCluster(Home())
    layout = local.layout() or LocalLayout(usable_cores())
    chosen = {name: it for name, it in choices.items() if it is not None}
    if "backend" in chosen or "ray_address" in chosen:
        chosen = {"backend": "ray", "ray_address": None} | chosen
    layout = layout._replace(**chosen)
    if listen is not None:
        host, port = _parse_listen(listen)
        if (host, port) != (layout.listen, layout.port):
            _require_bindable(host, port)
        layout = layout._replace(listen=host, port=port)
    _check(layout)
    local.up(layout)
    return Started(layout, _await_ready(local, layout, say), local.home.password_file)


def join_command(layout: LocalLayout) -> str | None:
    if layout.listen is None:
        return None
    host = socket.gethostname() if layout.listen in _EVERY_ADDRESS else layout.listen
    address = RedisAddress(host, layout.port)
    return f"plyworks worker --redis {address} --password-file plyworks-password"


def _check(layout: LocalLayout) -> None:
    check_ray_address(layout.backend, layout.ray_address)
    if layout.backend == "ray" and layout.listen in _EVERY_ADDRESS:
        raise InputError("Ray must know its own address: give --listen one of this machine's")
    if layout.ray_address and not accepts_connections(layout.ray_address):
        raise ClusterError(f"cannot reach Ray's head at {layout.ray_address}")


def _await_ready(local: LocalCluster, layout: LocalLayout, say: Callable[[str], None]) -> Document:
    address = local.home.redis_address()
    store, said = JobStore(address.connect()), set()
    deadline = time.monotonic() + _READY_SECONDS
    while time.monotonic() < deadline:
        with explaining(address):
            cluster = cluster_document(store, address)
        if _is_ready(cluster, layout, local.process_ids()):
            return cluster
        for note in {worker["note"] or "" for worker in cluster["waiting_workers"]}:
            if FAILING_NOTE in note:
                raise ClusterError(f"{note}. {local.log_tail()}")
            if note.startswith("compiling"):
                deadline = time.monotonic() + _READY_SECONDS
                if note not in said:
                    said.add(note)
                    say(note)
        time.sleep(0.1)
    raise ClusterError(f"the local cluster did not become ready. {local.log_tail()}")


def _is_ready(cluster: Document, layout: LocalLayout, own_pids: set[int]) -> bool:
    orchestrators, workers = cluster["orchestrators"], cluster["workers"]
    if not any(it["leads"] for it in orchestrators):
        return False
    if layout.ray_address:
        return bool(workers) or any(it["note"] for it in orchestrators)
    own = [sum(it["pid"] in own_pids for it in members) for members in (orchestrators, workers)]
    return own[0] >= 1 and own[1] >= layout.workers


def _parse_listen(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text.strip()}")
        if parts.hostname and not parts.path and not parts.username:
            return parts.hostname, parts.port or DEFAULT_PORT
    except ValueError:
        pass
    raise InputError("--listen takes one of this machine's addresses, as ADDRESS or ADDRESS:PORT")


def _require_bindable(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}. Give one of this machine's "
            "addresses and a free port, as ADDRESS:PORT"
        ) from None
