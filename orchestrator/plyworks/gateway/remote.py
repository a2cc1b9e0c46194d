"""A cluster reached through `plyworks serve`, with the same documents and the same errors."""

import json
import random
import re
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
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
    is_loopback,
    own_address,
)
from plyworks.inputs.book_names import read_book_name
from plyworks.store.documents import Document
from plyworks.store.errors import UnknownJobError
from plyworks.store.jobs import ENDED_STATES
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.errors import ClusterError, UnreachableError

_CONNECT_SECONDS = 3
_REPLY_SECONDS = 30
_LONG_REPLY_SECONDS = 900  # For checking a large job, or putting a large result together.
_RESULT_WORDS = {"never": "none", "if ended": "final", "so far": "partial"}


class RemoteService(Gateway):
    _far_end = "the cluster"

    def __init__(self, url: str, token: str | None, home: Home, user: Callable[[], str]) -> None:
        base = _parse_url(url)
        self._url = str(base).rstrip("/")
        self._has_token = token is not None
        self._home = home
        self._user = user
        trust = httpx.create_ssl_context(trust_env=base.scheme == "https")
        # From 3.13, Python would refuse a self-made authority that curl accepts.
        trust.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self._http = httpx.Client(
            verify=trust,
            base_url=base,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            # A proxy's loopback is not ours.
            mounts={"all://": None} if is_loopback(base.host) else None,
            trust_env=base.scheme == "https" or not is_loopback(base.host),
        )

    @cached_property
    def _direct(self) -> httpx.Client:
        """For the data folder's own server, whose token no proxy may see."""
        return httpx.Client(trust_env=False)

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

    def jobs(self, limit: int, skip: int = 0) -> list[Document]:
        page = self._ask("GET", "/api/jobs", {"limit": min(limit, PAGE_JOBS), "skip": skip})
        listed: list[Document] = page["jobs"]
        while page["next"] and len(listed) < limit:
            page = self._ask("GET", "/api/jobs", {"limit": PAGE_JOBS, "cursor": page["next"]})
            listed += page["jobs"]
        return listed[:limit]

    def cluster(self) -> Document:
        return self._ask("GET", "/api/cluster")

    def configure(self, changes: dict[str, int]) -> dict[str, int]:
        return self._ask("PATCH" if changes else "GET", "/api/settings", body=changes or None)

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
            raise UnreachableError(f"cannot reach the server at {self._url}: {error}") from None

    def _send(self, request: httpx.Request) -> httpx.Response:
        """Asks anew whose server it is, since another program may have taken the port meanwhile."""
        url = request.url
        may_be_own = not self._has_token and url.scheme == "http"
        if not (may_be_own and (address := own_address(self._home, url.host, url.port or 80))):
            return self._http.send(request, stream=True)
        with_token = httpx.Request(
            request.method,
            url.copy_with(host=address),
            headers=request.headers,
            content=request.content,
            extensions=request.extensions,
        )
        with_token.headers["Authorization"] = f"Bearer {find_token(None, self._home.token_file)}"
        return self._direct.send(with_token, stream=True)

    def _error(self, response: httpx.Response) -> PlyworksError:
        status, problem = response.status_code, _document(response) or {}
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


def _book_path(name: str) -> str:
    return f"/api/books/{read_book_name(name)}"


def _parse_url(text: str) -> httpx.URL:
    """A malformed URL is never quoted, since it may hold the token."""
    try:
        url = httpx.URL(text.strip() if "://" in text else f"http://{text.strip()}")
        is_sound = url.scheme in ("http", "https") and (url.port or 0) < 2**16
        is_sound = is_sound and re.fullmatch(r"[\w.:-]+", url.host) is not None
    except (httpx.InvalidURL, ValueError):
        is_sound = False
    if not is_sound or url.userinfo or url.query:
        raise InputError(
            "cannot read the server's URL: write it as http://HOST:PORT or https://HOST, and give "
            f"any token in {TOKEN_VARIABLE}"
        )
    return url.copy_with(fragment=None)  # As in a link copied from the web page.
