"""Sends a job's file or result as it is made, so that its size does not matter."""

import logging
import re
from collections.abc import Generator
from contextlib import closing
from itertools import chain
from typing import Any

from starlette.responses import Response, StreamingResponse
from starlette.types import Send

from plyworks_engine.errors import PlyworksError

_GATHERED_BYTES = 2**16  # Each piece costs a trip to another thread.

_log = logging.getLogger(__name__)


def streamed_response(
    pieces: Generator[bytes, None, None], media_type: str, name: str | None = None
) -> Response:
    """With a `name`, a browser saves it."""
    headers = {}
    if name:
        safe_name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
        headers["Content-Disposition"] = f'attachment; filename="{safe_name}"'
    pieces = _gathered(pieces)
    first = next(pieces)  # While an error can still have its own status.
    if len(first) < _GATHERED_BYTES:
        return Response(first, headers=headers, media_type=media_type)
    return _Streamed(first, pieces, headers=headers, media_type=media_type)


class _Streamed(StreamingResponse):
    def __init__(self, first: bytes, rest: Generator[bytes, None, None], **options: Any) -> None:
        self._pieces = rest
        super().__init__(chain([first], rest), **options)

    async def stream_response(self, send: Send) -> None:
        try:
            await super().stream_response(send)
        except PlyworksError as error:
            # The response is left unfinished, so no client takes it for the whole file.
            _log.warning("a download was cut short: %s", error)
        finally:
            self._pieces.close()


def _gathered(pieces: Generator[bytes, None, None]) -> Generator[bytes, None, None]:
    gathered = bytearray()
    with closing(pieces):
        for piece in pieces:
            gathered += piece
            if len(gathered) >= _GATHERED_BYTES:
                yield bytes(gathered)
                gathered.clear()
    yield bytes(gathered)
