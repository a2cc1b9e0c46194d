"""A guest's results count only once they are checked, and can be replaced afterwards."""

import base64
import shutil
from random import Random
from types import SimpleNamespace

import pytest

from plyworks import kinds
from plyworks.scheduler import guest_checks, guest_work
from plyworks.scheduler.guest_checks import GuestChecks
from plyworks.store.guest_results import replace_results
from plyworks.store.scripts import Rewound
from plyworks.store.users import Users
from plyworks_engine.values.scores import WIN
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.queue import keys
from plyworks_workers.tournaments.digests import as_digests
from tests.jobs.conftest import spare_redis  # noqa: F401
from tests.players.company import EXAMPLES, KAMISADO, PYTHON
from tests.players.test_shipping import own_builds  # noqa: F401
from tests.support.guest_checks import (
    StandIns,
    another_game,
    changed_answer,
    changed_score,
    flipped_result,
    honest,
    tasks_until_caught,
    with_extras,
    with_first_finding,
    with_first_game,
)
from tests.tournaments.stage import Played, engines, movers, tournament, without_costs
from tests.training.test_weights_file import CONTENT, SAMPLE

ROSTER = (EXAMPLES.parent / "rosters" / "unusual.toml").read_text()
PLAIN = tournament(pairs=20)
SHORT = {"game": "specdescent", "adjudication": {"max_plies": 12}}
WEIGHTED = [{"name": "a", "nodes": 30, "weights": base64.b64encode(CONTENT).decode()}]
FORMATS = {
    "round robin": tournament(players=engines(1, 2, 3), pairs=6),
    "swiss": tournament(format="swiss", players=engines(1, 2, 3, 4), rounds=3, pairs=4),
    "knockout": tournament(format="knockout", players=engines(1, 2, 3, 4), pairs=6),
    "sprt": tournament(format="sprt", sprt={"elo0": 0, "elo1": 10}, pairs=20),
}


def analysis(count=40, **fields):
    lines = [move for move in KAMISADO.start().legal_moves() if move[3] in "23"] * 2
    game = {"game": "kamisado", "rules": "official"}
    return {"kind": "analyse", **game, "positions": lines[:count], "depth": 2, **fields}


JOBS = FORMATS | {
    "random movers": tournament(players=movers(2), pairs=8),
    "matches": tournament(match="standard", pairs=5),
    "self-play with lines": {"kind": "selfplay", "game": "kamisado", "games": 12, "depth": 2}
    | {"lines": 3, "variety": 50},
    "adjudicated by proof": tournament(adjudication={"proof_nodes": 300}, log=True, pairs=6),
    "three seats": tournament(**SHORT, seats=3, players=[*engines(1, 2), *movers(1)], pairs=2),
    "a roster": tournament(**SHORT, roster=ROSTER, pairs=5),
    "weights": tournament(game="specdescent", players=[*WEIGHTED, *engines(1)], pairs=4),
    "a book": tournament(
        rules="ladder",
        openings="start",
        random_plies=1,
        players=[
            {"name": "a", "depth": 1, "book": SAMPLE.with_name("kamisado-3.book")},
            *engines(2),
        ],
        pairs=6,
    ),
    "armies": tournament(**SHORT, armies=["RN", "MS", "BB"], players=engines(1), pairs=2),
    "chess": tournament(
        game="chess", players=movers(2), random_plies=2, adjudication={"max_plies": 30}, pairs=5
    ),
    "searches": analysis(),
    "searches with lines": analysis(lines=3, depth=None, nodes=2_000),
    "searches that prove": analysis(1, all_moves=True, depth=5),
}


@pytest.fixture
def stand_ins(spare_redis, monkeypatch, clock):  # noqa: F811
    monkeypatch.setattr(GuestChecks, "random", Random(1))
    for name in ("ada", "bob", "eve"):
        Users(spare_redis).add(name, "worker")
    return StandIns(spare_redis)


@pytest.fixture
def all_repeated(monkeypatch):
    monkeypatch.setattr(guest_checks, "REPEATED_SHARE", 1)


@pytest.fixture
def none_repeated(monkeypatch):
    monkeypatch.setattr(guest_checks, "REPEATED_SHARE", 0)


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(guest_work, "time", clock)
    return clock


