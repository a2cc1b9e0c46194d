"""A league that an earlier release stored still opens, and takes entrants."""

import pytest

from plyworks.store.leagues import VERSION, Leagues
from plyworks.store.migrate import migrate
from plyworks_workers.errors import ClusterError
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.leagues.ground import Ground, by_name, stored_sample
from tests.release.test_redis_data import holds
from tests.tournaments.stage import engines


def test_the_sample_opens_and_goes_on(spare_redis):
    sample = stored_sample()
    for command in sample["commands"]:
        spare_redis.execute_command(*command)
    migrate(spare_redis)
    ground = Ground(spare_redis)
    assert holds(ground.show("sample"), sample["league"])
    assert ground.add(engines(2), "sample", max_games=20).job.state == "done"
    assert by_name(ground.show("sample"), "games")["depth 2"] == 20


def test_a_later_version_asks_for_an_upgrade(ground):
    ground.redis.hset(keys.LEAGUES, "new", records.pack({"version": VERSION + 1, "name": "new"}))
    with pytest.raises(ClusterError, match="upgrade Plyworks"):
        Leagues(ground.store).find("new")
