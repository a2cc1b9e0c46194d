"""Files and weights that travel with a job. Each is named by its digest."""

from __future__ import annotations

import hashlib
import re
import threading
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache, cached

from plyworks_engine.errors import PlyworksError
from plyworks_engine.system.atomic_files import FileReplacer
from plyworks_workers.host.environment import cache_folder
from plyworks_workers.protocol import records
from plyworks_workers.protocol.store import TaskStore

if TYPE_CHECKING:
    from plyworks_engine.weights.file import Weights


InputReader = Callable[[str], Any]  # Gives the entry of that name in a job's input.

LENDERS = "lenders"  # In a job's input: by digest, the other jobs that hold files for it.

_CHUNK_BYTES = 2**20
_CACHED_FILES = 32
_CACHED_WEIGHTS = 8


def file_inputs(content: bytes) -> tuple[str, dict[str, bytes]]:
    """The file's digest, and the entries to add to its job's input."""
    digest = hashlib.sha256(content).hexdigest()
    chunks = (content[i : i + _CHUNK_BYTES] for i in range(0, len(content), _CHUNK_BYTES))
    return digest, {f"file:{digest}:{n}": records.pack(it) for n, it in enumerate(chunks)}


def digest_in(entry: str) -> str | None:
    """The digest of the file or the weights that an entry of a job's input is part of."""
    return entry.split(":")[1] if entry.startswith(("file:", "weights:")) else None


def input_reader(store: TaskStore, job_id: str) -> InputReader:
    return lambda name: store.read(job_id, "input", [name])[0]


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


def fetch_file(store: TaskStore, job_id: str, digest: str) -> Path:
    """A copy on this machine, which must not be changed. It is fetched only once."""
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise PlyworksError(f"{digest!r} is not the digest of a file")
    path = cache_folder() / "files" / digest
    if not path.exists():
        content = read_file(digest, input_reader(store, job_id))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileReplacer(path).open() as file:
            file.write(content)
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
    """The store has lost the write that saved these weights, for example in a failover."""


def weights_entry(digest: str) -> str:
    return f"weights:{digest}"


def weights_inputs(weights: Weights) -> dict[str, bytes]:
    return {weights_entry(weights.digest): records.pack(weights.content)}


@cached(LRUCache(_CACHED_WEIGHTS), key=lambda store, job_id, digest: digest, lock=threading.Lock())
def fetch_weights(store: TaskStore, job_id: str, digest: str) -> Weights:
    """Jobs that use the same weights share one copy in this process."""
    return read_weights(store, job_id, digest)


def read_weights(store: TaskStore, job_id: str, digest: str) -> Weights:
    from plyworks_engine.weights.file import Weights

    for part in ("input", "output"):
        if record := store.read(job_id, part, [weights_entry(digest)])[0]:
            return Weights.from_bytes(records.unpack(record))
    raise MissingWeightsError(f"job {job_id} does not have the weights {digest[:16]}")


def batch_entry(number: int) -> str:
    """Where a job's output holds one task's games."""
    return f"games:{number}"
