"""Packs a player's folder or git revision, on the submitter's machine."""

import base64
import json
import os
import re
import shlex
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from plyworks.players.command_words import require_one_reading
from plyworks.players.commits import cloned, commits_files, find_commit
from plyworks.players.git import git, git_bytes, history_files, is_bare, records, some_of
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded
from plyworks_workers.players.shipped.archives import File, pack, require_within_limits

_LEFT_OUT = {".git", ".hg", ".svn", ".venv", "__pycache__", ".DS_Store"}
_SECRET = re.compile(r"\.env(rc|\..*)?")

_PLACES = ("source", "git", "rev")
# As for git, a colon before any slash makes a URL. A Windows drive is no host.
_URL = re.compile(r"(?![A-Za-z]:[/\\])[^/\\:]+:")


def folders_files(root: Path, include: list[str]) -> tuple[list[File], list[str]]:
    """Returns the folder's files and its ignored paths.

    The total size is checked before any file is read.
    """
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
        """Lists the paths to ship, with their modes.

        Git is run once for each depth of each repository.
        """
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
        """The folder whose ignore rules apply.

        If the enclosing repository ignores the whole source folder, its rules are not used.
        """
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


def with_its_files(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Replaces the entry's `source`, or its `git` and `rev`, by an archive of the files."""
    entry = dict(entry)
    with blamed(entry) as texts:
        if "source" in texts:
            files = _sources_files(entry, _find(folder, texts["source"]))
        else:
            revision = texts.get("rev", "HEAD").strip()
            with repository_at(texts["git"], folder, [revision]) as repository:
                entry["commit"] = find_commit(repository, revision)
                files = commits_files(repository, entry["commit"])
                if files and entry.get("build"):
                    files += history_files(repository, entry["commit"])
            if _is_url(texts["git"], folder) and not texts["git"].startswith("file://"):
                entry["origin"] = "url"
        entry["source_data"] = base64.b64encode(pack(files)).decode()
    names = {file.name for file in files}
    for text in ("command", "build", "bench"):
        require_one_reading(text, entry.get(text), lambda path: os.path.normpath(path) in names)
    return {key: it for key, it in entry.items() if key not in (*_PLACES, "include")}


@contextmanager
def blamed(entry: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """Yields the entry's `source`, or its `git` and `rev`, and adds them to any error raised."""
    who = f"player {entry.get('name')!r:.70}"
    given = {key: entry[key] for key in _PLACES if key in entry}
    for key, value in given.items():
        if not _is_text(value):
            raise InputError(f"{who}: {key} must be a text in quotes, not {value!r:.60}").at(key)
    texts = {key: os.fspath(value) for key, value in given.items()}
    if ("source" in texts) == ("git" in texts) or texts.keys() >= {"source", "rev"}:
        raise InputError(f"{who}: give either a source, or git with a rev").at(min(texts))
    if "git" in texts and "include" in entry:
        message = f"{who}: include is for a source: a revision has only what was committed"
        raise InputError(message).at("include")
    key = "source" if "source" in texts else "git"
    try:
        yield texts
    except InputError as error:
        place = re.sub(r"://[^/@]*@", "://", f"{who}: {key} {texts[key]!r:.200}: {error}")
        raise InputError(place).at(next((it for it in error.key if it in entry), key)) from None


@contextmanager
def repository_at(place: str, folder: Path, revisions: list[str]) -> Iterator[Path]:
    if _is_url(place, folder):
        with cloned(place, revisions) as clone:
            yield clone
    else:
        yield _find(folder, place)


def _is_url(place: str, folder: Path) -> bool:
    return bool(_URL.match(place)) and not os.path.isdir(folder / place)  # noqa: PTH112


def _is_text(value: object) -> bool:
    is_text = isinstance(value, str | os.PathLike)
    return is_text and bool(str(value).strip()) and "\0" not in str(value)


def _find(folder: Path, typed: str) -> Path:
    for text in (typed, typed.replace("\\", "/")):
        if os.path.isdir(path := folder / expanded(text)):  # noqa: PTH112  (Path's can raise.)
            return path
    raise InputError(f"there is no folder {folder / expanded(typed)}")


def _sources_files(entry: dict[str, Any], root: Path) -> list[File]:
    """Reads the files of `source`, and notes in the entry which ones were ignored.

    A bot that lacks a file may play worse without failing, so its owner must be told.
    """
    include = entry.get("include", [])
    include = include if isinstance(include, list | tuple) else [include]
    if not all(map(_is_text, include)):
        raise InputError('include must be a list of paths, such as ["bot"]').at("include")
    files, ignored = folders_files(root, [os.fspath(it) for it in include])
    if not ignored:
        return files
    shipped = {file.name for file in files}
    for path in () if entry.get("build") else _paths_in_command(entry):
        if path not in shipped and os.path.lexists(root / path) and _is_within(path, ignored):
            raise InputError(
                f"its command needs {path!r}, which is ignored and so stays behind: give a build "
                f"that makes it, or ship it with include = {json.dumps([path], ensure_ascii=False)}"
            ).at("command")
    entry["source_notes"] = [
        f"The source of {entry.get('name')!r:.70} travels without its ignored files: "
        f"{some_of(ignored)}. List any that it needs in `include`."
    ]
    return files


def _is_within(path: str, others: list[str]) -> bool:
    return any(Path(path).is_relative_to(it) for it in others)


def _paths_in_command(entry: Mapping[str, Any]) -> list[str]:
    """Each word of the command, read as a path within the source folder."""
    command, cwd = entry.get("command"), str(entry.get("cwd", ""))
    if isinstance(command, str):
        with suppress(ValueError):
            command = shlex.split(command)
    words = map(str, command) if isinstance(command, list) else ()
    return [os.path.normpath(Path(cwd, it.rpartition("=")[2])) for it in words]
