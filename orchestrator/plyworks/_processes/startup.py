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
from plyworks._processes.parts import usable_cores
from plyworks._store.jobs import JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.connection import RedisAddress, explaining
from plyworks_workers.errors import ClusterError

_READY_SECONDS = 120  # Not counting the time spent compiling.


class Started(NamedTuple):
    layout: LocalLayout
    cluster: Document
    password_file: Path


def bring_up(say: Callable[[str], None], listen: str | None, **choices: Any) -> Started:
    """What is not chosen stays as a running cluster has it."""
    local = LocalCluster(Home())
    layout = local.layout() or LocalLayout(usable_cores())
    layout = layout._replace(**{name: it for name, it in choices.items() if it is not None})
    if listen is not None:
        host, port = _parse_listen(listen)
        if (host, port) != (layout.listen, layout.port):
            _require_bindable(host, port)
        layout = layout._replace(listen=host, port=port)
    local.up(layout)
    return Started(layout, _await_ready(local, layout, say), local.home.password_file)


def join_command(layout: LocalLayout) -> str | None:
    if layout.listen is None:
        return None
    host = socket.gethostname() if layout.listen in ("0.0.0.0", "::") else layout.listen
    address = RedisAddress(host, layout.port)
    return f"plyworks worker --redis {address} --password-file plyworks-password"


def _await_ready(local: LocalCluster, layout: LocalLayout, say: Callable[[str], None]) -> Document:
    address = local.home.redis_address()
    store, said = JobStore(address.connect()), set()
    deadline = time.monotonic() + _READY_SECONDS
    while time.monotonic() < deadline:
        with explaining(address):
            cluster = cluster_document(store, address)
        ours = local.process_ids()
        ready = [worker for worker in cluster["workers"] if worker["pid"] in ours]
        leads = any(it["leads"] for it in cluster["orchestrators"])
        stands = any(it["pid"] in ours for it in cluster["orchestrators"])
        if len(ready) >= layout.workers and leads and stands:
            return cluster
        for note in {worker["note"] or "" for worker in cluster["waiting_workers"]}:
            if note.startswith("compiling"):
                deadline = time.monotonic() + _READY_SECONDS
                if note not in said:
                    said.add(note)
                    say(note)
        time.sleep(0.1)
    raise ClusterError(f"the local cluster did not become ready. {local.log_tail()}")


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
