"""Packs a player's folder or git revision, on the submitter's machine."""

import base64
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from plyworks.players.commands import require_one_reading
from plyworks.players.commits import cloned, commits_files, find_commit
from plyworks.players.folders import folders_files
from plyworks.players.git import some_of
from plyworks.players.history import history_files
from plyworks_engine.errors import InputError
from plyworks_workers.host.paths import expanded
from plyworks_workers.players.shipped.archives import File, pack

_PLACES = ("source", "git", "rev")
# As for git, a colon before any slash makes a URL. A Windows drive is no host.
_URL = re.compile(r"(?![A-Za-z]:[/\\])[^/\\:]+:")


def with_its_files(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The entry with an archive in place of its `source`, or of its `git` and `rev`."""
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
    for text in ("command", "build"):
        require_one_reading(text, entry.get(text), lambda path: os.path.normpath(path) in names)
    return {key: it for key, it in entry.items() if key not in (*_PLACES, "include")}


@contextmanager
def blamed(entry: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """Gives the entry's `source`, or its `git` and `rev`, and names them in errors from inside."""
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
    """Also notes in the entry what stays behind, since a bot may just play worse without it."""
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
    """What its words would be as paths in the source. The specification checks their form."""
    command, cwd = entry.get("command"), str(entry.get("cwd", ""))
    if isinstance(command, str):
        with suppress(ValueError):
            command = shlex.split(command)
    words = map(str, command) if isinstance(command, list) else ()
    return [os.path.normpath(Path(cwd, it.rpartition("=")[2])) for it in words]