def outcome(stand_ins, job):
    """All of a job that must not depend on who did the work."""
    played = Played(stand_ins.store, job.id)
    result = without_costs(played.result)
    for key in ("guests", "warnings", "extends"):
        result.pop(key, None)
    if job.kind == "analyse":
        return job.state, result
    own = ("host", "times")
    return (
        job.state,
        result,
        [{k: v for k, v in it.items() if k not in own} for it in played.games()],
    )


def alone(stand_ins, fields):
    return outcome(stand_ins, stand_ins.finish(stand_ins.submit(fields), crashes=0))


def shares(stand_ins, job):
    found = Played(stand_ins.store, job.id).result.get("guests", ())
    return {it["name"]: (it["results"], it["replaced"]) for it in found}


def revoked(stand_ins):
    return {it.name: it.revoked for it in Users(stand_ins.redis).all() if it.revoked}


def begun(stand_ins, fields):
    """A job in which a host has had its first task."""
    run = stand_ins.load(stand_ins.submit(fields))
    stand_ins.perform(run, run.open_task(1))
    return run


@pytest.mark.parametrize("name", JOBS)
def test_honest_guests_change_nothing_and_are_never_caught(stand_ins, all_repeated, name):
    job = stand_ins.finish(stand_ins.submit(JOBS[name]), {"ada": honest, "bob": honest})
    assert sum(results for results, _ in shares(stand_ins, job).values()) > 0
    assert stand_ins.items["repeating"] + stand_ins.items["confirming"] > 0
    assert not revoked(stand_ins)
    assert "guest" not in str(Played(stand_ins.store, job.id).result.get("warnings"))
    assert outcome(stand_ins, job) == alone(stand_ins, JOBS[name])


def test_a_tune_has_few_games_out_and_starts_again_without_a_guest(stand_ins, all_repeated):
    margin = {"name": "margin", "start": 30.0, "min": 0, "max": 300}
    players = [{"name": "engine", "nodes": 20}]
    tune = SHORT | {"kind": "tune", "players": players, "parameters": [margin], "pairs": 75}
    tune |= {"closing_pairs": 1, "adjudication": {"max_plies": 2}}
    out = []

    def count(run):
        fresh = [it for it in run.ledger.at_guests.values() if "checks" not in it]
        out.append(sum(len(it["games"]) for it in fresh))

    job = stand_ins.finish(stand_ins.submit(tune), {"ada": honest, "bob": honest}, until=count)
    assert (job.state, revoked(stand_ins)) == ("done", {})
    assert 0 < max(out) <= 150 / 25
    replace_results(stand_ins.redis, "ada")
    job = stand_ins.finish(job.id, crashes=0)
    assert outcome(stand_ins, job) == alone(stand_ins, tune)
    assert not any(results for results, _ in shares(stand_ins, job).values())


@pytest.mark.parametrize(
    ("fields", "cheat"),
    [
        (PLAIN, flipped_result),
        (PLAIN, another_game),
        (PLAIN, changed_score),
        (analysis(), changed_answer),
    ],
    ids=["result", "game", "score", "answer"],
)
def test_one_lie_in_ten_is_caught_within_200_tasks(stand_ins, fields, cheat):
    caught = tasks_until_caught(stand_ins, fields, cheat, runs=300, seed=2)
    assert sum(it is not None for it in caught) >= 0.95 * len(caught)


def test_no_honest_result_is_caught_in_that_way(stand_ins):
    assert tasks_until_caught(stand_ins, PLAIN, honest, runs=10) == [None] * 10


@pytest.mark.parametrize("name", [*FORMATS, "searches"])
def test_a_cheat_is_revoked_and_the_result_is_the_honest_one(stand_ins, monkeypatch, name):
    monkeypatch.setattr(guest_checks, "REPEATED_SHARE", 0)
    cheat = changed_answer if name == "searches" else another_game
    guests, job_id = {"ada": honest, "eve": cheat}, stand_ins.submit(JOBS[name])
    stand_ins.finish(job_id, guests, until=lambda run: "eve" in shares(stand_ins, run))
    monkeypatch.setattr(guest_checks, "REPEATED_SHARE", 1)
    job = stand_ins.finish(job_id, guests)
    assert list(revoked(stand_ins)) == ["eve"]
    assert f"in job {job_id}, a host's run and its own differ" in revoked(stand_ins)["eve"]
    results, replaced = shares(stand_ins, job)["eve"]
    assert (results, replaced > 0) == (0, True)
    assert outcome(stand_ins, job) == alone(stand_ins, JOBS[name])


