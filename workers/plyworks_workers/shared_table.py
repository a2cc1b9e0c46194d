"""One table for all of a host's workers, so that pieces of a split search use each other's work.

It is memory with no name on disk, and goes when the supervisor and its workers have.
"""

import mmap
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_VARIABLE = "PLYWORKS_SHARED_TABLE"
_BYTES = 64 << 20


def offer_shared_table() -> dict[str, str]:
    """The environment by which this process's workers find it. Only Linux has one."""
    with suppress(AttributeError, OSError):
        descriptor = os.memfd_create("plyworks-table")
        os.ftruncate(descriptor, _BYTES)
        return {_VARIABLE: f"/proc/{os.getpid()}/fd/{descriptor}"}
    return {}


@cache
def shared_table() -> mmap.mmap | None:
    with suppress(KeyError, OSError, ValueError), Path(os.environ[_VARIABLE]).open("r+b") as file:
        return mmap.mmap(file.fileno(), _BYTES)
    return None
