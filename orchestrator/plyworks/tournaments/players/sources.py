"""Packs a player's folder or git revision, on the submitter's machine."""

import base64
import os
import re
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plyworks.tournaments.players.commands import require_one_reading
from plyworks_engine.errors import InputError
from plyworks_workers.host.paths import expanded
from plyworks_workers.players.shipped.archives import File, pack, read_tar, require_within_limits

_LEFT_OUT = {".git", ".hg", ".svn", ".venv", "__pycache__", ".DS_Store"}
_URL = re.compile(r"[a-z][a-z+]*://.*|[^/:]+@[^/:]+:.*", re.DOTALL)
_CLONING_SECONDS = 600


def with_its_files(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The entry with an archive in place of its `source`, or of its `git` and `rev`."""
    entry, who = dict(entry), f"player {entry.get('name')!r:.70}"
    given = {key: entry.pop(key) for key in ("source", "git", "rev") if key in entry}
    for key, value in given.items():
        if not isinstance(value, str | os.PathLike) or not str(value).strip() or "\0" in str(value):
            raise InputError(f"{who}: {key} must be a text in quotes, not {value!r:.60}").at(key)
    texts = {key: os.fspath(value) for key, value in given.items()}
    if ("source" in texts) == ("git" in texts) or texts.keys() >= {"source", "rev"}:
        raise InputError(f"{who}: give either a source, or git with a rev").at(min(texts))
    key = "source" if "source" in texts else "git"
    try:
        if key == "source":
            files = list(_folders_files(_find(folder, texts[key])))
        else:
            with _repository(texts[key], folder) as repository:
                entry["commit"] = _commit(repository, texts.get("rev", "HEAD").strip())
                files = _commits_files(repository, entry["commit"])
        entry["source_data"] = base64.b64encode(pack(files)).decode()
    except InputError as error:
        place = re.sub(r"://[^/@]*@", "://", f"{who}: {key} {texts[key]!r:.200}: {error}")
        raise InputError(place).at(
            *(error.key if "rev" in texts and error.key else [key])
        ) from None
    names = {file.name for file in files}
    for text in ("command", "build"):
        require_one_reading(text, entry.get(text), lambda path: os.path.normpath(path) in names)
    return entry


def _find(folder: Path, typed: str) -> Path:
    for text in (typed, typed.replace("\\", "/")):
        if os.path.isdir(path := folder / expanded(text)):  # noqa: PTH112  (Path's can raise.)
            return path
    raise InputError(f"there is no folder {folder / expanded(typed)}")


def _folders_files(root: Path) -> Iterator[File]:
    """Measures them all before it reads any."""
    found: list[tuple[Path, int]] = []
    size, waiting = 0, [root]
    try:
        while waiting:
            for path in waiting.pop().iterdir():
                if path.name not in _LEFT_OUT:
                    status = path.lstat()
                    found.append((path, status.st_mode))
                    size += status.st_size * stat.S_ISREG(status.st_mode)
                    require_within_limits(len(found), size)
                    waiting += [path] * stat.S_ISDIR(status.st_mode)
        for path, mode in found:
            name = path.relative_to(root).as_posix()
            if stat.S_ISDIR(mode):
                yield File(name, is_folder=True)
            elif stat.S_ISLNK(mode):
                yield File(name, link=str(path.readlink()))
            elif stat.S_ISREG(mode):
                yield File(name, path.read_bytes(), bool(mode & stat.S_IXUSR))
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


@contextmanager
def _repository(place: str, folder: Path) -> Iterator[Path]:
    if not _URL.fullmatch(place):
        yield _find(folder, place)
        return
    with tempfile.TemporaryDirectory(prefix="plyworks-") as clone:
        _git(Path(clone), "clone", "--quiet", "--bare", "--", place, ".")
        yield Path(clone)


def _commit(repository: Path, revision: str) -> str:
    _git(repository, "rev-parse", "--git-dir")
    try:
        name = _git(repository, "rev-parse", "--verify", "--end-of-options", revision)
        return _git(repository, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
    except InputError:
        raise InputError(f"it has no revision {revision!r:.100}").at("rev") from None


def _commits_files(repository: Path, commit: str) -> list[File]:
    """From a folder within a repository, git gives only that folder's."""
    with tempfile.TemporaryFile() as errors:
        command = ["git", "-C", str(repository), "archive", "--format=tar", commit]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as git:
            assert git.stdout
            try:
                files = list(read_tar(git.stdout))
                git.stdout.read()
            except InputError:
                git.kill()
                if not errors.tell():
                    raise
        if git.returncode:
            errors.seek(0)
            raise InputError(errors.read(500).decode(errors="replace").strip())
    return files


def _git(repository: Path, *arguments: str) -> str:
    try:
        done = subprocess.run(
            ["git", "-C", str(repository), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_CLONING_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise InputError(f"git took more than {_CLONING_SECONDS} s") from None
    if done.returncode:
        raise InputError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")[:500])
    return done.stdout.decode(errors="replace").strip()
