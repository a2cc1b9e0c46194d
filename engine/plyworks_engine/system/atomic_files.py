"""The one way to replace a file, so that a reader finds its old contents or its new ones."""

from pathlib import Path
from typing import IO, Any

from atomicwrites import AtomicWriter


class FileReplacer(AtomicWriter):
    """`with FileReplacer(path).open() as file` writes bytes to a new file of mode 0600."""

    def __init__(self, path: Path) -> None:
        # The library takes `suffix`, although its type stubs leave that out.
        super().__init__(path, "wb", overwrite=True, suffix=".partial")  # type: ignore[call-arg]

    def commit(self, f: IO[Any]) -> None:
        try:
            super().commit(f)
        except OSError:
            # After the rename, the library syncs the folder. Some network drives refuse that, and
            # so does a folder that may be written but not listed. The file is whole all the same.
            if Path(f.name).exists():
                raise
