"""A guest's requests to its server, over connections that it keeps."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx

from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.errors import TurnedAway, UnreachableError
from plyworks_workers.host.release import COMPATIBILITY
from plyworks_workers.host.server_address import ServerAddress
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guests import MSGPACK, RELEASE_HEADER, ROUTES, one_line

# Hands the token to a worker's process, since every user of a machine can read a command line.
TOKEN_VARIABLE = "PLYWORKS_GUEST_TOKEN"

_REPLY_SECONDS = 5.0  # After a laptop's sleep, its old connections are silent for ever.
_KEPT_SECONDS = 60  # Less than the server keeps an idle connection.
_TURNED_AWAY = (401, 426)  # For its token or its release, which no retry would change.
_TO_BE_RETRIED = (408, 429)


class Refused(PlyworksError):
    """The server refuses one request."""


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.address = address = ServerAddress.parse(url)
        if not (address.is_encrypted or address.is_loopback):
            raise InputError(
                f"a guest does not send its token to {address} unencrypted: use https://, with "
                "the address that `plyworks serve --self-signed` prints"
            )
        self._http = httpx.Client(
            **address.client_options(),
            headers={"Authorization": f"Bearer {token}", RELEASE_HEADER: COMPATIBILITY},
            limits=httpx.Limits(keepalive_expiry=_KEPT_SECONDS),
        )

    def greet(self) -> str:
        """The name of the token's user."""
        return one_line(str(self._ask("GET", "", _REPLY_SECONDS)["name"]))

    def post(
        self,
        worker_id: str,
        path: str,
        body: Mapping[str, Any] | bytes,
        more_seconds: float = 0,
        **query: float,
    ) -> Any:
        content: dict[str, Any] = {"json": body}
        if isinstance(body, bytes):
            content = {"content": body, "headers": {"Content-Type": MSGPACK}}
        seconds = _REPLY_SECONDS + more_seconds
        return self._ask("POST", f"/workers/{worker_id}/{path}", seconds, params=query, **content)

    def leave(self, worker_id: str, cause: str) -> None:
        with suppress(Refused):  # Its lease and heartbeat then expire by themselves.
            self.post(worker_id, "leave", {"cause": one_line(cause)})

    def _ask(self, method: str, path: str, seconds: float, **request: Any) -> Any:
        timeout = httpx.Timeout(seconds, connect=_REPLY_SECONDS)
        try:
            response = self._http.request(method, ROUTES + path, timeout=timeout, **request)
        except httpx.RequestError as error:
            # Even a wrong certificate passes, as when a hotel's network shows its own page first.
            raise UnreachableError(self.address.failure(error).message) from None
        if response.is_success and response.headers.get("content-type") == MSGPACK:
            return records.unpack(response.content)
        raise self._error_of(response)

    def _error_of(self, response: httpx.Response) -> PlyworksError:
        status, server = response.status_code, f"the server at {self.address}"
        try:
            problem = response.json()
            cause, code = one_line(problem["error"], 1_000), problem["code"]
        except (ValueError, LookupError, TypeError):  # A proxy speaks for a server that is away.
            if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
                return Refused(f"a proxy in front of {server} takes no request of this size")
            return UnreachableError(f"{server} answered {status}, and not as Plyworks does")
        if status in _TURNED_AWAY or code == "role_too_weak":
            return TurnedAway(f"{server} turns this guest away: {cause}")
        if status == httpx.codes.NOT_FOUND:
            return TurnedAway(f"{server} has no routes for guests: check its URL and its release")
        if status in _TO_BE_RETRIED or response.is_server_error:
            return UnreachableError(f"{server} answered {status}: {cause}")
        return Refused(f"{server} refused a request: {cause}", code=code)
