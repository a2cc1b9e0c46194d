"""Files and weights that travel with a job. Each is named by its digest."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from platformdirs import user_cache_path

from plyworks_engine.errors import PlyworksError
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import Redis

if TYPE_CHECKING:
    from plyworks_engine.weights.file import Weights


InputReader = Callable[[str], Any]  # Gives the entry of that name in a job's input.

_CHUNK_BYTES = 2**20
_CACHED_FILES = 32

_KEPT = 8

_fetched: dict[str, Weights] = {}  # The last used come last.


def cache_folder() -> Path:
    return Path(os.environ.get("PLYWORKS_CACHE") or user_cache_path("plyworks")).expanduser()


def file_inputs(content: bytes) -> tuple[str, dict[str, bytes]]:
    """The file's digest, and the entries to add to its job's input."""
    digest = hashlib.sha256(content).hexdigest()
    chunks = (content[i : i + _CHUNK_BYTES] for i in range(0, len(content), _CHUNK_BYTES))
    return digest, {f"file:{digest}:{n}": records.pack(it) for n, it in enumerate(chunks)}


def input_reader(redis: Redis, job_id: str) -> InputReader:
    return partial(redis.hget, keys.job(job_id, "input"))


def read_file(digest: str, read_input: InputReader) -> bytes:
    content = bytearray()
    for number in count():
        record = read_input(f"file:{digest}:{number}")
        if record is None:
            break
        content += records.unpack(record)
    if hashlib.sha256(content).hexdigest() != digest:
        raise PlyworksError(f"the job does not have the file {digest}")
    return bytes(content)


def fetch_file(redis: Redis, job_id: str, digest: str) -> Path:
    """A copy on this machine, which must not be changed. It is fetched only once."""
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise PlyworksError(f"{digest!r} is not the digest of a file")
    path = cache_folder() / "files" / digest
    if not path.exists():
        content = read_file(digest, input_reader(redis, job_id))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as unfinished:
            unfinished.write(content)
        Path(unfinished.name).replace(path)
        _forget_oldest(path.parent)
    path.touch()
    return path


def _forget_oldest(folder: Path) -> None:
    try:
        by_use = sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)
    except FileNotFoundError:  # Another worker is doing the same.
        return
    for path in by_use[:-_CACHED_FILES]:
        path.unlink(missing_ok=True)


class MissingWeightsError(PlyworksError):
    """As when Redis has lost the write that stored them, and with it the task that wants them."""


def weights_entry(digest: str) -> str:
    return f"weights:{digest}"


def weights_inputs(weights: Weights) -> dict[str, bytes]:
    return {weights_entry(weights.digest): records.pack(weights.content)}


def fetch_weights(redis: Redis, job_id: str, digest: str) -> Weights:
    weights = _fetched.pop(digest, None) or read_weights(redis, job_id, digest)
    _fetched[digest] = weights
    if len(_fetched) > _KEPT:
        del _fetched[next(iter(_fetched))]
    return weights


def read_weights(redis: Redis, job_id: str, digest: str) -> Weights:
    from plyworks_engine.weights.file import Weights

    for part in ("input", "output"):
        if record := redis.hget(keys.job(job_id, part), weights_entry(digest)):
            return Weights.from_bytes(records.unpack(record))
    raise MissingWeightsError(f"job {job_id} does not have the weights {digest[:16]}")


def batch_entry(number: int) -> str:
    """Where a job's output holds one task's games."""
    return f"games:{number}"
