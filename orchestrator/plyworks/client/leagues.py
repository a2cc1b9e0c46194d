"""Leagues in the Python interface."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from plyworks.client.base import BaseClient
from plyworks.client.job import Job
from plyworks.gateway.gateway import Gateway
from plyworks.inputs.league_names import read_league_name
from plyworks.inputs.plain_values import plain
from plyworks.inputs.text_files import FilePath
from plyworks.records.streams import parse_pieces

if TYPE_CHECKING:
    from plyworks.gateway.leagues import LeagueGateway
    from plyworks.kinds.league.documents import LeagueDocument, LeagueResult, LeagueSummary


class League:
    """A standing rating list. Get it from a `Client`. Each call asks the cluster."""

    def __init__(self, service: Gateway, name: str) -> None:
        self._service, self._leagues = service, _leagues_of(service)
        self.name = read_league_name(name)

    def add(self, source: FilePath | Mapping[str, Any], **overrides: Any) -> Job[LeagueResult]:
        """Submits a job that rates the `players` of a TOML file or a mapping.

        `overrides` replace its keys, such as `precision`. For a single player, `rev` is the
        revision to take from git, and `called` its name in the league.
        """
        return self._submit(source, False, overrides)

    def rate(self, *entrants: str, **options: Any) -> Job[LeagueResult]:
        """Submits a job that rates earlier entrants further, by default all that still play."""
        entrants = entrants or tuple(self._still_playing())
        fields = plain({"entrants": list(entrants), **options})
        return Job(self._service, self._leagues.add(self.name, fields))

    def show(self) -> LeagueDocument:
        """The league as it stands, with its `standings`."""
        return cast("LeagueDocument", self._leagues.show(self.name))

    def games(self, player: str | None = None, **options: Any) -> Iterator[dict[str, Any]]:
        """Takes `opponent`, `result`, `reason`, `seat`, `skip` and `limit` too."""
        return parse_pieces(self.download("games.jsonl", player=player, **options))

    def download(self, name: str, **options: Any) -> Iterator[bytes]:
        """One of games.jsonl, games.pgn, standings.csv and results.csv, in pieces."""
        given = {key: str(it) for key, it in options.items() if it is not None}
        return self._leagues.download(self.name, name, given)

    def retire(self, entrant: str, *, undo: bool = False) -> LeagueDocument:
        """The entrant plays no more. Its rating and its games stay."""
        return cast("LeagueDocument", self._leagues.retire(self.name, entrant, not undo))

    def drop(self) -> None:
        """Removes the league for good, with its jobs, games and builds."""
        self._leagues.drop(self.name)

    def __repr__(self) -> str:
        return f"<League {self.name}>"

    def _repr_html_(self) -> str:
        from plyworks.kinds.league.view import present_league
        from plyworks.present import html

        return html.draw(present_league(self.show()))

    def _still_playing(self) -> Iterator[str]:
        """One commit that does not compile would otherwise fail every such job."""
        for line in self.show()["standings"]:
            has_failed = (
                line["state"] == "unrated"
                and not line["games"]
                and self._service.job(line["job"], "never")["state"] == "failed"
            )
            if line["state"] != "retired" and not has_failed:
                yield line["name"]

    def _submit(
        self, source: FilePath | Mapping[str, Any], is_new: bool, overrides: Mapping[str, Any]
    ) -> Job[LeagueResult]:
        from plyworks.submitting.league_file import submit_to_league

        submit = partial(self._leagues.create if is_new else self._leagues.add, self.name)
        return Job(self._service, submit_to_league(submit, source, is_new, **overrides))


class LeagueClient(BaseClient):
    def create_league(
        self, league: str, source: FilePath | Mapping[str, Any], **overrides: Any
    ) -> Job[LeagueResult]:
        """Creates a league from a tournament's keys, and returns the job that rates its players.

        The first player is the anchor. `overrides` are as in `League.add`.
        """
        return League(self._service, league)._submit(source, True, overrides)

    def league(self, name: str) -> League:
        """Its calls raise `InputError` if there is no such league."""
        return League(self._service, name)

    def leagues(self) -> list[LeagueSummary]:
        return cast("list[LeagueSummary]", _leagues_of(self._service).all())


def _leagues_of(service: Gateway) -> LeagueGateway:
    from plyworks.gateway.leagues import leagues_of

    return leagues_of(service)
