"""A cluster reached through `plyworks serve`, with the same documents and the same errors."""

import json
import random
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from typing import Any
from urllib.parse import quote

import httpx

from plyworks.cluster.home import Home
from plyworks.gateway.gateway import PATIENCE_SECONDS, WATCH_SECONDS, Action, Gateway, ResultWanted
from plyworks.gateway.limits import PAGE_JOBS
from plyworks.gateway.tokens import (
    TOKEN_VARIABLE,
    USER_HEADER,
    find_token,
    own_server,
)
from plyworks.inputs.book_names import read_book_name
from plyworks.store.documents import Document
from plyworks.store.errors import UnknownJobError, UnknownUserError
from plyworks.store.job_filter import EVERY_JOB, JobFilter
from plyworks.store.jobs import ENDED_STATES
from plyworks.store.users import is_name
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.errors import ClusterError, UnreachableError
from plyworks_workers.host.pinning import pinned_context
from plyworks_workers.host.server_address import ServerAddress

_CONNECT_SECONDS = 3
_REPLY_SECONDS = 30
_LONG_REPLY_SECONDS = 900  # For checking a large job, or putting a large result together.
_RESULT_WORDS = {"never": "none", "if ended": "final", "so far": "partial"}


class RemoteService(Gateway):
    _far_end = "the cluster"

    def __init__(self, url: str, token: str | None, home: Home, user: Callable[[], str]) -> None:
        self._server = ServerAddress.parse(url)
        self._url = str(self._server)
        self._has_token = token is not None
        self._home = home
        self._user = user
        self._http = httpx.Client(
            **self._server.client_options(),
            headers={"Authorization": f"Bearer {token}"} if token else {},
        )
        # For the data folder's own server, whose token no proxy may see.
        self._direct = cache(lambda pin: httpx.Client(verify=pinned_context(pin), trust_env=False))

    def submit(self, specification: Mapping[str, Any]) -> str:
        return str(self._ask("POST", "/api/jobs", body=dict(specification), is_slow=True)["id"])

    def extend(self, job_id: str, extension: Mapping[str, Any]) -> str:
        path = f"{_job_path(job_id)}/extend"
        return str(self._ask("POST", path, body=dict(extension), is_slow=True)["id"])

    def job(self, job_id: str, result: ResultWanted, part: slice | None = None) -> Document:
        query = _result_query(result, part)
        return self._ask("GET", _job_path(job_id), query, is_slow=result != "never")

    def job_json(
        self, job_id: str, result: ResultWanted, part: slice | None = None
    ) -> Iterator[bytes]:
        query = _result_query(result, part)
        with self._answer("GET", _job_path(job_id), query, None, is_slow=True) as response:
            yield from response.iter_bytes()

    def download(self, job_id: str, name: str, options: Mapping[str, str]) -> Iterator[bytes]:
        path = f"{_job_path(job_id)}/downloads/{quote(name, safe='', errors='replace')}"
        with self._answer("GET", path, options, None, is_slow=True) as response:
            yield from response.iter_bytes()

    def control(self, job_id: str, action: Action) -> Document:
        return self._ask("POST", f"{_job_path(job_id)}/{action}")

    def delete(self, job_id: str) -> None:
        self._ask("DELETE", _job_path(job_id))

    def jobs(self, limit: int, skip: int = 0, wanted: JobFilter = EVERY_JOB) -> list[Document]:
        query = {key: it for key, it in wanted._asdict().items() if it}
        query["limit"] = min(limit, PAGE_JOBS)
        page = self._ask("GET", "/api/jobs", query | {"skip": skip})
        listed: list[Document] = page["jobs"]
        while page["next"] and len(listed) < limit:
            page = self._ask("GET", "/api/jobs", query | {"cursor": page["next"]})
            listed += page["jobs"]
        return listed[:limit]

    def cluster(self) -> Document:
        return self._ask("GET", "/api/cluster")

    def configure(self, changes: dict[str, int], delete_jobs: bool = False) -> dict[str, int]:
        query = {"delete_jobs": "true"} if delete_jobs else None
        return self._ask("PATCH" if changes else "GET", "/api/settings", query, changes or None)

    def books(self) -> list[Document]:
        return list(self._ask("GET", "/api/books")["books"])

    def keep_book(self, name: str, fields: Mapping[str, Any]) -> Document:
        return self._ask("POST", "/api/books", body={**fields, "name": name}, is_slow=True)

    def book_job(self, name: str) -> Document:
        return self._ask("GET", f"{_book_path(name)}/job")

    def book_info(self, name: str) -> Document:
        return self._ask("GET", _book_path(name), is_slow=True)

    def probe_book(self, name: str, fields: Mapping[str, Any]) -> Document:
        return self._ask("POST", f"{_book_path(name)}/probe", body=fields)

    def queue_in_book(self, name: str, fields: Mapping[str, Any]) -> Document:
        return self._ask("POST", f"{_book_path(name)}/queue", body=fields, is_slow=True)

    def drop_book(self, name: str) -> None:
        self._ask("DELETE", _book_path(name))

    def users(self) -> list[Document]:
        return list(self._ask("GET", "/api/users")["users"])

    def add_user(self, fields: Mapping[str, Any]) -> Document:
        return self._ask("POST", "/api/users", body=fields)

    def change_user(self, name: str, fields: Mapping[str, Any]) -> Document:
        return self._ask("PATCH", _user_path(name), body=fields)

    def replace_token(self, name: str) -> Document:
        return self._ask("POST", f"{_user_path(name)}/token")

    def revoke_user(self, name: str, fields: Mapping[str, Any]) -> Document:
        return self._ask("POST", f"{_user_path(name)}/revoke", body=fields, is_slow=True)

    def _watch_while_connected(self, job_id: str) -> Iterator[Document]:
        """Polls, which any proxy lets through. It starts fast, since many jobs are brief."""
        pause = 0.02
        while (job := self.job(job_id, "never"))["state"] not in ENDED_STATES:
            yield job
            time.sleep(pause := min(pause * 1.5, WATCH_SECONDS))
        yield job

    def _ask(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
        is_slow: bool = False,
    ) -> Document:
        with self._answer(method, path, query, body, is_slow) as response:
            document = {} if response.status_code == 204 else _document(response)
        if document is None:
            raise ClusterError(f"what answers at {self._url} is not a Plyworks server")
        return document

    @contextmanager
    def _answer(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None,
        body: Mapping[str, Any] | None,
        is_slow: bool,
    ) -> Iterator[httpx.Response]:
        """A successful response. A request that came too soon is sent again in its turn."""
        seconds = _LONG_REPLY_SECONDS if is_slow else _REPLY_SECONDS
        try:
            request = self._http.build_request(
                method,
                path,
                params=query,
                content=None if body is None else json.dumps(body),
                headers=None if body is None else {"Content-Type": "application/json"},
                timeout=httpx.Timeout(seconds, connect=_CONNECT_SECONDS),
            )
        except (TypeError, ValueError, httpx.InvalidURL) as error:
            raise InputError(f"the request cannot be sent to a server: {error}") from None
        request.headers[USER_HEADER] = self._user()
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            while True:
                with closing(self._send(request)) as response:
                    if response.is_success:
                        yield response
                        return
                    if response.status_code != 429 or time.monotonic() > deadline:
                        raise self._error(response)
                time.sleep(random.uniform(0.5, 1.5))
        except httpx.RequestError as error:
            message, is_lasting = self._server.failure(error)
            raise (ClusterError if is_lasting else UnreachableError)(message) from None

    def _send(self, request: httpx.Request) -> httpx.Response:
        """Asks anew whose server it is, since another program may have taken the port meanwhile."""
        url, is_encrypted = request.url, self._server.is_encrypted
        port = url.port or (443 if is_encrypted else 80)
        own = None if self._has_token else own_server(self._home, url.host, port)
        if own is None or (is_encrypted and not own.pin):
            return self._http.send(request, stream=True)
        with_token = httpx.Request(
            request.method,
            url.copy_with(scheme="https" if own.pin else "http", host=own.address, port=port),
            headers=request.headers,
            content=request.content,
            extensions=request.extensions,
        )
        with_token.headers["Authorization"] = f"Bearer {find_token(None, self._home.token_file)}"
        return self._direct(self._server.pin or own.pin).send(with_token, stream=True)

    def _error(self, response: httpx.Response) -> PlyworksError:
        status, problem = response.status_code, _document(response) or {}
        if status == 401 and problem.get("code") == "revoked_token":
            cause = (
                f"{problem.get('error')}. An admin can make a new one with `plyworks user token`"
            )
            return ClusterError(f"the server refused the token, as {cause}", code="revoked_token")
        if status == 401:
            was_sent = "Authorization" in response.request.headers
            cause = "refused the token" if was_sent else "needs a token"
            return ClusterError(
                f"the server at {self._url} {cause}: set {TOKEN_VARIABLE}, or give --token-file. "
                "A server that was given none keeps its own in the file `token` of its data folder"
            )
        message = problem.get("error")
        coded: dict[str, Any] = {"code": problem.get("code"), **problem.get("parameters", {})}
        if message and (kind := _error_kinds(PlyworksError).get(str(problem.get("type")))):
            if issubclass(kind, InputError) and (place := problem.get("place")):
                error = kind(place["cause"], **coded)
                error.key, error.line = tuple(place["key"]), place["line"]
                return error
            return kind(message, **coded)
        if status in (400, 413, 422):
            return InputError(
                message or f"the server at {self._url} refused the request's size", **coded
            )
        unreachable = UnreachableError if status in (502, 503, 504) else ClusterError
        return unreachable(
            f"the server at {self._url} answered {status}: {message or response.reason_phrase}",
            **coded,
        )


