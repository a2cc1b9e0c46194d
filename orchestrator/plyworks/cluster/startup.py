"""`plyworks up`: chooses the layout, starts the cluster, and waits until it takes tasks."""

import shlex
import socket
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from plyworks.cluster.home import Home
from plyworks.cluster.joining import joining_address
from plyworks.cluster.layout import (
    DEFAULT_PORT,
    EVERY_ADDRESS,
    LocalLayout,
    check_ray_address,
    parse_listen,
    require_ray_can_listen,
)
from plyworks.cluster.local import LocalCluster
from plyworks.store.documents import Document, cluster_document
from plyworks.store.jobs import JobStore
from plyworks_engine.errors import InputError
from plyworks_workers.backends.ray.bootstrap import accepts_connections
from plyworks_workers.errors import ClusterError, UnreachableError
from plyworks_workers.host.pinning import with_pin
from plyworks_workers.queue.connection import explaining

_READY_SECONDS = 300


class Started(NamedTuple):
    layout: LocalLayout
    cluster: Document
    home: Home


def bring_up(say: Callable[[str], None], listen: str | None, **choices: Any) -> Started:
    """Starts the local cluster. A setting that is not given keeps a running cluster's value."""
    local = LocalCluster(Home())
    chosen = {name: it for name, it in choices.items() if it is not None}
    if "backend" in chosen or "ray_address" in chosen:
        chosen = {"backend": "ray", "ray_address": None} | chosen
    if listen is not None:  # What was safe enough at one address need not be at another.
        chosen = {"tls": True, "trusted_network": False} | chosen

    def choose(layout: LocalLayout) -> LocalLayout:
        layout = layout._replace(**chosen)
        if listen is not None:
            host, port = parse_listen(listen, DEFAULT_PORT, layout.port if layout.listen else None)
            layout = layout._replace(listen=host, port=port)
        if layout.listen is None and chosen.keys() & {"tls", "trusted_network"}:
            raise InputError("--tls, --no-tls and --trusted-network go with --listen")
        _check(layout)
        return layout

    return _await_ready(local, local.up(choose), say)


def join_command(started: Started) -> str | None:
    layout, home = started.layout, started.home
    if layout.listen is None:
        return None
    host = socket.gethostname() if layout.listen in EVERY_ADDRESS else layout.listen
    address = joining_address(home, layout, host)
    url = with_pin(str(address).replace("://", f"://{address.username}@"), address.pin)
    options = ["--redis", url, "--password-file", str(home.join_password_file)]
    # A worker that followed Redis's word could be led to anybody's Ray, and would run its code.
    return shlex.join(["plyworks", "worker", *options, "--backend", layout.backend])


def _check(layout: LocalLayout) -> None:
    check_ray_address(layout.backend, layout.ray_address)
    if layout.backend == "ray" and layout.listen:
        require_ray_can_listen(layout.listen)
        if not layout.trusted_network:
            raise InputError(
                "with Ray, whoever joins can run programs as you on this machine, and Ray's "
                "traffic is not encrypted. Use --backend celery, or accept both with "
                "--trusted-network"
            )
    if layout.ray_address and not accepts_connections(layout.ray_address):
        raise ClusterError(f"cannot reach Ray's head at {layout.ray_address}")


def _await_ready(local: LocalCluster, layout: LocalLayout, say: Callable[[str], None]) -> Started:
    address = local.home.redis_address()
    store = JobStore(address.connect())
    deadline = time.monotonic() + _READY_SECONDS
    while time.monotonic() < deadline:
        with local.unchanging():
            if not local.is_running():
                raise ClusterError(f"the local cluster has stopped. {local.log_tail()}")
            if (present := local.layout() or layout) != layout:
                say(f"another `up` has changed the cluster meanwhile: {_changes(layout, present)}")
                layout = present
        try:
            with explaining(address):
                cluster = cluster_document(store, address)
                local.require_parts_can_start(store.redis)
        except UnreachableError:  # Redis is being started again.
            time.sleep(0.1)
            continue
        if problem := cluster["redis"]["problem"]:  # No worker can report to such a Redis.
            raise ClusterError(f"{problem}. The cluster runs, and its jobs can be read and deleted")
        if _is_ready(cluster, layout, local.process_ids()):
            return Started(layout, cluster, local.home)
        time.sleep(0.1)
    raise ClusterError(f"the local cluster did not become ready. {local.log_tail()}")


def _changes(before: LocalLayout, after: LocalLayout) -> str:
    changed = (name for name in after._fields if getattr(before, name) != getattr(after, name))
    return ", ".join(f"{name} is {getattr(after, name)}" for name in changed)


def _is_ready(cluster: Document, layout: LocalLayout, own_pids: set[int]) -> bool:
    orchestrators, workers = cluster["orchestrators"], cluster["workers"]
    if not any(it["leads"] for it in orchestrators):
        return False
    if layout.ray_address:  # There, workers start with the first job.
        return True
    own = [sum(it["pid"] in own_pids for it in members) for members in (orchestrators, workers)]
    return own[0] >= 1 and own[1] >= layout.workers
