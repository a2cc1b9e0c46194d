"""How a route learns who calls it, and declares the right that it needs.

Every route has exactly one `needs(…)` among its own `dependencies` or its router's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.routing import iter_route_contexts

from plyworks.api.site import site_of
from plyworks.gateway.caller import Caller, Right

__all__ = ["Caller", "CallerOf", "Right", "declared_rights", "needs", "require_declared_rights"]


@dataclass(frozen=True)
class _Need:
    right: Right

    async def __call__(self, request: Request) -> None:
        if self.right is not Right.NONE:
            await site_of(request).require(request, self.right)


def needs(right: Right) -> Any:
    """Answers 401 to a missing, wrong or revoked token, and 403 to one that is too weak."""
    return Depends(_Need(right))


async def _caller_of(request: Request) -> Caller:
    return await site_of(request).caller(request)


CallerOf = Annotated[Caller, Depends(_caller_of)]


def require_declared_rights(app: FastAPI) -> None:
    """A route that forgot its right would be open to everybody, so the server must not start."""
    for method, path, rights in declared_rights(app):
        if len(rights) != 1 and path != app.openapi_url:
            raise RuntimeError(f"{method} {path} must declare one right, with needs(Right.…)")


def declared_rights(app: FastAPI) -> Iterator[tuple[str, str, list[Right]]]:
    """The method and path of every route, with the rights that it declares."""
    for route in iter_route_contexts(app.routes):
        dependencies = (it.dependency for it in getattr(route, "dependencies", ()))
        rights = [it.right for it in dependencies if isinstance(it, _Need)]
        for method in sorted(route.methods or ()):
            yield method, route.path or "", rights
