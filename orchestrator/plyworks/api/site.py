"""What the routes of one server share: its cluster, its tokens and its request metrics."""

import hmac
import secrets
import threading
import time
from contextlib import AbstractContextManager
from typing import Annotated

from fastapi import Depends, Request
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from starlette.types import Scope

from plyworks.cluster.access import Access
from plyworks.gateway.limits import Limits
from plyworks.gateway.service import Service
from plyworks.gateway.tokens import USER_HEADER
from plyworks.store.jobs import JobStore

_METHODS = ("GET", "HEAD", "POST", "PATCH", "PUT", "DELETE")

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
        self, access: Access, token: str | None, limits: Limits, code_token: str | None = None
    ) -> None:
        self.access = access
        self.service = Service(access)
        self.limits = limits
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

    @property
    def session_secret(self) -> str:
        """What a browser keeps instead of the token. It outlives a restart, but not the token."""
        return self._derived("browser session")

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

    def admits(self, request: Request) -> bool:
        if self.is_token(_bearer(request)) or self.may_ship_code(request):
            return True
        return _same(request.cookies.get(self.session_cookie, ""), self.session_secret)

    def may_ship_code(self, request: Request) -> bool:
        """Only the code token gives this right, and a browser's cookie never does."""
        return self._code_token is not None and _same(_bearer(request), self._code_token)

    def _derived(self, purpose: str) -> str:
        return hmac.new((self._token or "").encode(), purpose.encode(), "sha256").hexdigest()


def _bearer(request: Request) -> str:
    scheme, _, offered = request.headers.get("authorization", "").partition(" ")
    return offered.strip() if scheme.lower() == "bearer" else ""


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


SiteOf = Annotated[Site, Depends(_site_of)]


async def _service_of(request: Request, site: SiteOf) -> Service:
    """Callers that give no ID, such as curl and the page, are told apart by their addresses."""
    user = request.headers.get(USER_HEADER) or (request.client.host if request.client else "")
    return Service(site.access, lambda: user)


ServiceOf = Annotated[Service, Depends(_service_of)]
