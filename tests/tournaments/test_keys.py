"""A tournament that format 1 stored with a key is still the same job when it is sent again."""

import pytest

from plyworks import kinds
from plyworks.store.migrate import migrate
from plyworks_engine.errors import InputError
from plyworks_workers.queue import keys
from tests.release.redis_sample import as_format_1

PLAYERS = [
    {"name": "a", "depth": 2},
    {"name": "b", "random": True},
    {"name": "c", "nodes": 100, "variety": 5, "table_mb": 16},
]
LISTED = {"pairs": 2, "openings": ["a1a2", "a1a3", "b1b2", "b1b4", "c1c2"]}


def prepared(**fields):
    return kinds.prepare("tournament", {"game": "kamisado", "rules": "official", **fields})


@pytest.mark.parametrize(
    "fields",
    [
        {"players": PLAYERS},
        {"players": PLAYERS[:2], **LISTED},
        {"players": PLAYERS, **LISTED, "shuffle": True, "format": "gauntlet"},
        {"players": [PLAYERS[0], {"name": "team", "address": "127.0.0.1:1"}], "log": True},
    ],
)
def test_a_tournaments_key_still_matches(stage, fields):
    store = stage.store
    job_id = store.submit(prepared(**fields), 0, "nightly")
    store.redis.hset(keys.job(job_id), "digest", "that of format 1")
    as_format_1(store.redis, job_id)
    migrate(store.redis)
    assert store.submit(prepared(**fields), 0, "nightly") == job_id
    with pytest.raises(InputError, match="key"):
        store.submit(prepared(**fields, seed=2), 0, "nightly")
