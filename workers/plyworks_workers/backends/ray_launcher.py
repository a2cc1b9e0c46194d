"""The only use of Ray's private classes: starting a node, and asking after it."""

import socket
from typing import Any

_OBJECT_STORE_BYTES = 80 * 2**20  # About Ray's minimum. Our messages never go there.


def start_node(cpus: int, folder: str, parameters: dict[str, Any]) -> Any:
    # Ray's own launchers always start its API server, whose usage module asks cloud metadata
    # addresses where it is, even with reports turned off. These private classes can leave the
    # server out, which is why pyproject.toml holds Ray to one minor version.
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class QuietNode(Node):
        def start_api_server(self, **_: Any) -> None:
            pass

        def start_raylet(self, *arguments: Any, **keywords: Any) -> None:
            _announce_agents(self, agent_port)
            super().start_raylet(*arguments, **keywords)

    with socket.create_server((parameters["node_ip_address"], 0)) as unused:
        agent_port = unused.getsockname()[1]
    settings: dict[str, Any] = {
        "num_cpus": cpus,
        "num_gpus": 0,  # With these two, it does not ask around for accelerators.
        "resources": {"TPU": 0},
        "object_store_memory": _OBJECT_STORE_BYTES,
        "temp_dir": folder,
        "include_dashboard": False,
        "include_log_monitor": False,
        "dashboard_agent_listen_port": 0,
        "runtime_env_agent_port": agent_port,
    }
    is_head = "gcs_address" not in parameters
    ray_parameters = RayParams(**settings, **parameters)
    node = QuietNode(ray_parameters, head=is_head, shutdown_at_exit=False, spawn_reaper=False)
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


def is_counted_alive(node: Any) -> bool | None:
    """None if the head does not answer."""
    import ray

    try:
        own_id = ray.NodeID.from_hex(node.node_id)
        return bool(node.get_gcs_client().check_alive([own_id], timeout=2)[0])
    except ray.exceptions.RayError:
        return None
