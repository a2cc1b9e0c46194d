"""A changing document as server-sent events."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from plyworks.api.errors import Refusal, problem_document
from plyworks.api.site import Site
from plyworks.gateway.limits import OPEN_STREAMS
from plyworks.store.documents import Document
from plyworks_engine.errors import PlyworksError

_QUIET_SECONDS = 5  # Proxies and clients take a long silence for a dead connection.
_READS_PER_SECOND = 200  # For all streams together: with many, each is read less often.


class _EventStream(StreamingResponse):
    media_type = "text/event-stream"


# Arguments for a route's decorator.
EVENT_STREAM: dict[str, Any] = {"response_class": _EventStream, "status_code": 200}


def event_stream(
    site: Site,
    read: Callable[[], Document],
    is_last: Callable[[Document], bool] = lambda document: False,
    seconds: float = 0.25,
) -> StreamingResponse:
    """Sends each change of `read()`, and then an event named `end`, or one named `problem`."""
    if site.open_streams >= OPEN_STREAMS:
        message = f"too many event streams are open: the limit is {OPEN_STREAMS}"
        raise Refusal(429, message, {"Retry-After": "5"})
    first = read()

    async def events() -> AsyncIterator[str]:
        document, sent, sent_at = first, None, 0.0
        site.open_streams += 1
        try:
            while not site.stopping.is_set():
                if is_last(document):  # In one piece, since a hidden tab reads only the first.
                    yield f"{_data(document)}event: end\n{_data(document)}"
                    return
                if document != sent or time.monotonic() - sent_at > _QUIET_SECONDS:
                    yield _data(document) if document != sent else ":\n\n"
                    sent, sent_at = document, time.monotonic()
                await asyncio.sleep(max(seconds, site.open_streams / _READS_PER_SECOND))
                document = await run_in_threadpool(read)
        except PlyworksError as error:
            yield f"event: problem\n{_data(problem_document(error))}"
        finally:
            site.open_streams -= 1

    return _EventStream(events(), headers={"X-Accel-Buffering": "no"})


def _data(document: Document) -> str:
    return f"data: {json.dumps(document)}\n\n"