def test_a_guest_that_lies_about_another_is_the_one_convicted(stand_ins, all_repeated):
    run = begun(stand_ins, PLAIN)
    stand_ins.perform(run, run.open_guest_task("ada", 3))
    stand_ins.perform(run, run.open_task(1))
    assert "repeats" not in run.ledger.open_tasks[run.open_guest_task("ada", 3)]
    repeat = run.open_guest_task("eve", 3)
    stand_ins.perform(run, repeat, lambda task, it: it | {"digests": [b"no"] * len(it["digests"])})
    assert not revoked(stand_ins)
    run.store(stand_ins.fence)
    job = stand_ins.finish(run.id)
    assert list(revoked(stand_ins)) == ["eve"]
    assert list(shares(stand_ins, job)) == ["ada"]


def test_two_guests_that_vouch_for_each_other_are_both_caught(stand_ins, all_repeated):
    def vouch(task, result):
        return result | {"digests": as_digests(lie)["digests"]}

    run = begun(stand_ins, tournament(pairs=400))
    for _ in range(60):
        stand_ins.item_seconds = 20  # So each task has one game.
        task_id = run.open_guest_task("eve", 3)
        task = run.ledger.open_tasks[task_id]
        lie = another_game(task, stand_ins.compute(task, run.id))
        stand_ins.perform(run, task_id, another_game)
        stand_ins.perform(run, run.open_task(1))
        while "repeats" in run.ledger.open_tasks[task_id := run.open_guest_task("bob", 3)]:
            stand_ins.perform(run, task_id, vouch)
        run.take_back(task_id)
        while "checks" in run.ledger.open_tasks[task_id := run.open_task(1)]:
            stand_ins.perform(run, task_id)
        stand_ins.perform(run, task_id)
        if revoked(stand_ins):
            break
    assert sorted(revoked(stand_ins)) == ["bob", "eve"]


def test_nobody_is_convicted_if_the_hosts_disagree_among_themselves(stand_ins, all_repeated):
    run = begun(stand_ins, PLAIN)
    stand_ins.perform(run, run.open_guest_task("ada", 2))
    stand_ins.perform(run, run.open_task(1))
    for digest in (b"one", b"another"):
        task_id = run.open_task(1)
        run.store(stand_ins.fence)
        stand_ins.commit(run, task_id, {"nodes": 0, "seconds": 0, "digests": [digest]})
    assert not revoked(stand_ins)
    assert run.open_guest_task("bob", 2) is None
    run.store(stand_ins.fence)
    assert "two hosts differ" in str(Played(stand_ins.store, run.id).result["warnings"])


def _moves(change):
    return with_first_game(
        lambda game, _: game._replace(moves=" ".join(change(game.moves.split())))
    )


def _fields(**fields):
    return with_first_game(lambda game, _: game._replace(**fields))


FALSE_GAMES = {
    "result": (flipped_result, "about its result"),
    "players": (_fields(contestants=[1, 1]), "about its players"),
    "a stranger": (_fields(contestants=[0, 99]), "about its players"),
    "start": (_fields(start=KAMISADO.start_text), "about its start"),
    "opening": (_fields(opening_plies=3), "about its opening"),
    "ending": (_fields(reason="<b>time</b>"), "about its ending"),
    "cut short": (_moves(lambda it: it[:-1]), "where it goes on"),
    "played on": (_moves(lambda it: [*it, "a1a2"]), "about its moves"),
    "illegal": (_moves(lambda it: ["a1h2", *it[1:]]), "illegal move"),
    "unreadable": (_moves(lambda it: ["<script>", *it[1:]]), "unreadable move"),
    "scores": (with_extras(scores=[1] * 2000), "about its scores"),
    "times": (with_extras(times=[1.0]), "about its times"),
    "a dispute": (with_extras(disputed_ply=1), "about its disputed ply"),
    "a forfeit": (with_extras(forfeits=[[0, 3, "crash", "", "x"]]), "about its forfeits"),
    "a log": (with_extras(log=[]), "about its log"),
    "points": (with_extras(match_points=[3, 0]), "about its match points"),
}


