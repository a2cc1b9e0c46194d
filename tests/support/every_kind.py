"""A small job for every planner, and the part of its outcome that no fault may change.

The test of lost writes and the soak run all of them, and fail if a kind of job has none.
"""

import json
import secrets
from collections.abc import Callable
from typing import NamedTuple

from plyworks import kinds
from plyworks.books.verification import verify
from plyworks.kinds import KINDS
from plyworks.kinds.league import founding
from plyworks.records.streams import parse_pieces
from plyworks.store.leagues import Leagues
from plyworks_engine.weights.file import Weights
from plyworks_workers.books.file import Book
from plyworks_workers.host.environment import BOTS_VARIABLE
from plyworks_workers.queue import keys
from tests.support.reference import cases, value_of
from tests.support.tunes import BAD_START, BOT, tune

_POSITIONS = [case["position"] for case in cases("kamisado_positions")]
_KAMISADO = {"game": "kamisado", "rules": "official"}
_ENGINES = [{"name": f"depth {depth}", "depth": depth} for depth in (1, 2, 3, 4, 5)]


def _download(store, job, name):
    return kinds.find_download(job, name).produce(store, job, {})


def _findings(store, job):
    """Whole searches repeat exactly, so that the total of nodes shows any that counted twice."""
    return kinds.report(store, job)["positions"], job.nodes


def _values(store, job):
    return [value_of(entry) for entry in kinds.report(store, job)["positions"]]


def _games(store, job):
    result, games = kinds.report(store, job), parse_pieces(_download(store, job, "games.jsonl"))
    played = [(it["index"], it["players"], it["start"], it["moves"], it["winner"]) for it in games]
    return played, [result.get(name) for name in ("games", "standings", "sprt", "rounds")]


def _rated(store, job):
    lines = kinds.report(store, job)["standings"]
    return _games(store, job)[0], [(it["name"], it["elo"], it["elo_95"]) for it in lines]


def _tuned(store, job):
    """Which values play which games depends on the order of the results."""
    result, (played, _) = kinds.report(store, job), _games(store, job)
    assert not any("forfeit" in it for it in result["warnings"]), result["warnings"]
    return [it[:3] for it in played], result["pairs"], result["closing_match"]["pairs"]


def _replayed(store, job):
    result = kinds.report(store, job)
    return result["identical"], result["replayed"]["moves"]


def _verdict(store, job):
    with Book.from_bytes(b"".join(_download(store, job, "book.sqlite"))) as book:
        verdict = verify(book)
    assert verdict["ok"], verdict
    assert verdict["positions"] == kinds.report(store, job)["positions"]
    return verdict


def _trained(store, job):
    """Which weights play which games depends on the order of the results."""
    result = kinds.report(store, job)
    weights = Weights.from_bytes(b"".join(_download(store, job, "best.weights")))
    assert weights.digest.startswith(result["weights"])
    return result["games"], [it["match_games"] for it in result["rounds"]]


class Workload(NamedTuple):
    kind: str
    fields: dict
    outcome: Callable  # Of the store and the ended job.
    after: str = ""  # The workload whose ended job it takes as its `job`.

    def prepare(self, store, earlier=None):
        fields = self.fields | ({"job": earlier} if self.after else {})
        if self.kind == "league":  # Each run has a league of its own, and so the same games.
            submission = founding.prepare(secrets.token_hex(8), fields)
        else:
            submission = kinds.prepare(self.kind, fields)
        kinds.admit(store, submission)
        return submission


def _tournament(players, **fields):
    return Workload("tournament", _KAMISADO | {"players": _ENGINES[:players], **fields}, _games)


WORKLOADS = {
    "batch": Workload("analyse", _KAMISADO | {"positions": _POSITIONS, "nodes": 3_000}, _findings),
    "teams": Workload(
        "analyse",
        _KAMISADO
        | {"positions": _POSITIONS[:4], "solve": True, "fresh": True, "task_nodes": 1_000},
        _values,
    ),
    "round-robin": _tournament(3, pairs=4),
    "swiss": _tournament(5, format="swiss", rounds=3, pairs=2),
    "knockout": _tournament(4, format="knockout", pairs=2),
    "sprt": _tournament(2, format="sprt", pairs=20),
    "league": Workload("league", _KAMISADO | {"players": _ENGINES[:3], "max_games": 26}, _rated),
    "selfplay": Workload("selfplay", _KAMISADO | {"games": 20, "nodes": 300}, _games),
    "tune": Workload(
        "tune",
        tune(pairs=2, closing_pairs=1, players=[{"name": "mine", "bot": "fallible", "depth": 1}]),
        _tuned,
    ),
    "replay": Workload("replay", {"index": 3}, _replayed, after="round-robin"),
    "train": Workload(
        "train", {"game": "specdescent", "games": 32, "rounds": 2, "nodes": 5}, _trained
    ),
    "grown book": Workload(
        "book",
        {"game": "kamisado", "positions": 20, "nodes": 100, "proof_nodes": 1},
        lambda store, job: _verdict(store, job)["positions"],
    ),
    "proof book": Workload(
        "book",
        {"game": "kamisado", "moves": "g1g7 h8h5 d1d5", "proof": True},
        lambda store, job: _verdict(store, job)["wins"],
    ),
}


def workers_environment(folder):
    """What a worker needs to run them all."""
    command, names = json.dumps(BOT["command"]), json.dumps([it["name"] for it in BAD_START])
    (folder / "bots.toml").write_text(f"[bots.fallible]\ncommand = {command}\ntunable = {names}\n")
    return {BOTS_VARIABLE: str(folder / "bots.toml")}


def outcome_of(workload, store, job_id):
    job = store.read(job_id)
    assert job.state == "done", (job.title, job.state, job.error)
    return workload.outcome(store, job)


def remove(store, job_id):
    """A league keeps its jobs until it is dropped."""
    if name := store.read(job_id).league:
        Leagues(store).drop(Leagues(store).find(name))
    else:
        store.delete(job_id)
    assert not store.redis.keys(f"{keys.job(job_id)}*"), job_id


def require_every_kind():
    missing = KINDS.keys() - {workload.kind for workload in WORKLOADS.values()}
    assert not missing, f"add a workload for {', '.join(missing)} to {__name__}"
