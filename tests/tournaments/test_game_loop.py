"""The compiled loop plays the games that the referee would, and the referee checks that."""

import base64
import threading
from random import Random

import numpy as np
import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.compiler.loading import load_kernel
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.search import game_loop
from plyworks_engine.values.findings import Limits
from plyworks_engine.weights.tuning import AS_SHIPPED
from plyworks_engine.whole_games import Deal, Player
from plyworks_workers.players.record import Value
from plyworks_workers.players.spot_check import Disagreement, SearchCheck, refereed
from plyworks_workers.protocol.context import LocalContext
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks import games as games_task
from plyworks_workers.tournaments.distinct_openings import Cache
from plyworks_workers.tournaments.schedule import SETUP
from tests.games.conftest import plugins  # noqa: F401
from tests.players.company import EXAMPLES
from tests.tournaments.stage import engines, movers, tournament, without_costs
from tests.tournaments.test_distinct_openings import maker
from tests.training.test_weights_file import CONTENT

KAMISADO = open_game(Variant("kamisado"))
SUMOS = "obpk+yrgn++/8/8/8/8/8/8/N+GRY+++KPB+O 1 -"
ROSTER = (EXAMPLES.parent / "rosters" / "unusual.toml").read_text()
WEIGHTS = base64.b64encode(CONTENT).decode()

PLACES = {
    "ladder": {"game": "kamisado", "rules": "ladder", "pairs": 12},
    "official": {"game": "kamisado", "pairs": 12, "openings": "start", "random_plies": 3},
    "sumos": {
        "game": "kamisado",
        "rules": "official",
        "pairs": 8,
        "openings": [SUMOS, KAMISADO.start_text, "d1d5 a8a6"],
        "random_plies": 1,
    },
    "two seats": {"game": "specdescent", "pairs": 1},
    "three seats": {"game": "specdescent", "seats": 3, "pairs": 1},
    "roster": {"game": "specdescent", "roster": ROSTER, "pairs": 1},
    "plug-in": {"game": "four-in-a-row", "rules": "5x4", "pairs": 4},
}


def random_player(random, name, place):
    """The fewest nodes end a search within its first depth."""
    depth, nodes = random.randint(1, 3), random.choice([1, 5, 30, 200, 900])
    player = random.choice([{"depth": depth}, {"nodes": nodes}, {"depth": 4, "nodes": nodes}])
    if place["game"] == "specdescent" and random.random() < 0.6:
        parameters = random.sample(open_game(Variant("specdescent")).search_parameters, 5)
        player["options"] = {it.name: random.randint(it.least, it.most) for it in parameters}
    if place is PLACES["two seats"] and name == "a":
        player["weights"] = WEIGHTS
    return {"name": name, **player}


def compare(stage, monkeypatch, specification, in_loop):
    """`in_loop` is how many of the contestants the loop must be able to play."""
    looped = stage.play(specification)
    setup = stage.store.read_part(looped.job.id, "input", SETUP)
    game = open_game(Variant(*looped.job.settings["variant"]))
    assert len(games_task._contestants_for_the_loop(game, setup)) == in_loop
    monkeypatch.setattr(games_task, "_contestants_for_the_loop", lambda game, setup: set())
    by_referee = stage.play(specification)
    assert (looped.job.error, looped.games()) == (by_referee.job.error, by_referee.games())
    assert looped.job.nodes == by_referee.job.nodes > 0
    assert without_costs(looped.result) == without_costs(by_referee.result)
    return looped


@pytest.mark.usefixtures("plugins")
@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(it, marks=pytest.mark.extended) for it in range(2, 6))]
)
@pytest.mark.parametrize("name", PLACES)
def test_any_players_have_the_same_records_either_way(stage, monkeypatch, name, seed):
    random, place = Random(f"{name} {seed}"), PLACES[name]
    players = [random_player(random, it, place) for it in "abc"]
    specification = {"kind": "tournament", **place, "players": players, "seed": seed}
    compare(stage, monkeypatch, specification, in_loop=3).checked()


def test_self_play_has_the_same_records_either_way(stage, monkeypatch):
    specification = {"kind": "selfplay", "game": "kamisado", "games": 600, "depth": 1}
    result, _ = compare(stage, monkeypatch, specification, in_loop=1).checked()
    assert set(result["reasons"]) == {"goal", "deadlock"}


def test_a_tune_has_the_same_records_either_way(stage, monkeypatch):
    parameters = [{"name": "Margin", "start": 100, "min": 0, "max": 300, "c_end": 90}]
    player = {"name": "tuned", "nodes": 300}
    specification = {"kind": "tune", "game": "specdescent", "pairs": 2, "closing_pairs": 1}
    compare(stage, monkeypatch, specification | {"players": [player], "parameters": parameters}, 4)


def test_the_referee_takes_the_games_that_the_loop_cannot_play(stage, monkeypatch):
    varied = {"name": "varied", "depth": 1, "variety": 50}
    players = [*engines(1, 2), *movers(1), varied, *engines(3)]
    compare(stage, monkeypatch, tournament(players=players), in_loop=3).checked()


