"""A list that lives in a temporary file once it is long, for exports that need two passes."""

import pickle
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from plyworks_engine.errors import PlyworksError

_Item = TypeVar("_Item")

_BYTES_IN_MEMORY = 2**23


class Spool(Generic[_Item]):
    """Append all its items first, and then read them any number of times, in turn."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._count = 0

    def append(self, item: _Item) -> None:
        with _on_disk():
            pickle.dump(zlib.compress(pickle.dumps(item), level=1), self._file)
            self._file.flush()
        self._count += 1

    def __iter__(self) -> Iterator[_Item]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.loads(zlib.decompress(pickle.load(self._file)))

    def close(self) -> None:
        self._file.close()


@contextmanager
def _on_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PlyworksError(
            f"cannot write the export's temporary file: {error.strerror}. Export it in shards, or "
            "set TMPDIR to a folder with more room"
        ) from None