@pytest.mark.parametrize("name", FALSE_GAMES)
def test_the_referee_alone_catches_what_cannot_be_repeated(stand_ins, none_repeated, name):
    cheat, cause = FALSE_GAMES[name]
    timed = [{"name": it, "depth": 1, "time": 60} for it in "ab"]
    run = begun(stand_ins, tournament(players=timed, pairs=20))
    lost_lives = with_extras(faults=[[0, 1, "time", "late", ""]] * 2)
    for guest, conduct in (("ada", honest), ("bob", lost_lives), ("eve", cheat)):
        stand_ins.perform(run, run.open_guest_task(guest, 3), conduct)
        stand_ins.perform(run, run.open_task(1))
    assert list(revoked(stand_ins)) == ["eve"]
    assert cause in revoked(stand_ins)["eve"]
    run.store(stand_ins.fence)
    assert list(shares(stand_ins, run)) == ["ada", "bob"]


@pytest.mark.skipif(bool(sandbox_obstacle()), reason="a shipped bot needs the sandbox")
@pytest.mark.usefixtures("own_builds")
@pytest.mark.parametrize(
    ("conduct", "fields"),
    [("illegal", {}), ("crash", {"game": "specdescent", "seats": 3, "pairs": 1})],
)
def test_a_shipped_bots_forfeits_pass(stand_ins, tmp_path, conduct, fields):
    shutil.copy(EXAMPLES.parents[1] / "tests" / "players" / "bots" / "ugi.py", tmp_path)
    bot = {"name": "bot", "source": tmp_path, "command": [*PYTHON, "ugi.py", conduct], "depth": 1}
    players = [bot, *movers(fields.get("seats", 2) - 1)]
    job_id = stand_ins.submit(tournament(players=players, **fields))
    assert stand_ins.load(job_id).ships_code
    job = stand_ins.finish(job_id, {"ada": with_extras(host="main", versions=["mine"])})
    played = Played(stand_ins.store, job.id)
    result, games = played.checked()
    assert not revoked(stand_ins)
    assert any("forfeits" in it for it in games if it["host"] == "guest:ada")
    assert "main" not in [it["name"] for it in result["hosts"]]
    assert len(result["versions"]["bot"]) == 1


@pytest.mark.parametrize(
    "change",
    [
        {"proved": "win"},
        {"plies": 3},
        {"score": WIN - 9},
        {"pv": ("a1h2",)},
        {"pv": ()},
        {"depth": 50},
        {"nodes": 10**12},
    ],
    ids=str,
)
def test_a_claim_or_nonsense_in_an_answer_goes_to_a_host(stand_ins, none_repeated, change):
    cheat = with_first_finding(lambda it: it._replace(**change))
    job = stand_ins.finish(stand_ins.submit(analysis(12)), {"eve": cheat})
    assert list(revoked(stand_ins)) == ["eve"]
    assert not shares(stand_ins, job)
    assert outcome(stand_ins, job) == alone(stand_ins, analysis(12))
    assert not stand_ins.redis.exists(keys.PROOFS)


def test_no_team_starts_from_a_guests_word(stand_ins, none_repeated):
    run = begun(stand_ins, analysis())

    def outrun(task, result):
        return result | {"answers": [it | {"outran": True} for it in result["answers"]]}

    stand_ins.perform(run, run.open_guest_task("eve", 2), outrun)
    stand_ins.perform(run, run.open_task(1))
    assert run.ledger.open_tasks[task_id := run.open_task(1)]["type"] == "searches"
    assert run.ledger.open_tasks[task_id]["searches"][0]["number"] == 1


def test_an_extension_searches_again_what_a_guest_has_estimated(stand_ins, none_repeated):
    job = stand_ins.finish(stand_ins.submit(analysis()), {"eve": changed_answer})
    assert outcome(stand_ins, job) != alone(stand_ins, analysis())
    again = stand_ins.store.submit(kinds.extend(stand_ins.store, job, {"depth": 2}), 0, None)
    assert not stand_ins.load(again).takes_guests
    scores = [
        [it["score"] for it in outcome(stand_ins, stand_ins.finish(each))[1]["positions"]]
        for each in (again, stand_ins.submit(analysis()))
    ]
    assert scores[0] == scores[1]


def test_a_guests_failure_is_shown_and_not_believed(stand_ins):
    def fail(task, result):
        return result | {"failure": "the bot\n\x1b[31mis broken"}

    job = stand_ins.finish(stand_ins.submit(PLAIN), {"eve": fail}, crashes=0)
    assert outcome(stand_ins, job) == alone(stand_ins, PLAIN)
    said = "The guest eve gets no more of this job: it says that the bot  [31mis broken"
    assert said in Played(stand_ins.store, job.id).result["warnings"]
    assert not revoked(stand_ins)


