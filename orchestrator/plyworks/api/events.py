"""A changing document as server-sent events. FastAPI encodes and sends them."""

import asyncio
import json
import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.sse import EventSourceResponse, ServerSentEvent
from starlette.concurrency import run_in_threadpool

from plyworks.api.callers import Right, needs
from plyworks.api.errors import Refusal, as_told_to, problem_document
from plyworks.api.site import Site, site_of
from plyworks.gateway.limits import OPEN_STREAMS
from plyworks.store.documents import Document
from plyworks.store.errors import TokenError
from plyworks_engine.errors import PlyworksError

Events = AsyncGenerator[ServerSentEvent, None]

_QUIET_SECONDS = 5  # Clients rely on a comment this often. FastAPI's own comes after 15 seconds.
_READS_PER_SECOND = 200  # For all streams together: with many, each is read less often.
_NO_NEWS = ServerSentEvent(comment="never sent")


def stream_route(
    router: APIRouter, path: str, right: Right = Right.VIEW
) -> Callable[[Callable[..., Events]], None]:
    """Routes to a function that returns events.

    The function runs as a dependency, before the stream begins, so that its errors have a status.
    A later error becomes the last event, named `problem`.
    """

    def add(opener: Callable[..., Events]) -> None:
        @router.get(
            path,
            response_class=EventSourceResponse,
            dependencies=[needs(right)],
            name=opener.__name__,
            description=opener.__doc__,
        )
        async def stream(events: Annotated[Events, Depends(opener)], request: Request) -> Events:
            try:
                async with aclosing(events):
                    async for event in _while_admitted(request, events):
                        yield event
            except PlyworksError as error:
                yield _event(problem_document(as_told_to(request, error)), "problem")

    return add


async def _while_admitted(request: Request, events: Events) -> Events:
    """Looks at a user's token again before each event, and every second between them."""
    site, checked_at = site_of(request), time.monotonic()
    first = await site.caller(request)
    async for event in events:
        if first.name and (event is not _NO_NEWS or time.monotonic() - checked_at > 1):
            caller, checked_at = await site.caller(request, afresh=True), time.monotonic()
            if caller.role != first.role:  # The stream may show what the new role must not see.
                raise TokenError(f"{first.name}'s token or role has changed", code="changed_role")
        if event is not _NO_NEWS:
            yield event


def changes(
    site: Site,
    read: Callable[[], Document],
    is_last: Callable[[Document], bool],
    seconds: float = 0.25,
) -> Events:
    """An event for each change of `read()`, and then one named `end`."""
    if site.open_streams >= OPEN_STREAMS:
        message = f"too many event streams are open: the limit is {OPEN_STREAMS}"
        raise Refusal(429, message, {"Retry-After": "5"})
    first = read()

    async def events() -> Events:
        document, sent, sent_at = first, None, 0.0
        site.open_streams += 1
        try:
            while not site.stopping.is_set():
                if document != sent or time.monotonic() - sent_at > _QUIET_SECONDS:
                    yield _event(document) if document != sent else ServerSentEvent(comment="")
                    sent, sent_at = document, time.monotonic()
                else:
                    yield _NO_NEWS
                if is_last(document):
                    yield _event(document, "end")
                    return
                await asyncio.sleep(max(seconds, site.open_streams / _READS_PER_SECOND))
                document = await run_in_threadpool(read)
        finally:
            site.open_streams -= 1

    return events()


def _event(document: Document, name: str | None = None) -> ServerSentEvent:
    return ServerSentEvent(raw_data=json.dumps(document), event=name)
