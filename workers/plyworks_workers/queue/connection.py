"""Where Redis is, how to connect to it, and what its errors mean to a user."""

import os
import re
import socket
import ssl
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError, UnreachableError
from plyworks_workers.host.pinning import is_wrong_pin, pinned_context, split_pin, with_pin
from plyworks_workers.queue.failover import (
    Demoted,
    FollowsSentinels,
    LeavesReplicas,
    Place,
    Pool,
    SentinelRefusal,
    Sentinels,
)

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
    "is full: delete old jobs with `plyworks delete`, or raise its maxmemory (for a local "
    "cluster, with `plyworks up --redis-mb N`). Nothing stored was lost"
)
IS_A_REPLICA = "is a read-only replica: use its primary"
CANNOT_SAVE = (
    "is read-only, as it cannot write to its disk: make room there. Nothing stored was lost"
)
LACKS_REPLICAS = (
    "refuses writes, as it has fewer replicas than its min-replicas-to-write: bring a replica "
    "back, or lower that setting. Nothing stored was lost"
)

_SEE_UP = "For a local cluster, `plyworks up` on its machine prints the command for joining"

_MOST_CONNECTIONS = 10_000  # One for each thread that waits for a job. Redis has this limit too.

_TLS_OPTIONS = (
    "ssl_ca_certs",
    "ssl_certfile",
    "ssl_keyfile",
    "ssl_cert_reqs",
    "ssl_check_hostname",
)
_TLS_CHOICES = {
    "ssl_cert_reqs": ("required", "optional", "none"),
    "ssl_check_hostname": ("true", "false"),
}
_URL_FORMS = (
    "write it as redis://HOST:PORT/DB, rediss://HOST:PORT/DB, unix:///PATH or "
    "redis+sentinel://HOST:PORT,HOST:PORT/NAME/DB, with any special characters in a password "
    "percent-encoded"
)
_SENTINEL_URL = re.compile(r"(rediss?)\+sentinel://([^/?#]*@)?([^/?#@]+)/([^/?#@]+)(.*)")
_SENTINEL_PORT = 26379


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
    # Those who know where the primary of this name is. `host` and `port` are the first one's.
    sentinels: tuple[Place, ...] = ()
    primary_name: str = ""
    sentinel_username: str = ""
    sentinel_password: str = field(default="", repr=False)
    pin: str = ""  # Of the only certificate that is trusted.

    @classmethod
    def parse(cls, url: str) -> "RedisAddress":
        # A malformed URL is never quoted, since any part of it may be a piece of the password.
        url, pin = split_pin(url.strip())
        try:
            url, sentinels, primary_name = _without_sentinels(url)
            parts = urlsplit(url)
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
                sentinels=sentinels,
                primary_name=primary_name,
                sentinel_username=options.pop("sentinel_username", "") if sentinels else "",
                sentinel_password=options.pop("sentinel_password", "") if sentinels else "",
            )
        except ValueError:
            raise InputError(f"cannot read the Redis URL: {_URL_FORMS}") from None
        if options or (tls and address.tls is None):
            known = ", ".join(_TLS_OPTIONS)
            raise InputError(
                f"the Redis URL has an unknown option: rediss:// takes {known}, and Sentinels "
                "take sentinel_username and sentinel_password"
            )
        if pin and (address.tls != {} or sentinels):
            raise InputError("only a rediss:// URL without ssl options can pin a certificate")
        return replace(address, pin=pin, tls=None if address.tls is None else _checked_tls(tls))

    def __str__(self) -> str:
        if self.socket_path:
            return f"unix://{quote(self.socket_path)}"
        scheme = "redis" if self.tls is None else "rediss"
        place = f"{scheme}://{self.host_and_port}"
        if self.sentinels:
            hosts = ",".join(_as_text(*it) for it in self.sentinels)
            place = f"{scheme}+sentinel://{hosts}/{quote(self.primary_name, safe='')}"
        return place + (f"/{self.database}" if self.database else "")

    @property
    def host_and_port(self) -> str:
        return _as_text(self.host, self.port)

    @property
    def has_secret(self) -> bool:
        return bool(self.password or self.sentinel_password)

    @property
    def credentials(self) -> str:
        """The part of a URL before the host."""
        if not (self.username or self.password):
            return ""
        return f"{quote(self.username, safe='')}:{quote(self.password, safe='')}@"

    @property
    def tls_arguments(self) -> dict[str, Any]:
        """For redis-py's connections. There are none without TLS."""
        if self.tls is None:
            return {}
        return {
            "ssl_cert_reqs": "required",
            **self.tls,
            "ssl_check_hostname": self.tls.get("ssl_check_hostname") != "false",
            # From 3.13, Python alone refuses an authority made by a plain `openssl req -x509`.
            "ssl_exclude_verify_flags": [ssl.VERIFY_X509_STRICT],
        }

    def secret_url(self) -> str:
        """The whole URL, to hand to a child process in its environment."""
        options = {"db": str(self.database), **(self.tls or {})}
        if self.sentinel_username:
            options["sentinel_username"] = self.sentinel_username
        if self.sentinel_password:
            options["sentinel_password"] = self.sentinel_password
        query = "&".join(f"{name}={quote(value)}" for name, value in options.items())
        url = str(self).replace("://", f"://{self.credentials}", 1)
        return with_pin(f"{url}?{query}", self.pin)

    def connect(self) -> Redis:
        """A client that fails at once, since each caller knows best whether to try again."""
        options: dict[str, Any] = {"path": self.socket_path}
        if not self.socket_path:
            options = {"host": self.host, "port": self.port, **self.tls_arguments}
            options |= {"socket_keepalive": True, "socket_keepalive_options": KEEPALIVE}
        pool = Pool(
            connection_class=self.connection_class(),
            max_connections=_MOST_CONNECTIONS,
            db=self.database,
            username=self.username or None,
            password=self.password or None,
            socket_connect_timeout=CONNECT_SECONDS,
            socket_timeout=REPLY_SECONDS,
            # Once, for a pooled connection cut by a restart or a failover. Writes are idempotent.
            retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
            protocol=2,
            **options,
        )
        return redis.Redis.from_pool(pool)

    def connection_class(self) -> Any:
        if self.sentinels:
            return _class_behind_sentinels(self.secret_url())
        if self.socket_path:
            return _SocketConnection
        if self.pin:
            return _pinned_class(self.pin)
        return _PromptConnection if self.tls is None else _PromptTlsConnection


