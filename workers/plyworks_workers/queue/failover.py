"""Connections that leave a Redis which is no longer the primary."""

import socket
import ssl
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

Place = tuple[str, int]

_ASKING_SECONDS = 1.0
_CONNECT_SECONDS, _REPLY_SECONDS = 1.5, 3.0
_SIGNS_OF_A_REPLICA = ("READONLY", "UNBLOCKED force unblock")
_REFUSALS = (redis.AuthenticationError, redis.exceptions.NoPermissionError)
_NAME_MISMATCHES = (62, 64)  # OpenSSL's codes, for a host name and for an IP address.


class Demoted(redis.ConnectionError):
    """A replica answered. A new connection to the same address may reach the primary."""


class SentinelRefusal(redis.AuthenticationError):
    """A Sentinel's users are its own, so the login for Redis may well be right."""


class LeavesReplicas(redis.connection.AbstractConnection):
    has_met_a_replica = False

    def read_response(self, *arguments: Any, **options: Any) -> Any:
        read: Any = super().read_response
        try:
            return read(*arguments, **options)
        except redis.ResponseError as error:
            is_read_only = isinstance(error, redis.ReadOnlyError | redis.exceptions.MasterDownError)
            if not (is_read_only or any(sign in str(error) for sign in _SIGNS_OF_A_REPLICA)):
                raise
            leave: Any = self.disconnect
            leave()
            self.has_met_a_replica = True
            raise Demoted(str(error)) from None


class Pool(redis.ConnectionPool):
    """When one connection has met a replica, the idle ones lead there too."""

    def release(self, connection: Any) -> None:
        if connection.has_met_a_replica:
            connection.has_met_a_replica = False
            self.disconnect(inuse_connections=False)
        super().release(connection)


class Sentinels:
    """Finds the primary, and cuts this process's connections to any earlier one.

    redis-py and kombu wait for an error instead. But a frozen primary gives none, and a replaced
    one takes writes for ten more seconds, which are then lost.
    """

    def __init__(
        self, places: Sequence[Place], name: str, logins: Sequence[tuple[str, str]], tls: Any
    ) -> None:
        self._name = name
        self._places = list(places)
        self._logins = list(logins)
        self._tls = {"ssl": True, **tls} if tls else {}
        self.certified_names: dict[Place, str] = {}
        self._clients: dict[Place, Any] = {}
        self._sockets: WeakKeyDictionary[socket.socket, Place] = WeakKeyDictionary()
        self._lock = threading.Lock()
        self._is_watching = False

    def primary(self) -> Place:
        """By the first Sentinel that knows, which is then asked first."""
        failure: Exception | None = None
        for place in self._places:
            try:
                found = self._ask(place)
            except _REFUSALS as error:
                failure = SentinelRefusal(str(error))
                continue
            except redis.RedisError as error:
                failure = failure if isinstance(failure, SentinelRefusal) else error
                continue
            if found:
                self._places = [place, *(it for it in self._places if it != place)]
                return found[0].decode(), int(found[1])
            failure = redis.ResponseError(f"its Sentinel knows no primary named {self._name!r}")
        if isinstance(failure, redis.AuthenticationError | redis.ResponseError):
            raise failure
        raise redis.ConnectionError(f"no Sentinel answers ({str(failure).rstrip('.')})")

    def names_for(self, primary: Place) -> list[str]:
        """Those that its certificate may carry, beginning with the one that it had last time.

        Sentinels give an IP address by default, which few certificates carry. To accept a
        Sentinel's name trusts nobody new, since whoever holds that can name any primary.
        """
        latest = self.certified_names.get(primary, primary[0])
        return list(dict.fromkeys([latest, primary[0], *(host for host, _ in self._places)]))

    def watch(self, connected: socket.socket, primary: Place) -> None:
        with self._lock:
            self._sockets[connected] = primary
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._keep_watching, daemon=True).start()

    def _keep_watching(self) -> None:
        while self._is_still_needed():
            time.sleep(_ASKING_SECONDS)
            with suppress(redis.RedisError):
                self._cut_all_but_the_primary()

    def _is_still_needed(self) -> bool:
        with self._lock:
            self._is_watching = bool(self._sockets)
            return self._is_watching

    def _cut_all_but_the_primary(self) -> None:
        with self._lock:
            made_before = list(self._sockets.items())
        primary = self.primary()
        for connected, place in made_before:
            if place != primary:
                # Below any TLS, whose state belongs to the thread that reads.
                with suppress(OSError):
                    socket.socket.shutdown(connected, socket.SHUT_RDWR)

    def _ask(self, place: Place) -> Any:
        command = ("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._name)
        if client := self._clients.get(place):
            with suppress(*_REFUSALS):
                return client.execute_command(*command)
        for login in self._logins[:-1]:
            with suppress(*_REFUSALS):
                return self._connect(place, *login).execute_command(*command)
        return self._connect(place, *self._logins[-1]).execute_command(*command)

    def _connect(self, place: Place, username: str, password: str) -> Any:
        self._clients[place] = redis.Redis(
            *place,
            username=username or None,
            password=password or None,
            socket_connect_timeout=_CONNECT_SECONDS,
            socket_timeout=_REPLY_SECONDS,
            retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
            protocol=2,
            **self._tls,
        )
        return self._clients[place]


class FollowsSentinels(redis.Connection):
    sentinels: Sentinels

    def _connect(self) -> Any:
        primary = self.sentinels.primary()
        *names, last_name = self.sentinels.names_for(primary)
        for name in names:
            try:
                return self._connect_to(primary, name)
            except ssl.SSLCertVerificationError as error:
                if error.verify_code not in _NAME_MISMATCHES:
                    raise
        return self._connect_to(primary, last_name)

    def _connect_to(self, primary: Place, certified_name: str) -> Any:
        self.host, self.port = primary
        self._certified_name = certified_name
        connect: Any = super()._connect
        self.sentinels.watch(connected := connect(), primary)
        self.sentinels.certified_names[primary] = certified_name
        return connected

    def _wrap_socket_with_ssl(self, connected: socket.socket) -> Any:
        """redis-py checks the certificate against `host`, and has no setting for another name."""
        secure: Any = super()
        self.host = self._certified_name
        return secure._wrap_socket_with_ssl(connected)
