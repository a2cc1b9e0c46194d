"""The files of a `source` folder, less those that git ignores and those that hold secrets."""

import os
import re
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from plyworks.players.git import git, git_bytes, is_bare, records, some_of
from plyworks_engine.errors import InputError
from plyworks_workers.players.shipped.archives import File, require_within_limits

_LEFT_OUT = {".git", ".hg", ".svn", ".venv", "__pycache__", ".DS_Store"}
_SECRET = re.compile(r"\.env(rc|\..*)?")


def folders_files(root: Path, include: list[str]) -> tuple[list[File], list[str]]:
    """Its files, and the paths that were ignored. It measures them all before it reads any."""
    try:
        with tempfile.TemporaryDirectory(prefix="plyworks-") as spare:
            walk = _Walk(root.resolve(), include, Path(spare))
            found = walk.paths()
        files = list(_read(root.resolve(), found))
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    if walk.ignored and all(it.is_folder for it in files):
        raise InputError(
            f"all of its files are ignored ({some_of(walk.ignored)}): list those that should "
            'travel, as in include = ["*"]'
        )
    return files, walk.ignored


class _Walk:
    def __init__(self, root: Path, include: list[str], spare: Path) -> None:
        self.ignored: list[str] = []
        self._root, self._spare = root, spare
        self._included = {it for pattern in include for it in _matches(root, pattern)}
        self._named = {root / it for it in include}
        self._on_the_way = {folder for it in self._included for folder in it.parents}

    def paths(self) -> list[tuple[Path, int]]:
        """Each with its mode. Git is asked once for each depth of each repository."""
        found: list[tuple[Path, int]] = []
        size, waiting = 0, [(self._top(), [self._root])]
        while waiting:
            top, folders = waiting.pop()
            paths, deeper = [it for folder in folders for it in folder.iterdir()], []
            ignored = self._ignored_among(top, paths)
            for path in paths:
                if self._travels(path, path in ignored):
                    status = path.lstat()
                    found.append((path, status.st_mode))
                    size += status.st_size * stat.S_ISREG(status.st_mode)
                    require_within_limits(len(found), size)
                    if not stat.S_ISDIR(status.st_mode):
                        continue
                    if (path / ".git").exists():
                        waiting.append((path, [path]))
                    else:
                        deeper.append(path)
            waiting += [(top, deeper)] if deeper else []
        return found

    def _travels(self, path: Path, is_ignored: bool) -> bool:
        if path in self._named:
            return True
        if path.name in _LEFT_OUT:
            return False
        if is_ignored and self._included:
            is_ignored = path not in self._on_the_way and self._included.isdisjoint(
                [path, *path.parents]
            )
        if is_ignored or _SECRET.fullmatch(path.name):
            self.ignored.append(path.relative_to(self._root).as_posix())
            return False
        return True

    def _top(self) -> Path:
        """Where the rules begin. A repository that ignores the whole folder has none for it."""
        root = self._root
        top = next((it for it in (root, *root.parents) if (it / ".git").exists()), root)
        return root if top == root or self._ignored_among(top, [root]) else top

    def _ignored_among(self, top: Path, paths: list[Path]) -> set[Path]:
        is_repository = (top / ".git").exists()
        folders = {it for path in paths for it in path.parents if it.is_relative_to(top)}
        # A folder without any rules is shipped even where git is not installed.
        if not (is_repository or any((it / ".gitignore").exists() for it in folders)):
            return set()
        # The dot keeps git from reading a leading colon as the magic of a pathspec.
        given = os.fsencode("".join(f"./{it.relative_to(top)}\0" for it in paths))

        def ask(*options: str) -> set[Path]:
            command = (*options, "check-ignore", "-z", "--stdin")
            return {top / it for it in records(git_bytes(top, *command, given=given, fine=(0, 1)))}

        if is_repository:
            with suppress(InputError):  # One that git cannot open still has its .gitignore files.
                return ask()
        if not is_bare(self._spare):
            git(self._spare, "init", "--quiet", "--bare")
        return ask(f"--git-dir={self._spare}", "--work-tree=.")


def _matches(root: Path, pattern: str) -> list[Path]:
    path = Path(pattern)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise InputError(f"include: {pattern!r:.100} must be a path within it").at("include")
    try:
        found = [root / path] if os.path.lexists(root / path) else list(root.glob(pattern))
    except ValueError as error:
        raise InputError(f"include: {pattern!r:.100}: {error}").at("include") from None
    if not found:
        raise InputError(f"include: nothing in it matches {pattern!r:.100}").at("include")
    return found


def _read(root: Path, found: list[tuple[Path, int]]) -> Iterator[File]:
    for path, mode in found:
        name = path.relative_to(root).as_posix()
        if stat.S_ISDIR(mode):
            yield File(name, is_folder=True)
        elif stat.S_ISLNK(mode):
            yield File(name, link=str(path.readlink()))
        elif stat.S_ISREG(mode):
            yield File(name, path.read_bytes(), bool(mode & stat.S_IXUSR))
