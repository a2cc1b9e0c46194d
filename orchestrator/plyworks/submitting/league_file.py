"""Reads the file that creates a league, or that adds entrants to one. Both are a tournament's."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from plyworks.inputs.text_files import FilePath
from plyworks.kinds.league.specification import LeagueSpecification
from plyworks.kinds.tournament.specification import SprtSpecification, TournamentSpecification
from plyworks.players.commits import find_commit
from plyworks.players.sources import blamed, repository_at
from plyworks.submitting.request import Submitted
from plyworks.submitting.revisions import from_git
from plyworks.submitting.tournament_file import Fields, submit_tournament
from plyworks_engine.errors import InputError, placed

Source = FilePath | Mapping[str, Any]

_TERMS = {*TournamentSpecification.model_fields, *SprtSpecification.model_fields}
_NAME_LENGTH, _COMMIT_LENGTH = 50, 7


def submit_to_league(
    submit: Callable[[Fields], Submitted],
    source: Source,
    is_new: bool,
    *,
    rev: str | None = None,
    called: str | None = None,
    tell: Callable[[str], None] = lambda message: None,
    **overrides: Any,
) -> Submitted:
    """`rev` and `called` are the revision and the name of the file's only player."""

    def revised(fields: Fields, folder: Path) -> Fields:
        if "subscription" in fields:
            message = "subscription: a league keeps its entrants' builds, and a subscriber has none"
            raise InputError(message).at("subscription")
        if not is_new:
            # A file may be any tournament's. A keyword that would do nothing is refused.
            if unused := sorted(
                fields.keys() & _TERMS - {*LeagueSpecification.model_fields, *overrides}
            ):
                tell(f"note: the league has its own terms, so it does not use {', '.join(unused)}")
            fields = {key: it for key, it in fields.items() if key not in unused}
        if rev is not None or called is not None:
            fields["players"] = [_only_player(fields.get("players"), folder, rev, called)]
        return fields

    def send(fields: Fields) -> Submitted:
        return submit({key: it for key, it in fields.items() if key != "kind"})

    return submit_tournament(send, source, tell=tell, revise=revised, **overrides)


def _only_player(players: object, folder: Path, rev: str | None, called: str | None) -> Fields:
    if not (isinstance(players, list) and len(players) == 1 and isinstance(players[0], Mapping)):
        message = "a revision or a name is for one entrant, so give exactly one [[players]]"
        raise InputError(message).at("players")
    entry = dict(players[0])
    if rev is not None:
        entry = from_git(entry, folder) | {"rev": rev}
        # A branch moves on, so the name says which commit it was.
        with (
            placed("players", 0),
            blamed(entry) as texts,
            repository_at(texts["git"], folder, [rev.strip()]) as repository,
        ):
            commit = find_commit(repository, rev.strip())[:_COMMIT_LENGTH]
        entry["name"] = f"{str(entry.get('name', ''))[:_NAME_LENGTH]} {commit}".strip()
    return entry if called is None else entry | {"name": called}
