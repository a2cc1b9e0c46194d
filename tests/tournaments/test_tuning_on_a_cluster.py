"""Tunes on real clusters."""

import pytest

from tests.support import faults
from tests.support.clusters import eventually
from tests.support.tunes import tune

pytestmark = pytest.mark.extended


def test_no_kill_loses_a_finished_game_or_a_step(own_cluster):
    # Otherwise a slow disk may hold back the newest games from the log.
    own_cluster.up("celery", 2, "--fsync", "always")
    job = own_cluster.client.tune(tune(pairs=10**6))

    def counted():
        """Two readings agree only while the job is paused."""
        result = job.snapshot()["result"]
        games = {it["index"]: it["moves"] for it in job.games()}
        return len(games) == result["games"] and (result, games)

    faults.await_progress(job)
    before = {}
    for part in ("worker", "orchestrator", "redis"):
        faults.kill_and_await(own_cluster, part, job)
        faults.await_progress(job)
        eventually(job.pause)
        result, games = eventually(counted)
        assert before.items() <= games.items()
        before = games
        job.resume()
    job.cancel()
    result, games = eventually(counted)
    assert result["pairs"] == len(games) // 2
    assert result["parameters"]["Gamma"] != 0.95


def test_a_tune_runs_on_either_back_end(any_cluster):
    result = any_cluster.client.tune(tune(pairs=10), closing_pairs=2).result()
    assert (result["games"], result["pairs"], result["closing_match"]["pairs"]) == (24, 10, 2)
