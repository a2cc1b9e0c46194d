"""A job that release 0.1.0 took with a key is still the same job when it is sent again."""

import pytest

from plyworks import kinds
from plyworks_engine.errors import InputError
from plyworks_workers.queue import keys

PLAYERS = [
    {"name": "a", "depth": 2},
    {"name": "b", "random": True},
    {"name": "c", "nodes": 100, "variety": 5, "table_mb": 16},
]
LISTED = {"pairs": 2, "openings": ["a1a2", "a1a3", "b1b2", "b1b4", "c1c2"]}


def prepared(**fields):
    return kinds.prepare("tournament", {"game": "kamisado", "rules": "official", **fields})


# The digests are those that 0.1.0 stored.
@pytest.mark.parametrize(
    ("fields", "digest"),
    [
        (
            {"players": PLAYERS},
            "c7f79de951b7ffac80d223f5cf6b24a1d3511c4c15840ad277ab9a4e0f21b5ec",
        ),
        (
            {"players": PLAYERS[:2], **LISTED},
            "ae69696c9f8c5e541827acdb19123e0e7055628d0264fe9521145310d0325ec2",
        ),
        (
            {"players": PLAYERS, **LISTED, "shuffle": True, "format": "gauntlet"},
            "37835e8c014c868424876753ca78ebfd55fbc4dd03de993aa1e68ba1c4666480",
        ),
    ],
)
def test_a_tournaments_key_still_matches(stage, fields, digest):
    store = stage.store
    job_id = store.submit(prepared(**fields), 0, "nightly")
    store.redis.hset(keys.job(job_id), "digest", digest)
    assert store.submit(prepared(**fields), 0, "nightly") == job_id
    with pytest.raises(InputError, match="key"):
        store.submit(prepared(**fields, seed=2), 0, "nightly")