def _as_text(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _without_sentinels(url: str) -> tuple[str, tuple[Place, ...], str]:
    """A plain URL of the first Sentinel, then all of them, and the primary's name."""
    if not (found := _SENTINEL_URL.fullmatch(url)):
        return url, (), ""
    scheme, login, hosts, name, rest = found.groups("")
    listed = [urlsplit(f"//{it.strip()}") for it in hosts.split(",")]
    places = tuple((it.hostname or "", it.port or _SENTINEL_PORT) for it in listed)
    if not all(host for host, _ in places):
        raise ValueError
    return f"{scheme}://{login}{_as_text(*places[0])}{rest}", places, unquote(name)


@cache
def _class_behind_sentinels(url: str) -> Any:
    """One for each process, however many clients it has."""
    address = RedisAddress.parse(url)
    logins = [("", ""), (address.username, address.password)]
    if address.sentinel_username or address.sentinel_password:
        logins = [(address.sentinel_username, address.sentinel_password or address.password)]
    sentinels = Sentinels(address.sentinels, address.primary_name, logins, address.tls_arguments)
    plain = _PromptConnection if address.tls is None else _PromptTlsConnection
    return type("SentinelConnection", (FollowsSentinels, plain), {"sentinels": sentinels})


class _SocketConnection(LeavesReplicas, redis.UnixDomainSocketConnection):
    pass


class _PromptConnection(LeavesReplicas, redis.Connection):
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


@cache
def _pinned_class(pin: str) -> Any:
    class PinnedConnection(_PromptTlsConnection):
        def _wrap_socket_with_ssl(self, sock: socket.socket) -> ssl.SSLSocket:
            return pinned_context(pin).wrap_socket(sock)

    return PinnedConnection


def _checked_tls(options: dict[str, str]) -> dict[str, str]:
    """With absolute paths, since they go to processes in other folders."""
    checked = dict(options)
    for name, value in options.items():
        if choices := _TLS_CHOICES.get(name):
            if value not in choices:
                listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
                raise InputError(f"in the Redis URL, {name} is {listed}")
        elif os.access(value, os.R_OK):
            checked[name] = str(Path(value).absolute())
        else:
            raise InputError(f"cannot read {value}, which the Redis URL names as {name}")
    return checked


def explain(error: redis.RedisError, address: RedisAddress) -> ClusterError:
    """The cause and the remedy, in the user's terms."""
    text = str(error)
    if isinstance(error, SentinelRefusal):
        return ClusterError(
            f"a Sentinel of {address} refused the login ({text.rstrip('.')}): check "
            "sentinel_username and sentinel_password in the URL. That user needs "
            "+sentinel|get-master-addr-by-name"
        )
    if isinstance(error, redis.AuthenticationError) or "NOAUTH" in text or "WRONGPASS" in text:
        return ClusterError(
            f"Redis at {address} refused the login: check the password in the URL or the "
            "password file"
        )
    if is_wrong_pin(error):
        return ClusterError(
            f"Redis at {address} shows another certificate than the one that the URL pins, so "
            f"nothing was sent to it. {_SEE_UP}"
        )
    if isinstance(error, redis.exceptions.NoPermissionError) and "'eval'" in text:
        return UnreachableError(
            f"Redis at {address} lacks a script, and this user may not send one. Unless that "
            "cluster is just starting, it runs another release of Plyworks: install the same one"
        )
    if "CERTIFICATE_VERIFY_FAILED" in text:
        cause = text.partition("verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        remedy = _remedy_for_certificate(cause, address)
        return ClusterError(
            f"the certificate of Redis at {address} is not trusted ({cause}): {remedy}"
        )
    if isinstance(error, Demoted):
        return UnreachableError(f"Redis at {address} {IS_A_REPLICA}")
    if isinstance(error, redis.ConnectionError | redis.TimeoutError):
        return UnreachableError(f"cannot reach Redis at {address}: {text}")
    if isinstance(error, redis.OutOfMemoryError) or "OOM " in text:
        return ClusterError(f"Redis at {address} {IS_FULL}")
    if "MISCONF" in text:
        return ClusterError(f"Redis at {address} {CANNOT_SAVE}")
    if "NOREPLICAS" in text:
        return ClusterError(f"Redis at {address} {LACKS_REPLICAS}")
    if "scripts without any input keys" in text:
        return ClusterError(
            f"Redis at {address} is ElastiCache Serverless, which cannot run Plyworks's scripts: "
            "use a node-based cache with cluster mode disabled"
        )
    if isinstance(error, redis.InvalidResponse):
        return ClusterError(f"what answers at {address} is not Redis")
    return ClusterError(f"Redis at {address} refused a command: {text}")


def _remedy_for_certificate(cause: str, address: RedisAddress) -> str:
    if "mismatch" in cause and address.sentinels:
        return (
            "list the Sentinels by names that their certificates carry. If the primary's has none "
            "of those, monitor it by its own name, with resolve-hostnames and announce-hostnames"
        )
    if "mismatch" in cause:
        return "use a name that it was made for"
    if "expired" in cause or "not yet valid" in cause:
        return "renew it, or correct this machine's clock"
    if authority := (address.tls or {}).get("ssl_ca_certs"):
        return f"check that {authority} holds the authority that signed it, and any above that one"
    return (
        "give its authority as ?ssl_ca_certs=FILE in the URL, or keep the #sha256= that `plyworks "
        "up` printed"
    )


@contextmanager
def explaining(address: RedisAddress) -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        explained = explain(error, address)
        if address.host and address.tls is None and "reset by peer" in str(error):
            explained = UnreachableError(f"{explained}. If it uses TLS, write rediss://. {_SEE_UP}")
        raise explained from None
