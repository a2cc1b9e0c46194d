"""Saves a book over a file, unless that would lose what was written there in the meantime."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from plyworks.books.contents import position_key
from plyworks.inputs.text_files import FilePath
from plyworks.records.saving import check_target, save
from plyworks_engine.errors import InputError
from plyworks_workers.books import locks
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import Book, checksum_of, pieces_of
from plyworks_workers.host.environment import expanded


class SparedBookError(InputError):
    """A job's book was not written over a file. The message says what to do."""


def file_checksum(path: FilePath) -> str | None:
    """The file's checksum, or None if there is no such file."""
    try:
        with suppress(InputError), Book.open(path, any_rules=True) as book:
            return book.checksum()
        with expanded(path).open("rb") as file:
            return checksum_of(pieces_of(file))
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def save_unless_changed(content: bytes | Path, path: FilePath, expected: str | None) -> None:
    """`expected` is the file's checksum when the work began, or None if there was no file."""
    with locked(check_target(path, overwrite=True).parent):
        if file_checksum(path) not in (None, expected):
            raise InputError(f"{path} was written in the meantime, and is left as it is")
        if isinstance(content, Path):
            replace(content, path, overwrite=True)
        else:
            save([content], path, overwrite=True)


def replace(new: Path, path: FilePath, overwrite: bool) -> None:
    """Saves a copy of a book file."""
    target = check_target(path, overwrite)
    if not target.exists():  # SQLite would apply a deleted book's journal to the new one.
        with suppress(OSError):
            locks.journal_of(target).unlink()
    with new.open("rb") as file:
        save(pieces_of(file), path, overwrite)


def keep_copy(source: Path, checksum: str) -> Path:
    target = source.with_name(f"{source.name[:60]}.{checksum}.old")
    try:
        target.touch(source.stat().st_mode)  # A private book's copy is private too.
        replace(source, target, overwrite=True)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    return target


def would_lose_work(target: Path, book: Path, spares_any_file: bool) -> bool:
    """Whether overwriting the target with that book would lose work.

    Without `spares_any_file`, only a book with the same game and a shared root is protected.
    """
    try:
        with Book.open(target, any_rules=True) as old, Book.open(book, any_rules=True) as new:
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
def locked(folder: Path) -> Iterator[None]:
    """Keeps another command from writing between the check of a file and its replacement."""
    from filelock import lock_descriptor

    with ExitStack() as stack:
        with suppress(OSError):  # Not every file system has locks.
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            lock_descriptor(descriptor)
        yield
