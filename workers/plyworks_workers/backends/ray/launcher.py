"""Starts a node of our own, by Ray's private classes.

`ray start` refuses to join a head under the setting that keeps Ray from looking for its address
outside. In the release that it knows, this also leaves out a head's API server and the wait for
agents, and learns sooner that the head has given the node up.
"""

import json
from importlib import import_module
from importlib.metadata import version
from typing import Any

from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.backends.ray.bootstrap import NodePlan

_KNOWN_RELEASES = ("2.61.",)
_UNANSWERED_CHECKS = 4


def knows_this_release() -> bool:
    return version("ray").startswith(_KNOWN_RELEASES)


def versions_of_head(address: str) -> tuple[str, str] | None:
    """Of Ray and of Python. Ray's own check may never be reached if the first differs."""
    try:
        client = import_module("ray._raylet").GcsClient(address=address)
        facts = json.loads(client.internal_kv_get(b"CLUSTER_METADATA", b"cluster", timeout=10))
        return facts["ray_version"], facts["python_version"]
    except Exception:
        return None


class LightNode:
    def __init__(self, plan: NodePlan) -> None:
        self._node = _start_node(plan)
        self._unanswered = 0
        self._can_ask = knows_this_release()

    def trouble(self) -> str | None:
        if dead := self._node.dead_processes():
            return f"{dead[0][0]} has ended"
        is_counted = _is_counted_alive(self._node) if self._can_ask else True
        if is_counted is False:  # The raylet itself can take a minute to find out.
            return "head has given this node up"
        self._unanswered = 0 if is_counted else self._unanswered + 1
        return "head does not answer" if self._unanswered >= _UNANSWERED_CHECKS else None


def _start_node(plan: NodePlan) -> Any:
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class QuietNode(Node):
        def start_api_server(self, **_: Any) -> None:
            pass  # Its usage module would ask cloud metadata addresses, even with reports off.

        def start_raylet(self, *arguments: Any, **keywords: Any) -> None:
            if knows_this_release():
                _announce_agents(self, agent_port)
            super().start_raylet(*arguments, **keywords)

    agent_port = bootstrap.free_port(plan.own_address)
    settings: dict[str, Any] = {
        "node_ip_address": plan.own_address,
        "num_cpus": plan.cpus,
        "num_gpus": 0,
        "resources": dict(bootstrap.NO_ACCELERATORS),
        "object_store_memory": bootstrap.OBJECT_STORE_BYTES,
        "temp_dir": plan.folder,
        "include_dashboard": False,
        "include_log_monitor": False,
        "dashboard_agent_listen_port": 0,
        "runtime_env_agent_port": agent_port,
    }
    if plan.is_head:
        port, checks = bootstrap.split_address(plan.head_address)[1], dict(bootstrap.HEALTH_CHECKS)
        settings |= {"gcs_server_port": port, "no_monitor": True, "_system_config": checks}
    else:
        settings["gcs_address"] = plan.head_address
    node = QuietNode(
        RayParams(**settings), head=plan.is_head, shutdown_at_exit=False, spawn_reaper=False
    )
    node.check_version_info()  # type: ignore[no-untyped-call]
    return node


def _announce_agents(node: Any, runtime_env_port: int) -> None:
    """A raylet waits for its agents to write these, and on a busy machine dies waiting."""
    from ray import _raylet

    raylet: Any = _raylet
    folder, node_id = node.get_session_dir_path(), node.node_id
    raylet.persist_port(folder, node_id, raylet.RUNTIME_ENV_AGENT_PORT_NAME, runtime_env_port)
    for name in ("METRICS_AGENT", "METRICS_EXPORT", "DASHBOARD_AGENT_LISTEN"):
        raylet.persist_port(folder, node_id, getattr(raylet, f"{name}_PORT_NAME"), -1)  # Not used.


def _is_counted_alive(node: Any) -> bool | None:
    """None if the head does not answer."""
    import ray

    try:
        own_id = ray.NodeID.from_hex(node.node_id)
        return bool(node.get_gcs_client().check_alive([own_id], timeout=2)[0])
    except ray.exceptions.RayError:
        return None
