"""Where Redis is, how to connect to it, and what its errors mean to a user."""

import os
import socket
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from plyworks_engine.errors import InputError
from plyworks_workers.queue.errors import ClusterError, UnreachableError

# redis-py's annotations cover its blocking and asyncio clients at once, and fit neither.
Redis = Any

URL_VARIABLE = "PLYWORKS_REDIS_URL"

CONNECT_SECONDS = 1.5
REPLY_SECONDS = 3.0

# A connection that a partition cut must fail within seconds, or it outlives the partition.
KEEPALIVE = {
    getattr(socket, name): value
    for name, value in [
        ("TCP_KEEPIDLE", 2),
        ("TCP_KEEPINTVL", 1),
        ("TCP_KEEPCNT", 3),
        ("TCP_USER_TIMEOUT", 5000),
    ]
    if hasattr(socket, name)
}

IS_FULL = (
    "is full: delete old jobs with `plyworks delete`, or raise its maxmemory. Nothing stored was "
    "lost"
)
IS_A_REPLICA = "is a read-only replica: use its primary"
CANNOT_SAVE = (
    "is read-only, as it cannot write to its disk: make room there. Nothing stored was lost"
)

_MOST_CONNECTIONS = 10_000  # One for each thread that waits for a job. Redis has this limit too.

_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_cert_reqs")
_URL_FORMS = (
    "write it as redis://HOST:PORT/DB, rediss://HOST:PORT/DB or unix:///PATH, with any special "
    "characters in a password percent-encoded"
)


@dataclass(frozen=True)
class RedisAddress:
    """A parsed Redis URL. Neither `str` nor `repr` shows the password."""

    host: str = ""
    port: int = 6379
    socket_path: str = ""
    database: int = 0
    tls: dict[str, str] | None = None
    username: str = ""
    password: str = field(default="", repr=False)

    @classmethod
    def parse(cls, url: str) -> "RedisAddress":
        # A malformed URL is never quoted, since any part of it may be a piece of the password.
        try:
            parts = urlsplit(url.strip())
            options = dict(parse_qsl(parts.query))
            is_socket = parts.scheme == "unix"
            if parts.scheme not in ("redis", "rediss", "unix") or parts.fragment:
                raise ValueError
            if not (parts.path if is_socket else parts.hostname) or "@" in parts.query:
                raise ValueError
            tls = {name: options.pop(name) for name in _TLS_OPTIONS if name in options}
            address = cls(
                host=parts.hostname or "",
                port=parts.port or 6379,
                socket_path=unquote(parts.path) if is_socket else "",
                database=int(options.pop("db", 0 if is_socket else parts.path.strip("/") or 0)),
                tls=tls if parts.scheme == "rediss" else None,
                username=options.pop("username", unquote(parts.username or "")),
                password=options.pop("password", unquote(parts.password or "")),
            )
        except ValueError:
            raise InputError(f"cannot read the Redis URL: {_URL_FORMS}") from None
        if options or (tls and address.tls is None):
            known = ", ".join(_TLS_OPTIONS)
            raise InputError(f"the Redis URL has an unknown option: rediss:// takes {known}")
        return replace(address, tls=None if address.tls is None else _checked_tls(tls))

    def __str__(self) -> str:
        if self.socket_path:
            return f"unix://{quote(self.socket_path)}"
        scheme = "redis" if self.tls is None else "rediss"
        return f"{scheme}://{self.host_and_port}" + (f"/{self.database}" if self.database else "")

    @property
    def host_and_port(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def credentials(self) -> str:
        """The part of a URL before the host."""
        if not (self.username or self.password):
            return ""
        return f"{quote(self.username, safe='')}:{quote(self.password, safe='')}@"

    def secret_url(self) -> str:
        """The whole URL, to hand to a child process in its environment."""
        options = {"db": str(self.database), **(self.tls or {})}
        query = "&".join(f"{name}={quote(value)}" for name, value in options.items())
        return str(self).replace("://", f"://{self.credentials}", 1) + f"?{query}"

    def connect(self) -> Redis:
        """A client that fails at once, since each caller knows best whether to try again."""
        options: dict[str, Any] = {"path": self.socket_path}
        kind: Any = redis.UnixDomainSocketConnection
        if not self.socket_path:
            options = {"host": self.host, "port": self.port, **(self.tls or {})}
            options |= {"socket_keepalive": True, "socket_keepalive_options": KEEPALIVE}
            kind = _PromptConnection if self.tls is None else _PromptTlsConnection
        pool = redis.ConnectionPool(
            connection_class=kind,
            max_connections=_MOST_CONNECTIONS,
            db=self.database,
            username=self.username or None,
            password=self.password or None,
            socket_connect_timeout=CONNECT_SECONDS,
            socket_timeout=REPLY_SECONDS,
            # Once, for a pooled connection that a restart of Redis closed. Writes are idempotent.
            retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
            protocol=2,
            **options,
        )
        return redis.Redis.from_pool(pool)


class _PromptConnection(redis.Connection):
    """The socket's own timeout covers neither the name's look-up nor its further addresses."""

    def _connect(self) -> Any:
        outcome: Future[Any] = Future()
        connect: Any = super()._connect

        def attempt() -> None:
            try:
                outcome.set_result(connect())
            except UnicodeError:
                outcome.set_exception(OSError("that is not a host name"))
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        return outcome.result(REPLY_SECONDS)


class _PromptTlsConnection(_PromptConnection, redis.SSLConnection):
    pass


def _checked_tls(options: dict[str, str]) -> dict[str, str]:
    """With absolute paths, since they go to processes in other folders."""
    checked = dict(options)
    for name, value in options.items():
        if name == "ssl_cert_reqs":
            if value not in ("required", "optional", "none"):
                raise InputError("in the Redis URL, ssl_cert_reqs is required, optional or none")
        elif os.access(value, os.R_OK):
            checked[name] = str(Path(value).absolute())
        else:
            raise InputError(f"cannot read {value}, which the Redis URL names as {name}")
    return checked


def explain(error: redis.RedisError, address: RedisAddress) -> ClusterError:
    """The cause and the remedy, in the user's terms."""
    text = str(error)
    if isinstance(error, redis.AuthenticationError) or "NOAUTH" in text or "WRONGPASS" in text:
        return ClusterError(
            f"Redis at {address} refused the login: check the password in the URL or the "
            "password file"
        )
    if "CERTIFICATE_VERIFY_FAILED" in text:
        cause = text.partition("verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return ClusterError(
            f"the certificate of Redis at {address} is not trusted ({cause}): use a name that it "
            "was made for, and give its authority as ?ssl_ca_certs=FILE in the URL"
        )
    if isinstance(error, redis.ConnectionError | redis.TimeoutError):
        return UnreachableError(f"cannot reach Redis at {address}: {text}")
    if isinstance(error, redis.OutOfMemoryError) or "OOM " in text:
        return ClusterError(f"Redis at {address} {IS_FULL}")
    if isinstance(error, redis.ReadOnlyError) or "READONLY" in text:
        return ClusterError(f"Redis at {address} {IS_A_REPLICA}")
    if "MISCONF" in text:
        return ClusterError(f"Redis at {address} {CANNOT_SAVE}")
    if isinstance(error, redis.InvalidResponse):
        return ClusterError(f"what answers at {address} is not Redis")
    return ClusterError(f"Redis at {address} refused a command: {text}")


@contextmanager
def explaining(address: RedisAddress) -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        explained = explain(error, address)
        if address.host and address.tls is None and "reset by peer" in str(error):
            explained = UnreachableError(f"{explained}. If it uses TLS, write rediss://")
        raise explained from None