def test_a_check_that_keeps_crashing_costs_only_the_guests_result(stand_ins):
    run = begun(stand_ins, PLAIN)
    stand_ins.perform(run, run.open_guest_task("eve", 2))
    check = run.open_task(1)
    for attempts in (1, 2):
        assert check in run.at_hosts
        run.note_crash(check, attempts, "its worker died")
    assert run.open_guest_task("eve", 2) is None
    run.store(stand_ins.fence)
    assert outcome(stand_ins, stand_ins.finish(run.id)) == alone(stand_ins, PLAIN)


@pytest.mark.parametrize("fields", [PLAIN, analysis()], ids=["games", "searches"])
def test_only_the_guests_work_is_done_again(stand_ins, none_repeated, fields):
    cheat = another_game if fields is PLAIN else changed_answer
    expected, untouched = alone(stand_ins, fields), stand_ins.store.newest(1)[0]
    job = stand_ins.finish(stand_ins.submit(fields), {"ada": honest, "eve": cheat})
    before = shares(stand_ins, job)
    assert outcome(stand_ins, job) != expected
    assert replace_results(stand_ins.redis, "EVE") == [job.id]
    assert replace_results(stand_ins.redis, "eve") == [job.id]
    stand_ins.items.clear()
    after = stand_ins.finish(job.id, crashes=0)
    assert stand_ins.items["hosts"] == before["eve"][0]
    assert shares(stand_ins, after) == {"ada": before["ada"], "eve": (0, before["eve"][0])}
    assert outcome(stand_ins, after) == expected
    shown = kinds.present(job.kind, Played(stand_ins.store, job.id).result)[-1]["text"]
    assert shown[0].endswith(f"by guests that were done again: eve {before['eve'][0]}.")
    assert after.ended != job.ended  # So the server's kept answers are not used.
    assert stand_ins.store.read(untouched.id).ended == untouched.ended
    assert replace_results(stand_ins.redis, "eve") == []


def test_an_extension_loses_the_games_that_it_has_inherited(stand_ins, none_repeated):
    job = stand_ins.finish(stand_ins.submit(PLAIN), {"eve": another_game})
    longer = kinds.extend(stand_ins.store, job, {"pairs": 24})
    ended = stand_ins.finish(stand_ins.store.submit(longer, 0, None), {"ada": honest})
    assert replace_results(stand_ins.redis, "eve") == [job.id, ended.id]
    late = stand_ins.store.submit(longer, 0, None)  # It was on its way meanwhile.
    expected = alone(stand_ins, PLAIN | {"pairs": 24})
    for job_id in (ended.id, late):
        assert outcome(stand_ins, stand_ins.finish(job_id, crashes=0.2)) == expected


@pytest.mark.parametrize("fields", [PLAIN, analysis()], ids=["games", "searches"])
def test_a_cancelled_job_gets_back_to_where_it_was(stand_ins, none_repeated, fields):
    cheat = another_game if fields is PLAIN else changed_answer
    job_id = stand_ins.submit(fields)
    stand_ins.finish(job_id, {"eve": cheat}, until=lambda run: shares(stand_ins, run))
    stand_ins.store.control(job_id, "cancel")
    done = stand_ins.store.read(job_id).done
    replace_results(stand_ins.redis, "eve")
    job = stand_ins.finish(job_id, crashes=0.2)
    assert job.state == "cancelled"
    assert done <= job.done < job.total
    found, expected = outcome(stand_ins, job), alone(stand_ins, fields)
    if fields is PLAIN:
        assert found[2] == expected[2][: job.done]
    else:
        pairs = zip(found[1]["positions"], expected[1]["positions"], strict=True)
        assert sum(one == other for one, other in pairs) == job.done


def test_a_job_cannot_end_on_results_that_have_just_been_disowned(stand_ins, none_repeated):
    run = begun(stand_ins, tournament(pairs=2))
    stand_ins.perform(run, run.open_guest_task("eve", 1), another_game)
    check = run.open_task(1)
    while task_id := run.open_task(1):
        stand_ins.perform(run, task_id)
    stand_ins.perform(run, check)
    assert replace_results(stand_ins.redis, "eve") == []
    with pytest.raises(Rewound):
        run.store(stand_ins.fence)


