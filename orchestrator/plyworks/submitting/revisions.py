"""`plyworks test`: a tournament's file with one player becomes an SPRT between two revisions."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from plyworks.kinds.tournament.specification import choose
from plyworks.players.commits import find_commit
from plyworks.players.git import git, git_bytes, is_bare, records, some_of
from plyworks.players.sources import blamed, repository_at
from plyworks_engine.errors import InputError, placed

_NAME_LENGTH = 50


def between_revisions(fields: dict[str, Any], folder: Path, new: str, old: str) -> dict[str, Any]:
    players = fields.get("players")
    if not (isinstance(players, list) and len(players) == 1 and isinstance(players[0], Mapping)):
        raise InputError(
            "a test takes exactly one [[players]], which says how to build and run either revision"
        ).at("players")
    try:
        choose(fields.get("format", "sprt"), ["sprt"])
    except ValueError:
        raise InputError("format: a test is an SPRT, so leave this out").at("format") from None
    entry = dict(players[0])
    if "rev" in entry:
        raise InputError("rev: a test is given its revisions: leave this out").at(
            "players", 0, "rev"
        )
    entry = from_git(entry, folder)
    names = [it.strip()[:_NAME_LENGTH] for it in (new, old)]
    if names[0] == names[1]:
        names = [f"{names[0]} (new)", f"{names[1]} (old)"]
    both = [entry | {"name": name, "rev": rev} for name, rev in zip(names, (new, old), strict=True)]
    return fields | {"format": "sprt", "players": both}


def from_git(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The same player from its repository, which by default is the current folder's."""
    # If the file is at the top, the whole repository is shipped, even from a subfolder.
    top, entry = folder.resolve(), dict(entry)
    here = top if top in Path.cwd().parents and (top / ".git").exists() else Path.cwd()
    entry.setdefault("git", entry.pop("source", str(here)))
    return entry


def compared(players: list[dict[str, Any]], folder: Path) -> list[dict[str, Any]]:
    """Pins both players to their commits, and adds notes on how the verdict could be misread."""
    new, old = players
    names = [it["rev"].strip() for it in players]
    with (
        placed("players", 0),
        blamed(new) as texts,
        repository_at(texts["git"], folder, names) as repository,
    ):
        commits = [find_commit(repository, it) for it in names]
        edits = list(_uncommitted(repository))
        if commits[0] == commits[1] and names[0] != names[1]:
            raise InputError(
                f"{names[0]!r} and {names[1]!r} are the same commit, {commits[0][:12]}. "
                f"{''.join(f'{it} ' for it in edits)}Commit your change, or give the same name "
                "twice to test a revision against itself"
            )
        notes = [*_relation(repository, names, commits), *edits]
    return [new | {"rev": commits[0], "source_notes": notes}, old | {"rev": commits[1]}]


def _uncommitted(repository: Path) -> Iterator[str]:
    if not is_bare(repository):
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", ".")
        if edited := [it[3:] for it in records(git_bytes(repository, *status))]:
            yield f"The uncommitted edits to {some_of(edited)} are on neither side of the test."


def _relation(repository: Path, names: list[str], commits: list[str]) -> Iterator[str]:
    new, old = (f"{it!r:.100}" for it in names)
    if len({git(repository, "ls-tree", it) for it in commits}) == 1:
        yield "Both sides have the same files, so this tests the bot against itself."
    elif missed := int(git(repository, "rev-list", "--count", "{}..{}".format(*commits))):
        is_shallow = git(repository, "rev-parse", "--is-shallow-repository") == "true"
        yield (
            f"{old} is no ancestor of {new}{', as far as this shallow clone shows' * is_shallow}: "
            f"{new} lacks {missed:,} of its commits, so the test also measures what they changed."
        )
