"""A changing document as server-sent events."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse

from plyworks._documents import Document
from plyworks._web.errors import Refusal, problem_document
from plyworks._web.limits import OPEN_STREAMS
from plyworks._web.site import Site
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
                if document != sent or time.monotonic() - sent_at > _QUIET_SECONDS:
                    yield f"data: {json.dumps(document)}\n\n" if document != sent else ":\n\n"
                    sent, sent_at = document, time.monotonic()
                if is_last(document):
                    yield f"event: end\ndata: {json.dumps(document)}\n\n"
                    return
                await asyncio.sleep(max(seconds, site.open_streams / _READS_PER_SECOND))
                document = await run_in_threadpool(read)
        except PlyworksError as error:
            yield f"event: problem\ndata: {json.dumps(problem_document(error))}\n\n"
        finally:
            site.open_streams -= 1

    return _EventStream(events(), headers={"X-Accel-Buffering": "no"})
