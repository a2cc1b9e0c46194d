"""Counts and times a server's requests, for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from starlette.types import Scope

_METHODS = ("GET", "HEAD", "POST", "PATCH", "PUT", "DELETE")


class Traffic:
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
        """Labels come from our own tables, so that no client can add to them."""
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = getattr(scope.get("route"), "path", "other")
        self._requests.labels(method, route, status).inc()
        self._seconds.observe(seconds)

    def text(self) -> bytes:
        return generate_latest(self._registry)
