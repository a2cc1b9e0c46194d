"""Puts the routes, the guards and the page together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from urllib.parse import quote

from fastapi import FastAPI
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from plyworks.api.callers import Right, needs, require_declared_rights
from plyworks.api.errors import PROBLEMS, answer_errors
from plyworks.api.site import Site
from plyworks.play import routes as play
from plyworks.web.guards import Guards
from plyworks.web.openapi import describe_specifications
from plyworks.web.routes import books, cluster, games, guests, jobs, leagues, session, users
from plyworks_workers.host.release import RELEASE

_STATIC = Path(__file__).with_name("static")
# Routes are tried in order, and guests make the most requests.
_ROUTES = (guests, books, cluster, games, jobs, leagues, play, session, users)


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            for module in _ROUTES:
                if hasattr(module, "lifespan"):
                    await stack.enter_async_context(module.lifespan(site))
            yield

    app = FastAPI(
        title="Plyworks",
        summary="Jobs, boards and games of a game-engine cluster.",
        version=RELEASE,
        servers=[{"url": "."}],  # The default, "/", would lose a prefix that a proxy has added.
        lifespan=lifespan,
        responses=PROBLEMS,
        docs_url=None,  # Both of FastAPI's viewers load their scripts from other sites.
        redoc_url=None,
        redirect_slashes=False,
    )
    app.state.site = site
    for module in _ROUTES:
        app.include_router(module.router)
    _add_page(app)
    require_declared_rights(app)
    answer_errors(app)
    describe_specifications(app)
    app.add_middleware(Guards, site=site)
    return app


def _add_page(app: FastAPI) -> None:
    # The system's list of media types can be wrong, and browsers then refuse the modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.api_route(
        "/", methods=["GET", "HEAD"], include_in_schema=False, dependencies=[needs(Right.NONE)]
    )
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.get("/jobs/{job_id}", include_in_schema=False, dependencies=[needs(Right.NONE)])
    async def job_page(job_id: str) -> RedirectResponse:
        return RedirectResponse(f"../#/jobs/{quote(job_id)}")
