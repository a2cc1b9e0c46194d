"""Plays a league's jobs through the real scheduler and Redis, with the test as the workers."""

import gzip

import msgpack

from plyworks import kinds
from plyworks.kinds.league import founding
from plyworks.kinds.league.pool import Pool
from plyworks.kinds.league.report import describe
from plyworks.store.leagues import Leagues
from plyworks.submitting.league_file import submit_to_league
from tests.support.reference import DATA
from tests.tournaments.stage import Stage

KAMISADO = {"game": "kamisado", "rules": "official"}
ROUGH = {"precision": 150}


def stored_sample():
    """Redis's `commands` that restore a league, the `league` as shown, and a job's `result`."""
    return msgpack.unpackb(gzip.decompress((DATA / "samples/league-1.msgpack.gz").read_bytes()))


def founded(name, players, **fields):
    terms = {**({} if "game" in fields else KAMISADO), **ROUGH, "players": players, **fields}
    return founding.prepare(name, submit_to_league(dict, terms, True))


def entering(name, players=(), **fields):
    given = submit_to_league(dict, {**ROUGH, "players": list(players), **fields}, False)
    return kinds.prepare("league", given | {"league": name})


def shown(store, name="ours"):
    return describe(Pool(store, Leagues(store).find(name)))


def by_name(document, key=None):
    return {it["name"]: it[key] if key else it for it in document["standings"]}


class Ground(Stage):
    def queue(self, submission):
        kinds.admit(self.store, submission)
        job_id = self.store.submit(submission, 0, None)
        self.step()
        return job_id

    def create(self, players, name="ours", chaos=None, **fields):
        return self.finish(self.queue(founded(name, players, **fields)), chaos)

    def add(self, players=(), name="ours", chaos=None, **fields):
        return self.finish(self.queue(entering(name, players, **fields)), chaos)

    def show(self, name="ours"):
        return shown(self.store, name)

    def retire(self, entrant, name="ours"):
        def retired(league):
            league.entries[league.number_of(entrant)].is_retired = True
            return league

        Leagues(self.store).change(name, retired)
