"""Random openings do not repeat while unused ones can be made."""

from random import Random

import pytest

from plyworks import kinds
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tournaments.distinct_openings import Cache
from plyworks_workers.tournaments.openings import Openings
from plyworks_workers.tournaments.schedule import SETUP
from tests.games.conftest import plugins  # noqa: F401
from tests.tournaments.stage import engines

SELFPLAY = {"game": "kamisado", "games": 150, "depth": 1, "random_plies": 1}


def maker(kind, fields, cache=None, without=None):
    job = kinds.prepare(kind, fields)
    setup = records.unpack(job.inputs[SETUP])
    setup |= {without: False} if without else {}
    game = open_game(Variant(*job.settings["variant"]))
    return Openings(game, setup, lambda name: records.unpack(job.inputs[name]), cache)


def first(openings, count):
    return [openings.get(number, [0, 1]) for number in range(count)]


def different(openings):
    return len({it.position.canonical().position for it in openings})


@pytest.mark.parametrize(
    ("kind", "fields", "count"),
    [
        ("selfplay", {"game": "kamisado", "games": 3000}, 3000),
        ("selfplay", SELFPLAY, 300),
        ("tournament", {"game": "specdescent", "armies": ["RRN", "NNS"], "depth": 1}, 300),
        ("tournament", {"game": "specdescent", "armies": "RRN/NNS", "players": engines(1, 2)}, 300),
    ],
)
def test_no_position_comes_twice_even_mirrored(kind, fields, count):
    assert different(first(maker(kind, fields), count)) == count
    assert different(first(maker(kind, fields, without="distinct_openings"), count)) < count


@pytest.mark.usefixtures("plugins")
def test_a_small_game_gets_longer_openings_and_repeats_only_when_it_runs_out():
    fields = {"game": "four-in-a-row", "rules": "4x4", "games": 1}
    openings = first(maker("selfplay", fields), 400)
    assert different(openings) == 400
    assert {len(it.moves) for it in openings[:50]} == {4}
    assert len(openings[-1].moves) > 4

    nearly_full = fields | {"moves": "1 2 1 2 2 1 2 1 3 4 3 4", "random_plies": 1}
    openings = first(maker("selfplay", nearly_full), 60)
    assert 2 < different(openings) < 20
    assert all(it.position.outcome is None for it in openings)


@pytest.mark.parametrize("job_exists", [True, False])
def test_workers_agree_in_any_order_with_or_without_their_cache(stage, job_exists):
    job_id = stage.enter({"kind": "selfplay", **SELFPLAY}) if job_exists else "deleted"
    expected, random = first(maker("selfplay", SELFPLAY), 200), Random(1)
    workers = [
        maker("selfplay", SELFPLAY, Cache(RedisTaskStore(stage.redis), job_id)) for _ in range(3)
    ]
    for number in random.sample(range(150), 30):
        found = random.choice(workers).get(number, [0, 0], number + random.randrange(40))
        assert found == expected[number]
    assert stage.redis.exists(keys.job(job_id, "input")) == job_exists


def test_self_play_has_the_same_games_and_different_openings_whatever_befalls_it(stage):
    calm, upset = (stage.play({"kind": "selfplay", **SELFPLAY}, it) for it in (None, 5))
    moves = [tuple(game["moves"]) for game in calm.games()]
    assert moves == [tuple(game["moves"]) for game in upset.games()]
    assert len({tuple(it["moves"][: it["opening_plies"]]) for it in calm.games()}) == 150


def test_a_longer_opening_goes_on_from_no_used_one_while_it_can():
    openings = first(maker("selfplay", SELFPLAY | {"random_plies": 2}), 520)
    used = {tuple(it.moves) for it in openings if len(it.moves) == 2}
    longer = [it.moves for it in openings if len(it.moves) == 4][:10]
    assert len(longer) == 10
    assert not any(tuple(it[:2]) in used for it in longer)


def test_a_job_of_an_earlier_release_has_the_openings_that_it_had():
    openings = maker("selfplay", {"game": "kamisado", "games": 9}, without="distinct_openings")
    assert [" ".join(it.moves) for it in first(openings, 3000)[::1000]] == [
        "g1h2 f8g7 a1e5 h8h4",
        "a1a7 f8c5 g1e3 c5c2",
        "b1b5 c8c5 g1g6 e8f7",
    ]
