"""What the routes for play share: the engines, the supervisor and the stored games."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated

from fastapi import Depends, Path

from plyworks.api.errors import Refusal
from plyworks.api.events import Events, changes
from plyworks.api.site import Site, SiteOf
from plyworks.play.analysis_board import BoardAnalyst
from plyworks.play.duels.best_score import Best, BestInFile, BestInRedis
from plyworks.play.engines import EngineLoader
from plyworks.play.session import BusyError, Session, UnknownSessionError, UntimelyError
from plyworks.play.store import SessionStore
from plyworks.play.supervisor import SessionSupervisor
from plyworks.store.documents import Document
from plyworks_workers.queue.connection import explaining

_POLL_SECONDS = 0.1
_CLOCK_SYNC_SECONDS = 2

GameId = Annotated[str, Path()]  # Any text, since a damaged link is best told as an unknown game.


class PlayContext:
    def __init__(self, site: Site) -> None:
        self.site = site
        redis, local = site.access.address.connect(), site.access.local
        self.loader = EngineLoader()
        self.analyst = BoardAnalyst(self.loader)
        self.best: Best = BestInFile(local.home) if local else BestInRedis(redis)
        self._sessions = SessionStore(redis)
        self.supervisor = SessionSupervisor(self._sessions, self.loader)

    @contextmanager
    def sessions(self) -> Iterator[SessionStore]:
        with refusing(), self.site.store():
            yield self._sessions

    def stream(self, kind: type[Session], read: Callable[[], Document]) -> Events:
        """Reads the whole game only when it has changed, and now and then for its clocks."""
        sent: Document = {}
        sent_at = 0.0

        def news() -> Document:
            nonlocal sent, sent_at
            if sent and time.monotonic() - sent_at < _CLOCK_SYNC_SECONDS:
                with explaining(self.site.access.address):
                    if self._sessions.revision(kind, sent["id"]) == sent["revision"]:
                        return sent
            sent, sent_at = read(), time.monotonic()
            return sent

        return changes(self.site, news, lambda it: it["is_over"], _POLL_SECONDS)


@contextmanager
def refusing() -> Iterator[None]:
    try:
        yield
    except UnknownSessionError as error:
        raise Refusal(404, str(error)) from None
    except UntimelyError as error:
        raise Refusal(409, str(error)) from None
    except BusyError as error:
        raise Refusal(429, str(error), {"Retry-After": "1"}) from None


_contexts: dict[Site, PlayContext] = {}


@asynccontextmanager
async def lifespan(site: Site) -> AsyncIterator[None]:
    context = _contexts[site] = PlayContext(site)
    context.supervisor.start()
    try:
        yield
    finally:
        context.loader.close()
        context.analyst.stop()
        context.supervisor.stop()
        del _contexts[site]


async def _context_of(site: SiteOf) -> PlayContext:
    return _contexts[site]


PlayContextOf = Annotated[PlayContext, Depends(_context_of)]
