"""Saves a book over a file, unless that would lose what was written there in the meantime."""

import os
import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from plyworks.books.contents import position_key
from plyworks.inputs.text_files import FilePath
from plyworks.records.saving import check_target, save
from plyworks_engine.errors import InputError
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import Book
from plyworks_workers.host.environment import expanded

_CHECKSUM_DIGITS = 12


class SparedBookError(InputError):
    """A job's book was not written over a file. The message says what to do."""


class BookJob(Protocol):
    """What saving needs of the client's `Job`, which lies above this package."""

    id: str

    def snapshot(self) -> dict[str, Any]: ...
    def download(self, name: str) -> Iterator[bytes]: ...


class Saved(NamedTuple):
    state: str  # The job's.
    kept: Path | None  # Where the old file went, if the job valued its positions again.


def checksum(content: bytes) -> str:
    return sha256(content).hexdigest()[:_CHECKSUM_DIGITS]


def file_checksum(path: FilePath) -> str | None:
    """The file's checksum, or None if there is no such file."""
    try:
        with expanded(path).open("rb") as file:
            return file_digest(file, sha256).hexdigest()[:_CHECKSUM_DIGITS]
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def save_unless_changed(content: bytes, path: FilePath, expected: str | None) -> None:
    """`expected` is the file's checksum when the work began, or None if there was no file."""
    with _locked(check_target(path, overwrite=True).parent):
        if file_checksum(path) not in (None, expected):
            raise InputError(f"{path} was written in the meantime, and is left as it is")
        save([content], path, overwrite=True)


def save_jobs_book(
    job: BookJob, path: FilePath, overwrite: bool, replacing: str | None = None
) -> Saved:
    """`replacing` is the checksum of the only file that may be replaced."""
    overwrite = overwrite or bool(replacing)
    target = check_target(path, overwrite)
    document = job.snapshot()  # Read first, so that a job that is "done" has a whole book.
    content = b"".join(job.download("book.sqlite"))
    base, state, kept = document["result"]["base"], document["state"], None
    with _locked(target.parent):
        if overwrite and (found := file_checksum(target)):
            is_the_base = base is not None and found == base["checksum"]
            is_expected = found == replacing if replacing else base is None or is_the_base
            if not is_expected and _would_lose_work(target, content, bool(replacing)):
                raise SparedBookError(
                    f"{path} has changed since the job was submitted, and is left as it is. The "
                    f"job keeps its book: `plyworks book fetch {job.id} --out NEW.book` writes it, "
                    f"and `plyworks book merge {shlex.quote(os.fspath(path))} NEW.book --out "
                    "BOTH.book` joins the two"
                )
            if is_the_base and base["valued_again"]:
                if state != "done":
                    raise SparedBookError(
                        f"{path} is left as it is, since job {job.id} has yet to value all of it "
                        "again: fetch the book when the job is done, or under another name"
                    )
                kept = target.with_name(f"{target.name[:60]}.{found}.old")
                _copy(target, kept)
        save([content], path, overwrite)
    return Saved(state, kept)


def _copy(source: Path, target: Path) -> None:
    try:
        target.touch(source.stat().st_mode)  # A private book's copy is private too.
        save([source.read_bytes()], target, overwrite=True)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None


def _would_lose_work(target: Path, content: bytes, spares_any_file: bool) -> bool:
    """Whether overwriting the target would lose work.

    Without `spares_any_file`, only a book with the same game and a shared root is protected.
    """
    try:
        with (
            Book.open(target, any_rules=True) as old,
            Book.from_bytes(content, any_rules=True) as new,
        ):
            if old.game.identity != new.game.identity or _roots(old).isdisjoint(_roots(new)):
                return spares_any_file
            return not _is_contained(old, new)
    except InputError:
        return spares_any_file


def _is_contained(old: Book, new: Book) -> bool:
    """Whether the new book holds all of the old one, as a later fetch from the same job does."""
    if old.fingerprint != new.fingerprint:
        return False
    return _roots(old) <= _roots(new) and all(
        _searches(entry) == _searches(new.entry(entry.key)) for entry in old.entries()
    )


def _searches(entry: Entry | None) -> object:
    return entry and (entry.move_text, entry.searched, entry.own)


def _roots(book: Book) -> set[int]:
    return set(map(position_key, book.roots()))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keeps another command from writing between the check of a file and its replacement."""
    from filelock import lock_descriptor

    with ExitStack() as stack:
        with suppress(OSError):  # Not every file system has locks.
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            lock_descriptor(descriptor)
        yield
