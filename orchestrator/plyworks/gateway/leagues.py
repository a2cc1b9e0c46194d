"""What a client can ask of a cluster's leagues, straight from Redis or through a server."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from plyworks import kinds
from plyworks.cluster.disk import Reserve
from plyworks.gateway.gateway import Gateway
from plyworks.gateway.service import Service, _queueing
from plyworks.inputs.book_names import books_named_in
from plyworks.inputs.league_names import read_league_name
from plyworks.store.documents import Document
from plyworks.store.jobs import JobStore
from plyworks.store.leagues import League, Leagues, unknown_league
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.gateway.remote import RemoteService


class LeagueGateway(ABC):
    @abstractmethod
    def all(self) -> list[Document]: ...

    @abstractmethod
    def create(self, name: str, fields: Mapping[str, Any]) -> str:
        """Takes a tournament's keys, and returns the ID of the league's first job."""

    @abstractmethod
    def add(self, name: str, fields: Mapping[str, Any]) -> str:
        """Returns the ID of the job that rates these `players` and `entrants`."""

    @abstractmethod
    def show(self, name: str) -> Document: ...

    @abstractmethod
    def download(self, name: str, file: str, options: Mapping[str, str]) -> Iterator[bytes]: ...

    @abstractmethod
    def retire(self, name: str, entrant: str, is_retired: bool) -> Document: ...

    @abstractmethod
    def drop(self, name: str) -> None: ...


def leagues_of(gateway: Gateway) -> LeagueGateway:
    if isinstance(gateway, Service):
        return LeagueService(gateway)
    return RemoteLeagues(gateway)  # type: ignore[arg-type]  # Its module is slow to import.


class LeagueService(LeagueGateway):
    def __init__(self, service: Service) -> None:
        self._service = service

    def all(self) -> list[Document]:
        from plyworks.kinds.league.report import summarise

        if self._service._has_never_run():
            return []
        with self._service.store() as store:
            return [dict(summarise(store, it)) for it in Leagues(store).all()]

    def create(self, name: str, fields: Mapping[str, Any]) -> str:
        from plyworks.kinds.league import founding

        service, name = self._service, read_league_name(name)
        queueing, fields = _queueing(fields)

        prepare = partial(founding.prepare, name)
        if uses := books_named_in(fields):
            return self._joined(service._submit_with_books(fields, uses, prepare, queueing))
        return self._joined(service._enqueue(prepare(fields), queueing))

    def add(self, name: str, fields: Mapping[str, Any]) -> str:
        queueing, fields = _queueing(fields)
        submission = kinds.prepare("league", fields | {"league": name})
        with self._league(name) as (store, league):
            if earlier := Leagues(store).job_with_key(league, queueing.key, submission.digest()):
                return earlier
            kinds.admit(store, submission)
        return self._joined(self._service._enqueue(submission, queueing))

    def show(self, name: str) -> Document:
        from plyworks.kinds.league.pool import Pool
        from plyworks.kinds.league.report import describe

        with self._league(name) as (store, league):
            return dict(describe(Pool(store, league)))

    def download(
        self, name: str, file: str, options: Mapping[str, str]
    ) -> Generator[bytes, None, None]:
        from plyworks.kinds.league.downloads import download
        from plyworks.kinds.league.pool import Pool

        with self._league(name) as (store, league):
            yield from download(store, Pool(store, league), file, options)

    def retire(self, name: str, entrant: str, is_retired: bool) -> Document:
        def changed(league: League | None) -> League:
            if league is None:
                raise unknown_league(name, [])
            self._require_owner(league)
            league.entries[league.number_of(entrant)].is_retired = is_retired
            return league

        with self._league(name) as (store, league):
            Leagues(store).change(league.name, changed)
        return self.show(name)

    def drop(self, name: str) -> None:
        with self._league(name) as (store, league):
            self._require_owner(league)
            if local := self._service.access.local:
                Reserve(local.home, store.redis).release_if_needed()
            Leagues(store).drop(league)

    def _require_owner(self, league: League) -> None:
        self._service.caller.require_owner(league.owner, f"the league {league.name!r}")

    def _joined(self, job_id: str) -> str:
        """A job that another has come before is refused here, and leaves nothing behind."""
        from plyworks.kinds.league.joining import join

        with self._service.store() as store:
            try:
                join(store, job_id)
            except InputError:
                store.delete(job_id)
                raise
        return job_id

    @contextmanager
    def _league(self, name: str) -> Iterator[tuple[JobStore, League]]:
        if self._service._has_never_run():
            raise unknown_league(read_league_name(name), [])
        with self._service.store() as store:
            yield store, Leagues(store).find(name)


class RemoteLeagues(LeagueGateway):
    def __init__(self, remote: "RemoteService") -> None:
        self._remote = remote

    def all(self) -> list[Document]:
        return list(self._remote._ask("GET", "/api/leagues")["leagues"])

    def create(self, name: str, fields: Mapping[str, Any]) -> str:
        body = {**fields, "league": name}
        return str(self._remote._ask("POST", "/api/leagues", body=body, is_slow=True)["id"])

    def add(self, name: str, fields: Mapping[str, Any]) -> str:
        path = f"{_path(name)}/entrants"
        return str(self._remote._ask("POST", path, body=fields, is_slow=True)["id"])

    def show(self, name: str) -> Document:
        return self._remote._ask("GET", _path(name), is_slow=True)

    def download(self, name: str, file: str, options: Mapping[str, str]) -> Iterator[bytes]:
        path = f"{_path(name)}/downloads/{quote(file, safe='', errors='replace')}"
        with self._remote._answer("GET", path, options, None, is_slow=True) as response:
            yield from response.iter_bytes()

    def retire(self, name: str, entrant: str, is_retired: bool) -> Document:
        body = {"name": entrant, "retired": is_retired}
        return self._remote._ask("PATCH", f"{_path(name)}/entrants", body=body, is_slow=True)

    def drop(self, name: str) -> None:
        self._remote._ask("DELETE", _path(name), is_slow=True)


def _path(name: str) -> str:
    return f"/api/leagues/{read_league_name(name)}"
