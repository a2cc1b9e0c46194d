"""The layout of a cluster, and the checks of the network addresses that it is given."""

import socket
from importlib.util import find_spec
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from plyworks_engine.errors import InputError
from plyworks_workers.backends import BackendName

DEFAULT_PORT = 6380  # Not 6379, which a system's own Redis is likely to have.

EVERY_ADDRESS = ("0.0.0.0", "::")


class LocalLayout(NamedTuple):
    workers: int
    backend: BackendName = "celery"
    ray_address: str | None = None  # An existing Ray cluster, whose CPUs are then the workers.
    listen: str | None = None  # The address on which other machines reach this one.
    port: int = DEFAULT_PORT
    fsync: Literal["acknowledged", "always", "everysec"] = "acknowledged"
    redis_mb: int | None = None  # By default, as it was last chosen.
    tls: bool = True  # These two matter only with `listen`.
    trusted_network: bool = False

    @property
    def needs_tls(self) -> bool:
        return self.tls and self.listen is not None


def parse_listen(text: str, default_port: int, own_port: int | None = None) -> tuple[str, int]:
    """Reads the address to listen on. Its port must be free, unless this cluster holds it."""
    text = text.strip()
    if text.count(":") > 1 and "[" not in text and "/" not in text:
        text = f"[{text}]"
    try:
        parts = urlsplit(f"//{text}")
        host, port = parts.hostname, parts.port or default_port
        if not host or parts.path or parts.query or parts.fragment or "@" in text:
            raise ValueError
        host.encode("idna")
    except ValueError:
        raise InputError(
            "--listen takes one of this machine's addresses, as ADDRESS or ADDRESS:PORT"
        ) from None
    _require_bindable(host, 0 if port == own_port else port)
    return host, port


def require_ray_can_listen(host: str) -> None:
    if host in EVERY_ADDRESS or ":" in host:
        raise InputError("Ray must know its own address: give --listen an IPv4 one of this machine")


def check_ray_address(backend: BackendName, ray_address: str | None) -> None:
    if backend == "ray" and find_spec("ray") is None:
        raise InputError("Ray is not installed: it needs Python 3.11 to 3.14. Use --backend celery")
    if ray_address is None:
        return
    if backend != "ray":
        raise InputError("--ray-address goes with --backend ray")
    host, _, port = ray_address.rpartition(":")
    is_host = host.isascii() and all(0 < len(label) < 64 for label in host.split("."))
    if not is_host or "/" in host or not port.isdecimal() or not 0 < int(port) < 2**16:
        raise InputError("--ray-address is the HOST:PORT that `ray start --head` printed")


def _require_bindable(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}{f', port {port}' if port else ''}: {cause}. Give one of this "
            "machine's addresses and a free port, as ADDRESS:PORT"
        ) from None
