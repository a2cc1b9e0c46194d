"""Answers about jobs that have ended. They no longer change, so each is made only once."""

import json
import secrets
import threading
import zlib
from collections.abc import Callable, Generator
from contextlib import closing
from hashlib import sha256

from cachetools import LRUCache
from fastapi import Request, Response

from plyworks.store.documents import Document
from plyworks.web.downloads import streamed_response

Pieces = Generator[bytes, None, None]

_KEPT_BYTES = 32 * 2**20  # Compressed, which is about a tenth of the JSON.
_LARGEST_KEPT = _KEPT_BYTES // 2
_OVERHEAD = 300  # Of each answer that is kept.
_PIECE_BYTES = 2**17

_SERVER = secrets.token_hex(8)  # After a restart, other code may make other answers.

_kept: LRUCache[str, bytes] = LRUCache(_KEPT_BYTES, lambda it: len(it) + _OVERHEAD)
_lock = threading.Lock()


def answer_once(
    request: Request, job: Document, question: object, make: Callable[[], Pieces]
) -> Response:
    """`job` is its document without a result, which changes if the job is resumed."""
    if not job["ended"]:
        return streamed_response(make(), "application/json")
    tag = f'"{sha256(json.dumps([_SERVER, job, question]).encode()).hexdigest()[:32]}"'
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers={"ETag": tag})
    with _lock:
        packed = _kept.get(tag)
    pieces = _unpacked(packed) if packed else _keeping(tag, make())
    response = streamed_response(pieces, "application/json")
    response.headers["ETag"] = tag
    return response


def _keeping(tag: str, pieces: Pieces) -> Pieces:
    packer, packed = zlib.compressobj(1), bytearray()
    with closing(pieces):
        for piece in pieces:
            if len(packed) <= _LARGEST_KEPT:
                packed += packer.compress(piece)
            yield piece
    if len(packed) <= _LARGEST_KEPT:
        with _lock:
            _kept[tag] = bytes(packed + packer.flush())


def _unpacked(packed: bytes) -> Pieces:
    unpacker = zlib.decompressobj()
    for start in range(0, len(packed), _PIECE_BYTES):
        yield unpacker.decompress(packed[start : start + _PIECE_BYTES])
