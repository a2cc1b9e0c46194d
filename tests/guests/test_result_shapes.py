"""Nothing that a guest sends can do more than get itself refused."""

import re
import zlib
from random import Random

import pytest

from plyworks.scheduler import guest_checks
from plyworks_engine.errors import InputError
from plyworks_workers.protocol import records
from plyworks_workers.protocol.guest_results import (
    MOST_RESULT_BYTES,
    MOST_UNPACKED_BYTES,
    read_result,
)
from plyworks_workers.tournaments.stored import pack_run
from tests.guests.test_checks import analysis, begun
from tests.jobs.conftest import spare_redis  # noqa: F401
from tests.support.guest_checks import StandIns
from tests.tournaments.stage import Played, tournament

_TASK = {"type": "games", "games": [4, 5]}
_GAME = [[0, 1], "start", "a1a2", 0, 1, "home row", {"host": "laptop"}]
_ODDITIES = [None, True, -1, 0, 3, 2**63, 1.5, float("nan"), "", "<b>\x1b", b"", [], [[]], {}]


def games(*runs, **keys):
    runs = [{"first": first, "packed": packed} for first, packed in runs]
    return records.pack({"nodes": 1, "seconds": 1, "played": 1, "runs": runs} | keys)


def with_extras(**extras):
    return games((4, pack_run([[*_GAME[:-1], extras]])))


ONE = 4, pack_run([_GAME])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "is not a record"),
        (b"\x91" * 100_000, "is not a record"),
        (bytes(MOST_RESULT_BYTES + 1), "and the limit is 4,194,304"),
        (records.pack([]), "is malformed"),
        (b"\x92\x09" + games(ONE)[2:], "is in format 9"),
        (games(ONE, nodes=-1), "at 'nodes'"),
        (games(ONE, seconds=float("inf")), "at 'seconds'"),
        (games(ONE, guest="ada"), "at 'guest'"),
        (games(ONE, inherited=1), "at 'inherited'"),
        (games(played=0), "has 0 games, and its task has 2"),
        (games(ONE, played=3), "has 3 games, and its task has 2"),
        (games(ONE, played=2), "says that it has 2 games, and has 1"),
        (games(ONE, ONE, played=2), "does not hold the task's next games"),
        (games((5, ONE[1])), "does not hold the task's next games"),
        (games((4, pack_run([]))), "does not hold the task's next games"),
        (games((4, ONE[1][:-5])), "cannot be decompressed"),
        (games((4, ONE[1] + b"more")), "cannot be decompressed"),
        (games((4, zlib.compress(bytes(MOST_UNPACKED_BYTES + 1)))), "more than the limit"),
        (games((4, pack_run([{}] * 100))), "is not a record"),
        (with_extras(winner=2), "at '0.6.winner'"),
        (with_extras(host_speed=0), "at '0.6.host_speed'"),
        (with_extras(scores=[1, "2"]), "at '0.6.scores.1'"),
        (with_extras(forfeits=[[0, 9, "crash", "", ""]]), "at '0.6.forfeits.0.1'"),
        (with_extras(faults=[[0, 1, "time", "", ""]] * 301), "at '0.6.faults'"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_bad_result_is_refused_with_the_cause(body, cause):
    assert read_result(_TASK, games(ONE))["played"] == 1
    with pytest.raises(InputError, match=re.escape(cause)):
        read_result(_TASK, body)


def mutated(value, random):
    """With one part, at any depth, replaced, removed or doubled."""
    if isinstance(value, bytes):
        return pack_run(mutated(records.unpack(zlib.decompress(value)), random))
    if not (isinstance(value, list | dict) and value) or random.random() < 0.03:
        return random.choice(_ODDITIES)
    value = value.copy()
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key = random.choices(
        keys, [9 if isinstance(value[it], list | dict | bytes) else 1 for it in keys]
    )[0]
    if (chance := random.random()) < 0.05:
        del value[key]
    elif chance < 0.1 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = mutated(value[key], random)
    return value


_TIMED = [{"name": it, "depth": 1, "time": 60, "variety": 50} for it in "ab"]


@pytest.mark.parametrize(
    "fields",
    [tournament(players=_TIMED, log=True, pairs=4), analysis(8, lines=2)],
    ids=["games", "searches"],
)
def test_no_change_to_a_result_breaks_a_check_or_a_report(spare_redis, monkeypatch, fields):  # noqa: F811
    monkeypatch.setattr(guest_checks, "REPEATED_SHARE", 0)
    stand_ins, random = StandIns(spare_redis), Random(3)
    run = begun(stand_ins, fields)
    task = run.ledger.open_tasks[run.open_guest_task("eve", 2)]
    true = records.unpack(records.pack(stand_ins.compute(task, run.id) | {"seconds": 1}))
    passed = []
    for _ in range(400):
        body = records.pack(mutated(true, random))
        check = {"type": "check", "variant": task["variant"], "task": task, "result": body}
        if "result" in (found := stand_ins.compute(check, run.id)) and not found["doubts"]:
            passed.append(records.unpack(body))
    assert 10 < len(passed) < 200
    for result in passed[:10]:
        run = begun(stand_ins, fields)
        stand_ins.perform(run, run.open_guest_task("eve", 2), lambda *_, it=result: it)
        stand_ins.perform(run, run.open_task(1))
        run.store(stand_ins.fence)
        played = Played(stand_ins.store, run.id)
        assert played.result["guests"][0]["results"] > 0
        names = ["positions.jsonl"] if "positions" in fields else ["games.pgn", "games.jsonl"]
        assert all(map(played.download, names))