@pytest.mark.parametrize(
    ("position", "reason"),
    [("S@a1/S@h8 a1/h8 1 {}", "no-capture limit"), ("N@a1/N@h8 a1b3c2/h8 2 0", "stalemate")],
)
def test_specdescents_draws_have_the_referees_reasons(stage, monkeypatch, position, reason):
    limit = open_game(Variant("specdescent")).start("RNN/RNN").quiet_limit
    specification = tournament(game="specdescent", position=position.format(limit - 3), pairs=1)
    result, _ = compare(stage, monkeypatch, specification, in_loop=2).checked()
    assert result["reasons"] == {reason: 2}


@pytest.mark.usefixtures("plugins")
def test_a_game_is_drawn_at_the_move_limit(stage, monkeypatch):
    specification = tournament(game="nim", position="4000/1", pairs=1)
    games = compare(stage, monkeypatch, specification, in_loop=2).games()
    assert {(it["reason"], len(it["moves"])) for it in games} == {("move limit", 1500)}


@pytest.mark.usefixtures("plugins")
def test_a_kernel_that_disagrees_with_its_referee_fails_the_job(stage):
    job = stage.play(tournament(game="nim", rules="result")).job
    assert job.state == "failed"
    assert "the referee of nim disagrees with its kernel about game 0" in job.error
    assert "(last)" in job.error


@pytest.mark.parametrize(
    ("moves", "fault"), [("d1d5 a8a6", "goes on"), ("d1d5 h8h6", "the illegal h8h6")]
)
def test_the_referee_refuses_an_illegal_or_unfinished_game(moves, fault):
    with pytest.raises(Disagreement, match=fault):
        refereed(KAMISADO.start(), [], moves.split())


def test_a_search_is_repeated_only_when_the_task_has_earned_its_nodes():
    check, player = SearchCheck(LocalContext()), Player(AS_SHIPPED, Limits(1))
    wrong = KAMISADO.start(), player, "a1a2", Value(0, 1, 10_000)
    check.repeat(*wrong)
    check.earn(2_000_000)
    with pytest.raises(Disagreement, match=r"plays a1a2 \(score 0, depth 1, 10,000 nodes\)"):
        check.repeat(*wrong)


def endless(limits, games):
    return Deal([KAMISADO.start()], [[Player(AS_SHIPPED, limits)] * 2], [0] * games, [0] * games)


def test_the_loop_shows_progress_and_can_be_stopped_within_a_search():
    engine = Engine(1)
    start = open_game(Variant("specdescent")).start("R2RN1/M3NS3")
    deal = endless(Limits(100), 3)._replace(starts=[start])
    played = []
    thread = threading.Thread(target=lambda: played.extend(engine.game_loop(start.game).play(deal)))
    thread.start()
    while thread.is_alive() and engine.nodes < 10_000:
        thread.join(0.01)
    engine.stop()
    thread.join()
    assert [len(it.plies) for it in played] == [1]


def test_the_loop_goes_on_when_its_room_is_full_and_begins_one_game_however_late():
    loop, deal = Engine(1).game_loop(KAMISADO), endless(Limits(1), 6000)
    parts = list(loop.play(deal))
    assert len(parts) > 1 and sum(len(it.games) for it in parts) == 6000
    [late] = loop.play(deal, seconds=0)
    assert len(late.games) == 1
    assert np.array_equal(parts[-1].plies[-late.games[0, game_loop.END] :], late.plies)


def written(openings, numbers):
    start, lines = openings.by_kernel(numbers)
    write = load_kernel("kamisado").kernel.write_move
    return [[write(start.position, it) for it in line if it] for line in lines.tolist()]


@pytest.mark.parametrize(
    ("fields", "count"),
    [
        ({"seed": 5}, 1500),
        ({"random_plies": 1}, 600),  # These run out, and grow.
        ({"rules": "official", "position": SUMOS.replace(" 1 ", " 2 "), "random_plies": 9}, 200),
        ({"random_plies": 60}, 3),  # No line is so long.
    ],
)
def test_the_kernel_draws_the_referees_openings(fields, count):
    openings = maker("selfplay", {"game": "kamisado", "games": count, **fields})
    due = [openings.get(it, [0, 0], count).moves for it in range(count)]
    assert written(openings, range(count)) == due


def test_workers_share_the_kernels_openings_in_any_order(stage):
    fields = {"game": "kamisado", "games": 3000, "random_plies": 2}
    job_id, random = stage.enter({"kind": "selfplay", **fields}), Random(1)
    due = written(maker("selfplay", fields), range(3000))
    cache = Cache(RedisTaskStore(stage.redis), job_id)
    workers = [maker("selfplay", fields, cache) for _ in range(3)]
    for end in range(100, 3000, 200):
        numbers = sorted(random.sample(range(end), 20))
        assert written(random.choice(workers), numbers) == [due[it] for it in numbers]
