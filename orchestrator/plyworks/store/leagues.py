"""Leagues in Redis. A league lists its entrants, and the jobs that hold their builds and games."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from typing import Self

from plyworks.inputs.league_names import read_league_name
from plyworks.store.durability import await_disk
from plyworks.store.jobs import JobStore
from plyworks.store.scripts import store_scripts
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys

VERSION = 1


class UnknownLeagueError(InputError):
    """The cluster has no league with this name."""


@dataclass
class Entry:
    """An entrant's line in its league."""

    name: str
    build: str  # A digest of all that decides how it plays.
    job: str  # The job that brought it, whose input holds its settings and files.
    is_retired: bool = False


@dataclass
class League:
    name: str
    owner: str
    jobs: list[str] = field(default_factory=list)  # The first one holds the league's terms.
    entries: list[Entry] = field(default_factory=list)  # The first one is the anchor.

    def pack(self) -> bytes:
        return records.pack({"version": VERSION, **asdict(self)})

    @classmethod
    def unpack(cls, record: bytes) -> Self:
        fields = records.unpack(record)
        if (version := fields.pop("version")) > VERSION:
            raise ClusterError(
                f"the league {fields['name']!r} is stored in version {version}, and this release "
                f"reads up to version {VERSION}: upgrade Plyworks"
            )
        return cls(**fields | {"entries": [Entry(**it) for it in fields["entries"]]})

    def number_of(self, name: str) -> int:
        names = [it.name for it in self.entries]
        if name.strip() not in names:
            hint = _hint(name, names, f"`plyworks league show {self.name}` lists them")
            raise InputError(f"the league {self.name!r} has no entrant {name!r:.70}: {hint}")
        return names.index(name.strip())


class Leagues:
    def __init__(self, store: JobStore) -> None:
        self._store, self._redis = store, store.redis
        self._scripts = store_scripts(store.redis)

    def all(self) -> list[League]:
        return [League.unpack(it) for _, it in sorted(self._redis.hgetall(keys.LEAGUES).items())]

    def named(self, name: str) -> League | None:
        record = self._redis.hget(keys.LEAGUES, name)
        return League.unpack(record) if record else None

    def find(self, given: str) -> League:
        if league := self.named(name := read_league_name(given)):
            return league
        raise unknown_league(name, [it.decode() for it in self._redis.hkeys(keys.LEAGUES)])

    def job_with_key(self, league: League, key: str | None, digest: str) -> str | None:
        """The league's job that this key was used for, if it was asked for the same.

        Unlike another job's, its fingerprint has no say, since that covers the opponents too.
        """
        found = key and self._redis.hget(keys.PREFIX + "submissions", self._store._stored_key(key))
        if not found or (job_id := str(found.decode())) not in league.jobs:
            return None
        return job_id if self._redis.hget(keys.job(job_id), "digest") == digest.encode() else None

    def change(self, name: str, changed: Callable[[League | None], League]) -> League:
        """`changed` is called again whenever somebody else's change has come first."""
        while True:
            before = self._redis.hget(keys.LEAGUES, name) or b""
            league = changed(League.unpack(before) if before else None)
            if (after := league.pack()) == before:
                return league
            new_jobs = league.jobs[len(League.unpack(before).jobs) :] if before else league.jobs
            if self._scripts.run("save_league", name, before, after, *new_jobs):
                await_disk(self._redis)
                return league

    def drop(self, league: League) -> None:
        """Does nothing to another league that has since been given its name."""
        while record := self._redis.hget(keys.LEAGUES, league.name):
            jobs = League.unpack(record).jobs
            if jobs[0] != league.jobs[0]:
                break
            if self._scripts.run("drop_league", league.name, record, *jobs):
                for job_id in reversed(jobs):
                    self._scripts.run("delete", job_id)
        await_disk(self._redis)


def unknown_league(name: str, known: list[str]) -> UnknownLeagueError:
    hint = _hint(name, known, "`plyworks league list` lists the leagues")
    return UnknownLeagueError(f"unknown league {name!r}: {hint}", league=name)


def _hint(name: str, known: list[str], otherwise: str) -> str:
    close = get_close_matches(name[:60], known, n=1)
    return f"did you mean {close[0]!r}?" if close else otherwise