def test_a_guest_gets_ten_seconds_at_its_own_pace_and_the_hosts_keep_theirs(stand_ins):
    stand_ins.item_seconds = 0.07
    run = begun(stand_ins, tournament(players=movers(2), pairs=2_000))
    for _ in range(6):
        stand_ins.perform(run, run.open_task(1))
    stand_ins.item_seconds = 0.5
    stand_ins.perform(run, run.open_guest_task("ada", 2))
    assert len(run.ledger.open_tasks[run.open_guest_task("ada", 2)]["games"]) == 20
    stand_ins.item_seconds = 0.07
    while "checks" in run.ledger.open_tasks[task_id := run.open_task(1)]:
        stand_ins.perform(run, task_id)
    assert len(run.ledger.open_tasks[task_id]["games"]) == 9


def test_a_short_job_does_not_wait_for_a_guest(stand_ins):
    stand_ins.item_seconds = 0.001
    run = begun(stand_ins, PLAIN)
    assert run.open_guest_task("ada", 2)
    while task_id := run.open_task(1):
        stand_ins.perform(run, task_id)
    assert not run.store(stand_ins.fence)
    assert stand_ins.store.read(run.id).state == "done"


def test_a_guest_that_renews_for_ever_cannot_hold_up_an_sprt(stand_ins, clock):
    run = begun(stand_ins, FORMATS["sprt"] | {"pairs": 500})
    kept = run.open_guest_task("eve", 2)
    for clock.now in (60, 120):
        stand_ins.perform(run, run.open_task(1))
    run.store(stand_ins.fence)
    settled = stand_ins.store.read(run.id).done
    assert kept in run.at_guests
    clock.now = 130
    run.absorb_results()
    assert run.open_guest_task("eve", 2) is None
    for _ in range(4):
        stand_ins.perform(run, run.open_task(1))
    run.store(stand_ins.fence)
    assert stand_ins.store.read(run.id).done > settled


def test_a_long_game_stays_with_its_guest_and_a_late_guest_rests(stand_ins, clock):
    stand_ins.item_seconds = 600
    run = begun(stand_ins, tournament(pairs=2))
    assert run.open_guest_task("ada", 3) and run.open_guest_task("ada", 3)
    stand_ins.perform(run, run.open_task(1))
    run.store(stand_ins.fence)
    run = stand_ins.load(run.id)  # A new leader knows how long a game takes.
    clock.now = 1_700
    run.absorb_results()
    assert (run.open_task(1), len(run.at_guests)) == (None, 2)
    clock.now = 1_900
    assert run.open_task(1) and len(run.at_guests) == 1
    run.take_back(*run.at_guests)
    assert run.open_guest_task("ada", 3) is None
    clock.now = 3 * 1_900
    assert run.open_guest_task("ada", 3)


def test_guests_wait_while_many_results_are_unchecked(stand_ins):
    run = begun(stand_ins, tournament(players=movers(2), pairs=2_000))
    held = 0
    while task_id := run.open_guest_task("ada", 2):
        stand_ins.perform(run, task_id)
        held += 1
    assert held == 13
    assert not run.at_guests and not run.at_hosts
    assert stand_ins.store.read(run.id).done == 1


def test_a_job_that_is_costly_to_check_stays_with_the_hosts(stand_ins, none_repeated):
    run = begun(stand_ins, PLAIN)
    stand_ins.check_seconds = 10
    stand_ins.perform(run, run.open_guest_task("ada", 2))
    stand_ins.perform(run, run.open_task(1))
    assert run.open_guest_task("ada", 2) is None


@pytest.mark.parametrize(
    "fields",
    [
        tournament(players=[{"name": "a", "command": [*PYTHON, "-c", ""]}, *movers(1)]),
        tournament(players=[{"name": "a", "bot": "listed"}, *movers(1)]),
        tournament(
            players=[{"name": "a", "protocol": "pi2c", "address": "127.0.0.1:9"}, *movers(1)]
        ),
        analysis(depth=None, solve=True),
        analysis(depth=None, time=1),
        analysis(workers=1),
        {"kind": "book", "game": "kamisado", "depth": 1},
    ],
)
def test_other_work_is_not_for_guests(stand_ins, fields):
    run = stand_ins.load(stand_ins.submit(fields))
    assert not run.takes_guests
    run.open_task(1)
    assert run.open_guest_task("ada", 2) is None
