"""Reads a request's body within the limits, and refuses JSON that no route should have to meet."""

import asyncio
import json
from collections.abc import Iterator

from starlette.requests import Request

from plyworks.api.errors import Refusal
from plyworks.gateway.limits import BODY_SILENCE_SECONDS, NESTING


async def read_body(request: Request, limit: int) -> bytes:
    too_large = Refusal(413, f"the request is larger than the limit of {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body, pieces = bytearray(), request.stream()
    try:
        while piece := await asyncio.wait_for(anext(pieces, b""), BODY_SILENCE_SECONDS):
            body += piece
            if len(body) > limit:
                raise too_large
    except TimeoutError:
        message = f"the request's body stopped arriving for {BODY_SILENCE_SECONDS} seconds"
        raise Refusal(408, message) from None
    return bytes(body)


def check_json(body: bytes) -> None:
    too_deep = Refusal(400, f"the JSON is nested deeper than the limit of {NESTING} levels")
    try:
        document = json.loads(body)
        for depth, _ in enumerate(levels(document), start=1):
            if depth > NESTING:
                raise too_deep
        # Python reads NaN, 1e999 and half a surrogate pair, none of which can be written back.
        json.dumps(document, allow_nan=False, ensure_ascii=False).encode()
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Refusal(400, f"the body is not JSON: {error.msg.lower()} ({place})") from None
    except UnicodeError:
        raise Refusal(400, "the body is not valid Unicode text: send JSON in UTF-8") from None
    except ValueError:
        raise Refusal(400, "the JSON holds a number that is too large, or not a number") from None


def levels(document: object) -> Iterator[list[dict[str, object] | list[object]]]:
    """The objects and arrays of a JSON document, a level at a time from the outside in."""
    level = [document] if isinstance(document, dict | list) else []
    while level:
        yield level
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
