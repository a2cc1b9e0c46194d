"""The checks of origin, rate and body that every request passes before it reaches a route."""

import asyncio
import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plyworks.api.errors import Refusal, as_told_to, problem_response
from plyworks.api.site import Site
from plyworks.gateway.caller import Right
from plyworks.gateway.limits import BODY_BYTES, BODY_SILENCE_SECONDS, NESTING, Allowance
from plyworks_engine.errors import PlyworksError
from plyworks_workers.host.loopback import is_loopback

_SUBMITTING = re.compile(r"/api/jobs(/[^/]+/extend)?|/api/books(/[^/]+/queue)?|/api/leagues(/.*)?")
_GUESTS_RESULT = re.compile(r"/api/guest/.+/result")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_HOST = re.compile(r"(?:\[(.+)\]|([^:]+))(?::\d+)?")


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


class Guards:
    def __init__(self, app: ASGIApp, site: Site) -> None:
        self._app = app
        self._site = site
        rate, jobs = site.limits.requests_per_second, site.limits.jobs_per_minute
        # A short wait slows a client that sends one request at a time, instead of refusing it.
        self._requests = Allowance(rate, burst=5 * rate, longest_wait=0.5)
        self._submissions = Allowance(jobs / 60, burst=jobs)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, request = time.monotonic(), Request(scope, receive)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                self._site.request_metrics.note(
                    scope, message["status"], time.monotonic() - started
                )
            await send(message)

        try:
            body = await self._admit(request)
            await self._app(scope, _replaying(body, receive), send_with_headers)
        except PlyworksError as error:
            await problem_response(as_told_to(request, error))(scope, receive, send_with_headers)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:
            if not self._site.stopping.is_set():  # A shutdown cuts slow requests off on purpose.
                raise

    async def _admit(self, request: Request) -> bytes | None:
        """Returns the body, unless the route is to read it."""
        if not self._site.has_token:
            _require_loopback_name(request)
        _require_own_page(request)
        limits, body_limit = self._site.limits, BODY_BYTES
        # Users who share an address, as a team's guests may, have an allowance each.
        client = request.client.host if request.client else ""
        with suppress(PlyworksError):  # The route refuses the token, if it needs one.
            client += f" {(await self._site.caller(request)).name}".rstrip()
        await _take_turn(client, self._requests, f"{limits.requests_per_second} requests a second")
        if _GUESTS_RESULT.fullmatch(request.scope["path"]):
            await self._site.require(request, Right.WORK)
            return None
        if request.method == "POST" and _SUBMITTING.fullmatch(request.scope["path"]):
            await self._site.require(request, Right.SUBMIT)
            await _take_turn(client, self._submissions, f"{limits.jobs_per_minute} jobs a minute")
            body_limit = limits.job_bytes
        body = await read_body(request, body_limit)
        if body:
            _require_json_type(request)
            if len(body) > 2**16:
                await run_in_threadpool(check_json, body)
            else:
                check_json(body)
        return body


def _require_loopback_name(request: Request) -> None:
    """Another site can point its own name at 127.0.0.1, and the browser then trusts its pages."""
    found = _HOST.fullmatch(request.headers.get("host", "localhost"))
    if not (found and is_loopback(found[1] or found[2])):
        raise Refusal(
            403,
            "a server without a token answers only to the Host localhost, or a loopback address",
        )


def _require_own_page(request: Request) -> None:
    """Browsers say where a request comes from, and a page cannot make them lie."""
    headers = request.headers
    if request.method == "GET" and headers.get("sec-fetch-dest") == "document":
        return  # Somebody followed a link.
    relation, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if relation == "same-origin":
        return  # This holds even behind a proxy that changes the Host.
    is_foreign = origin is not None and origin.partition("://")[2] != headers.get("host")
    if is_foreign or relation in ("cross-site", "same-site"):
        raise Refusal(403, "the request's Origin is another site, whose pages may not use this API")


def _require_json_type(request: Request) -> None:
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if media_type.strip().lower() != "application/json":
        raise Refusal(415, "send the body as JSON, with `Content-Type: application/json`")


async def _take_turn(client: str, allowance: Allowance, limit: str) -> None:
    wait = allowance.take(client)
    if wait > allowance.longest_wait:
        message = f"too many requests: the limit is {limit} from one address"
        raise Refusal(429, message, {"Retry-After": str(math.ceil(wait))})
    if wait:
        await asyncio.sleep(wait)


def _replaying(body: bytes | None, receive: Receive) -> Receive:
    if body is None:
        return receive
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
