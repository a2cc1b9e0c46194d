"""Writes a job's book to a file, unless that would lose what was written there in the meantime."""

import os
import shlex
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from plyworks.books.contents import Contents, merge, require_one_fingerprint
from plyworks.books.saving import (
    SparedBookError,
    file_checksum,
    keep_copy,
    locked,
    replace,
    save_unless_changed,
    would_lose_work,
)
from plyworks.inputs.text_files import FilePath
from plyworks.kinds.book.adding import add_to
from plyworks.kinds.book.index import is_priced, write_index
from plyworks.records.saving import check_target
from plyworks_engine.errors import InputError
from plyworks_workers.books import locks
from plyworks_workers.books.file import Book
from plyworks_workers.host.environment import expanded


class BookJob(Protocol):
    """What saving needs of the client's `Job`, which lies above this package."""

    id: str

    def snapshot(self) -> dict[str, Any]: ...
    def download(self, name: str) -> Iterator[bytes]: ...


class Saved(NamedTuple):
    state: str  # The job's.
    kept: Path | None  # Where the old file went, if the job valued its positions again.


def save_jobs_book(
    job: BookJob,
    path: FilePath,
    overwrite: bool,
    replacing: str | None = None,
    base: FilePath | None = None,
    only_additions: bool = False,
) -> Saved:
    """`replacing` is the checksum of the only file that may be replaced.

    A job that has only an excerpt adds to `base`, or without one to the file that it extends.
    """
    overwrite = overwrite or bool(replacing)
    target = check_target(path, overwrite)
    document = job.snapshot()  # Read first, so that a job that is "done" has a whole book.
    source, state, kept = document["result"]["base"], document["state"], None
    is_excerpt = bool(source and source.get("excerpt"))
    with _temporary(target, path) as new:
        with new.open("wb") as file:
            file.writelines(job.download("additions.sqlite" if is_excerpt else "book.sqlite"))
        if is_excerpt and not only_additions:
            with Book.open(new, f"the book of job {job.id}") as additions:
                if base is None:
                    _add_in_place(job, additions, path, source["checksum"], replacing)
                    return Saved(state, None)
                _join(base, additions, new := new.with_name("joined"), job.id)
        else:
            _index_if_large(new, path)
        with locked(target.parent):
            if overwrite and (found := file_checksum(target)):
                is_the_base = source is not None and found == source["checksum"]
                is_expected = found == replacing if replacing else source is None or is_the_base
                is_expected &= not (is_excerpt and only_additions and is_the_base)
                if not is_expected and would_lose_work(target, new, bool(replacing)):
                    raise _spared(job, path, is_excerpt)
                if is_the_base and source["valued_again"]:
                    if state != "done":
                        raise SparedBookError(
                            f"{path} is left as it is, since job {job.id} has yet to value all of "
                            "it again: fetch the book when the job is done, or under another name"
                        )
                    kept = keep_copy(target, found)
            replace(new, path, overwrite)
    return Saved(state, kept)


def save_merged(merged: Contents, path: FilePath, expected: str | None) -> None:
    """`expected` is the file's checksum when the work began, or None if there was no file."""
    with _temporary(check_target(path, overwrite=True), path) as new:
        merged.write(new)
        _index_if_large(new, path)
        save_unless_changed(new, path, expected)


def _add_in_place(
    job: BookJob, additions: Book, path: FilePath, checksum: str, replacing: str | None
) -> None:
    target, name = check_target(path, overwrite=True), os.fspath(path)
    with locked(target.parent):
        if (found := file_checksum(target)) is None:
            raise SparedBookError(f"job {job.id} {needs_its_base(job.id)}")
        is_ours = is_ready = False
        with suppress(InputError), Book.open(target) as book:
            is_ours = found == checksum or book.about.added_by == job.id
            is_ready = is_priced(book, additions.about.settings)
        if not is_ours and found == replacing:
            raise SparedBookError(f"{path} is left as it is: job {job.id} {needs_its_base(job.id)}")
        if not is_ours:
            raise _spared(job, path, is_excerpt=True)
        with locks.for_writing(target) as is_unread:
            if is_ready and is_unread:
                add_to(target, name, additions, job.id)
                return
        with _temporary(target, path) as new:
            _join(path, additions, new, job.id)
            replace(new, path, overwrite=True)


def _join(base: FilePath, additions: Book, new: Path, job_id: str) -> None:
    settings = additions.about.settings
    with Book.open(base) as book:
        require_one_fingerprint([book, additions])
        if book.is_proof or not book.is_large:
            merge([additions, book]).write(new)
            _index_if_large(new, base)
            return
        book.copy_to(new)
        if not is_priced(book, settings):
            write_index(new, book.name, settings)
    add_to(new, os.fspath(base), additions, job_id)


def _index_if_large(new: Path, path: FilePath) -> None:
    try:
        with Book.open(new) as book:
            is_large = book.is_large
    except InputError:  # Its game is missing here, or has changed. The file is still worth having.
        return
    if is_large:
        write_index(new, os.fspath(path))


def other_than(path: FilePath, base: FilePath | None) -> FilePath | None:
    """The base, unless that is the file itself."""
    is_same = base is not None and expanded(base).resolve() == expanded(path).resolve()
    return None if is_same else base


def needs_its_base(job_id: str) -> str:
    """To follow "job ID"."""
    return (
        f"holds only what it adds to a large book. `plyworks book fetch {job_id} --base BOOK --out "
        "NEW.book` writes the whole, if BOOK is that book or has grown from it. Without that book, "
        "--additions writes the job's own lines as a small book, which can be merged with others"
    )


def _spared(job: BookJob, path: FilePath, is_excerpt: bool) -> SparedBookError:
    flag = " --additions" * is_excerpt
    return SparedBookError(
        f"{path} has changed since the job was submitted, and is left as it is. The job keeps its "
        f"book: `plyworks book fetch {job.id}{flag} --out NEW.book` writes it, and `plyworks book "
        f"merge {shlex.quote(os.fspath(path))} NEW.book --out BOTH.book` joins the two"
    )


@contextmanager
def _temporary(target: Path, name: FilePath) -> Iterator[Path]:
    """A name beside the target, where there must be room for a book anyway."""
    try:
        with tempfile.TemporaryDirectory(".partial", ".", target.parent) as folder:
            yield Path(folder) / "book"
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot write {name}: {error}") from None
