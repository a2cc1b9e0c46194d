"""Keeps a book file from changing under its readers, who hold a shared lock while it is open."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO


def journal_of(file: Path) -> Path:
    return file.with_name(f"{file.name}-journal")


def for_reading(file: Path) -> IO[bytes]:
    """Waits for a writer to finish, and takes back the changes of one that died."""
    while True:
        with ExitStack() as stack:
            stream = stack.enter_context(file.open("rb"))
            with suppress(OSError):  # Without locks, nobody writes in place either.
                fcntl.flock(stream, fcntl.LOCK_SH)
            if not os.path.samestat(os.fstat(stream.fileno()), file.stat()):
                continue  # It was replaced meanwhile.
            if os.path.exists(journal_of(file)):  # noqa: PTH110  (Path's raises if overlong.)
                with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as database:
                    database.execute("SELECT count(*) FROM sqlite_master")
            stack.pop_all()
            return stream


@contextmanager
def for_writing(file: Path) -> Iterator[bool]:
    """Whether the file may be changed in place: nobody reads it, and it has no other name."""
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(file.open("r+b"))
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_ours = os.fstat(stream.fileno()).st_nlink == 1
        except OSError:
            is_ours = False
        if not is_ours:
            stack.close()
        yield is_ours
