"""What the routes of one server share: its cluster, its tokens and its request metrics."""

import hmac
import secrets
import threading
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Annotated

from fastapi import Depends, Request
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from redis import RedisError
from starlette.concurrency import run_in_threadpool
from starlette.types import Scope

from plyworks.api.errors import CALLER
from plyworks.cluster.access import Access
from plyworks.gateway.caller import Caller, Right
from plyworks.gateway.limits import Limits
from plyworks.gateway.service import Service
from plyworks.gateway.tokens import USER_HEADER
from plyworks.store.errors import TokenError
from plyworks.store.jobs import JobStore
from plyworks.store.users import User, Users, name_in
from plyworks_engine.errors import PlyworksError
from plyworks_workers.queue.connection import explaining

_METHODS = ("GET", "HEAD", "POST", "PATCH", "PUT", "DELETE")
_OWN = Caller(role="admin")

SIGN_IN_MINUTES = 15


class RequestMetrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = Counter(
            "plyworks_http_requests",
            "Requests answered.",
            ["method", "route", "status"],
            registry=self._registry,
        )
        self._seconds = Histogram(
            "plyworks_http_response_seconds",
            "Time until a response began.",
            registry=self._registry,
        )

    def note(self, scope: Scope, status: int, seconds: float) -> None:
        """Labels come from fixed lists, so that no client can add to them."""
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "other")
        self._requests.labels(method, route, status).inc()
        self._seconds.observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)


class Site:
    def __init__(
        self,
        access: Access,
        token: str | None,
        limits: Limits,
        code_token: str | None = None,
        is_public: bool = False,
    ) -> None:
        self.access = access
        self.service = Service(access)
        self.limits = limits
        self.is_public = is_public
        self.pin: str | None = None  # The SHA-256 of a self-signed certificate, in hexadecimal.
        self.stopping = threading.Event()
        self.open_streams = 0
        self.request_metrics = RequestMetrics()
        self._token = token
        self._code_token = code_token
        self._sign_in_code = ""
        self._sign_in_deadline = 0.0

    def store(self) -> AbstractContextManager[JobStore]:
        return self.access.store()

    @property
    def has_token(self) -> bool:
        return self._token is not None

    def session_secret(self, user: User | None = None) -> str:
        """What a browser keeps instead of a token. It outlives a restart, but not that token."""
        if user is None:
            return self._derived("browser session")
        return f"{user.name}.{self._derived(f'browser session {user.digest}')}"

    @property
    def session_cookie(self) -> str:
        """Browsers share a host's cookies between its ports, so each token has its own name."""
        return f"plyworks-{self._derived('cookie name')[:6]}"

    def is_token(self, offered: str) -> bool:
        return self._token is None or _same(offered.strip(), self._token)

    def new_sign_in_code(self) -> str:
        """Stands in for the token in an address, which histories and logs keep, and so expires."""
        self._sign_in_code = secrets.token_hex(16)
        self._sign_in_deadline = time.time() + 60 * SIGN_IN_MINUTES
        return self._sign_in_code

    def is_sign_in_code(self, offered: str) -> bool:
        return time.time() < self._sign_in_deadline and _same(offered, self._sign_in_code)

    async def caller(self, request: Request, afresh: bool = False) -> Caller:
        """Refuses a wrong or revoked token. Nothing is kept between requests."""
        if afresh or CALLER not in request.scope:
            try:
                request.scope[CALLER] = await self._identify(request)
            except PlyworksError as error:
                request.scope[CALLER] = error
        found: Caller | PlyworksError = request.scope[CALLER]
        if isinstance(found, PlyworksError):
            raise found
        return found

    async def require(self, request: Request, right: Right) -> Caller:
        caller = await self.caller(request)
        caller.require(right)
        return caller

    def user_with(self, token: str) -> User:
        with explaining(self.access.address):
            return _in_good_standing(self._users.with_token(token))

    def has_users(self) -> bool:
        with suppress(RedisError):
            return self._users.exist()
        return False

    async def _identify(self, request: Request) -> Caller:
        """The cluster's own tokens need no Redis, so they still work while it is away."""
        if token := _bearer(request):
            if self._code_token is not None and _same(token, self._code_token):
                return replace(_OWN, may_ship_code=True)
            if self._token is not None and _same(token, self._token):
                return _OWN
            if self.has_token or name_in(token):
                return Caller.of(await run_in_threadpool(self.user_with, token))
        if not self.has_token:
            return _OWN
        cookie = request.cookies.get(self.session_cookie, "")
        if _same(cookie, self.session_secret()):
            return _OWN
        if "." in cookie and (user := await run_in_threadpool(self._user_signed_in, cookie)):
            return Caller(user.name, user.role)  # A browser's cookie never ships code.
        return Caller(is_public=self.is_public)

    def _user_signed_in(self, cookie: str) -> User | None:
        with explaining(self.access.address):
            user = self._users.named(cookie.rpartition(".")[0])
        if user and _same(cookie, self.session_secret(user)):
            return _in_good_standing(user)
        return None

    @cached_property
    def _users(self) -> Users:
        return Users(self.access.address.connect(), self.access.approvals)

    def _derived(self, purpose: str) -> str:
        return hmac.new((self._token or "").encode(), purpose.encode(), "sha256").hexdigest()


def _in_good_standing(user: User | None) -> User:
    if user is None:
        raise TokenError("that is not this server's token, nor a user's", code="wrong_token")
    if user.revoked:
        raise TokenError(f"{user.name}'s token was revoked: {user.revoked}", code="revoked_token")
    return user


def _bearer(request: Request) -> str:
    scheme, _, offered = request.headers.get("authorization", "").partition(" ")
    return offered.strip() if scheme.lower() == "bearer" else ""


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _site_of(request: Request) -> Site:
    return site_of(request)  # FastAPI would run a plain function in a thread.


SiteOf = Annotated[Site, Depends(_site_of)]


async def _service_of(request: Request, site: SiteOf) -> Service:
    """Callers that give no ID, such as curl and the page, are told apart by their addresses."""
    user = request.headers.get(USER_HEADER) or (request.client.host if request.client else "")
    return Service(site.access, lambda: user, await site.caller(request))


ServiceOf = Annotated[Service, Depends(_service_of)]
