"""Parts die during a training, and its finished rounds stay."""

import pytest

from tests.support import faults
from tests.support.clusters import eventually


@pytest.mark.extended
def test_no_finished_round_is_lost_with_a_worker_the_orchestrator_or_redis(deployment):
    # Otherwise a slow disk may hold back the newest round from the log.
    deployment.start_redis(settings=["appendfsync always"])
    deployment.start_orchestrator("celery")
    deployment.await_workers(deployment.start_workers("celery"))
    job = deployment.client.train("specdescent", games=40_000, rounds=1000, nodes=200)

    def rounds():
        return job.snapshot()["result"]["rounds"]

    def kill_redis():
        deployment.redis.lose_power()
        deployment.redis.start()
        deployment.await_redis()

    for part in ("worker", "orchestrator", "redis"):
        before = eventually(rounds, 240)
        kill_redis() if part == "redis" else faults.kill_and_await(deployment, part, job)
        after = eventually(lambda known=before: len(it := rounds()) > len(known) and it, 240)
        assert after[: len(before)] == before
    job.cancel()
