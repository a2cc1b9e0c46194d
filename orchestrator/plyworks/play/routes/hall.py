"""What the playing routes of one server share: its engines, its referee and the stored games."""

import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Annotated

from fastapi import Depends, Path

from plyworks.api.errors import Refusal
from plyworks.api.events import Events, changes
from plyworks.api.site import Site, SiteOf
from plyworks.play.best import Best, BestInFile, BestInRedis
from plyworks.play.errors import BusyError, UnknownSessionError, UntimelyError
from plyworks.play.loading import Loader
from plyworks.play.referee import Referee
from plyworks.play.session import Session
from plyworks.play.store import SessionStore
from plyworks.play.study import Study
from plyworks.store.documents import Document
from plyworks_workers.queue.connection import explaining

_POLL_SECONDS = 0.1
_CLOCK_SYNC_SECONDS = 2

GameId = Annotated[str, Path(max_length=32, pattern="^[0-9a-z]+$")]


class Hall:
    def __init__(self, site: Site) -> None:
        self.site = site
        redis, local = site.access.address.connect(), site.access.local
        self.loader = Loader()
        self.study = Study(self.loader)
        self.best: Best = BestInFile(local.home) if local else BestInRedis(redis)
        self._sessions = SessionStore(redis)
        self.referee = Referee(self._sessions, self.loader)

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


_halls: dict[Site, Hall] = {}


@asynccontextmanager
async def lifespan(site: Site) -> AsyncIterator[None]:
    hall = _halls[site] = Hall(site)
    hall.referee.start()
    try:
        yield
    finally:
        hall.loader.close()
        hall.study.stop()
        hall.referee.stop()
        del _halls[site]


async def _hall_of(site: SiteOf) -> Hall:
    return _halls[site]


HallOf = Annotated[Hall, Depends(_hall_of)]