def _result_query(result: ResultWanted, part: slice | None) -> dict[str, object]:
    narrowing = {"skip": part.start, "limit": part.stop - part.start} if part else {}
    return {"result": _RESULT_WORDS[result], **narrowing}


def _error_kinds(base: type[PlyworksError]) -> dict[str, type[PlyworksError]]:
    """By name, the errors that are made from a message alone."""
    kinds = {base.__name__: base} if base.__init__ is PlyworksError.__init__ else {}
    for subclass in base.__subclasses__():
        kinds |= _error_kinds(subclass)
    return kinds


def _document(response: httpx.Response) -> Document | None:
    try:
        document = json.loads(response.read())
    except ValueError:
        return None
    return document if isinstance(document, dict) else None


def _job_path(job_id: str) -> str:
    if not re.fullmatch(r"[0-9a-z]{1,60}", job_id):  # Anything else could name another route.
        raise UnknownJobError.of(job_id)
    return f"/api/jobs/{job_id}"


def _user_path(name: str) -> str:
    if not is_name(name):  # Anything else could name another route.
        raise UnknownUserError(f"unknown user {name!r:.60}: `plyworks user list` lists the users")
    return f"/api/users/{name}"


def _book_path(name: str) -> str:
    return f"/api/books/{read_book_name(name)}"
