"""What an earlier release left in Redis opens whole, and its unfinished jobs finish."""

import pytest

from plyworks import JobFailedError
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from tests.release.redis_sample import SAMPLES, restore
from tests.support.reference import cases, value_of

FINISHED = {
    "selfplay": ("games", 1000),
    "tune": ("pairs", 30),
    "train": ("games", 400),
    "replay": ("identical", True),
}


def holds(now, then):
    """Whether a document still has all that it had. It may have gained keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, abs=1e-3) if isinstance(then, float) else then)


def forget_fingerprint(redis, job_id):
    settings = records.unpack(redis.hget(keys.job(job_id), "settings"))
    redis.hset(keys.job(job_id), "settings", records.pack(settings | {"fingerprint": None}))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_stored_sample_opens(own_cluster, tmp_path, name):
    own_cluster.up()
    client, sample = own_cluster.client, restore(own_cluster.redis(), name)
    for job in sample["done"]:
        if job["kind"] == "tournament":  # Releases before 0.2.0 took three pairs for a certainty.
            job["result"]["head_to_head"]["los"] = 0.9275
        assert holds(client.job(job["id"]).status(), job), job["title"]
    for job_id, games in sample["games"].items():
        assert holds(list(client.job(job_id).games()), games)
        rows = sum(len(shard["action"]) for shard in client.job(job_id).arrays())
        assert rows == sum(len(game["moves"]) for game in games)
    league = next(client.job(it["id"]) for it in sample["done"] if it["kind"] == "tournament")
    longer = league.extend(pairs=4, add=[{"name": "late", "depth": 1}])
    assert longer.result(timeout=200)["games"] == 24
    kept = [it["moves"] for it in longer.games() if "late" not in it["players"]]
    assert kept[:6] == [it["moves"] for it in sample["games"][league.id]]
    assert "Zoë".encode() in b"".join(league.download("report.html"))

    analysis, tournament, book, *others = jobs = [client.job(it) for it in sample["unfinished"]]
    assert [job.resume()["state"] for job in jobs[:3]] == ["running"] * 3
    values = [case["value"]["official"] for case in cases("kamisado_positions")]
    assert [value_of(it) for it in analysis.result(timeout=200)["positions"]] == values
    assert tournament.result(timeout=200)["games"] == 1000
    assert [game["index"] for game in tournament.games()] == list(range(1000))
    assert book.result(timeout=200)["positions"] == 300
    book.save_book(tmp_path / "sample.book")
    assert own_cluster.json("book", "verify", tmp_path / "sample.book")["ok"]
    for job in others:
        kind = job.resume()["kind"]
        if name == "2-0.2.0" and kind in ("tune", "train"):  # SpecDescent's pruning has changed.
            with pytest.raises(JobFailedError, match="other weights or pruning"):
                job.result(timeout=200)
            forget_fingerprint(own_cluster.redis(), job.id)  # All else in it must still be good.
            job.resume()
        key, value = FINISHED[kind]
        assert job.result(timeout=200)[key] == value
