"""What must be settled before Ray is imported, and how our Ray nodes find their head."""

import os
import secrets
import socket
from typing import NamedTuple

from plyworks_workers.errors import ClusterError
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis, RedisAddress

LOOPBACK = "127.0.0.1"

# A node's own URL for Redis, which it may know by another name than the orchestrator does.
NODE_URL_VARIABLE = "PLYWORKS_NODE_REDIS_URL"
# Where a head has been given another HOME, its workers go back to this one.
REAL_HOME_VARIABLE = "PLYWORKS_REAL_HOME"

NO_ACCELERATORS = {"TPU": 0}  # With this and no GPUs, Ray does not ask around for any.
# Ray would run workers at nice 15, where a bot on a clock loses its time to any other load.
NORMAL_PRIORITY = {"RAY_worker_niceness": "0"}
OBJECT_STORE_BYTES = 80 * 2**20  # About Ray's minimum. Our messages never go there.
# A node that has gone silent is given up after about ten seconds, instead of a minute.
HEALTH_CHECKS = {
    "health_check_initial_delay_ms": 5000,
    "health_check_period_ms": 1000,
    "health_check_timeout_ms": 3000,
    "health_check_failure_threshold": 3,
}

_RAY = keys.PREFIX + "ray"


class Head(NamedTuple):
    address: str
    instance: str  # Changes when the head starts again, so that nodes know to join anew.
    is_ours: bool


class NodePlan(NamedTuple):
    own_address: str
    head_address: str  # HOST:PORT.
    is_head: bool
    cpus: int
    folder: str


def configure_ray(token: str | None) -> None:
    """Left to itself, Ray sends usage reports and looks for its address in the outside world."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_USAGE_STATS_REPORT_URL"] = "nowhere"  # Or a head reports that reports are off.
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
    # Despite its name, this makes Ray on any system use loopback unless it is given an address.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    os.environ.setdefault("RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", "0")  # Older releases warn of it.
    os.environ.setdefault("RAY_DEFAULT_PYTHON_VERSION_MATCH_LEVEL", "minor")
    os.environ.setdefault("RAY_ROTATION_MAX_BYTES", str(10 * 2**20))
    os.environ |= NORMAL_PRIORITY
    if token:
        os.environ |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token}
        for name in ("RAY_ADDRESS", "RAY_REDIS_ADDRESS"):  # They describe some other cluster.
            os.environ.pop(name, None)


def cluster_token(redis: Redis) -> str:
    """Ray runs any code that it is sent, so ours admits only those who can read our Redis."""
    if not redis.hexists(_RAY, "token"):
        redis.hsetnx(_RAY, "token", secrets.token_hex(32))
    return str(redis.hget(_RAY, "token").decode())


def publish_head(redis: Redis, head: Head) -> None:
    if read_head(redis) != head:
        redis.hset(_RAY, mapping=head._asdict() | {"is_ours": int(head.is_ours)})


def read_head(redis: Redis) -> Head | None:
    address, instance, is_ours = redis.hmget(_RAY, Head._fields)
    return Head(address.decode(), instance.decode(), is_ours == b"1") if address else None


def publish_driver(redis: Redis, driver: str) -> None:
    redis.hset(_RAY, "driver", driver)


def read_driver(redis: Redis) -> str:
    """The ID of the latest leading orchestrator's connection to Ray."""
    return str((redis.hget(_RAY, "driver") or b"").decode())


def new_worker_id(driver: str) -> str:
    return f"{driver}-{secrets.token_hex(6)}"


def works_for(member_id: str, driver: str) -> bool:
    return member_id.startswith(f"{driver}-")


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def free_port(host: str) -> int:
    with socket.create_server((host, 0)) as unused:
        return int(unused.getsockname()[1])


def accepts_connections(address: str) -> bool:
    try:
        socket.create_connection(split_address(address), timeout=1).close()
    except OSError:
        return False
    return True


def own_address_toward(host: str) -> str:
    """The address from which this machine reaches that host. No packet is sent."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((host, 9))
            return str(probe.getsockname()[0])
    except OSError as error:
        raise ClusterError(f"Ray needs an IPv4 route to {host}: {error.strerror}") from None


def own_address_beside(redis: RedisAddress) -> str:
    return LOOPBACK if redis.socket_path else own_address_toward(redis.host)
