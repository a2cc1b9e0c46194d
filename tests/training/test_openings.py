"""A training plays no opening twice."""

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tasks.training_games import Origin, training_opening
from tests.tournaments.conftest import spare_redis, stage
from tests.tournaments.stage import movers, tournament

__all__ = ["spare_redis", "stage"]


@pytest.mark.parametrize(
    ("variant", "is_fixed", "seats", "count"),
    [(Variant("kamisado", "ladder"), True, 2, 1500), (Variant("specdescent"), False, 3, 32)],
)
def test_openings_differ_and_are_the_same_in_any_order(stage, variant, is_fixed, seats, count):
    start = open_game(variant).start(None).text if is_fixed else None
    origin, job_id = Origin(variant, start, seats, 1), stage.enter(tournament(players=movers(2)))

    def opening(job_id, number):
        return training_opening(RedisTaskStore(stage.redis), job_id, origin, number, number)

    drawn = [opening(job_id, it) for it in range(count)]
    assert len({it.canonical().position.text for it in drawn}) == count
    assert opening(job_id, 5).text == drawn[5].text
    assert opening("0" * 12, 20).text == drawn[20].text
