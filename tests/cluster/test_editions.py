"""A job of a plug-in's game goes only to workers that have it, or says what to install."""

import json

import pytest

from tests.support.clusters import eventually
from tests.support.plugins import FOUR_IN_A_ROW, MAZE, install, without_extras
from tests.support.workloads import Batch

pytestmark = pytest.mark.extended


def await_note(job, words):
    """An earlier note may only say that a part is still starting."""
    eventually(lambda: words in (job.status()["note"] or ""), what=f"a note with {words!r}")


def test_a_job_waits_for_its_game_and_holds_up_no_other(deployment, backend, tmp_path):
    ours, older = install(tmp_path / "ours", MAZE), install(tmp_path / "older", MAZE, "0.9")
    deployment.start_redis()
    deployment.start_orchestrator(backend, **ours)
    deployment.await_workers(deployment.start_workers(backend, **older))
    deployment.run("selfplay", "maze", "--games", 30, "--depth", 2, "--detach", **ours)
    job = deployment.client.job(deployment.client.jobs(1)[0]["id"])

    await_note(job, "install test_games==1.0")
    assert "it is version 0.9" in job.status()["note"]
    Batch(deployment.client)
    assert job.status()["progress"]["done"] == 0

    deployment.start_workers(backend, **ours)
    eventually(lambda: job.status()["state"] == "done", 240)
    assert job.status()["note"] is None


def test_a_chess_job_waits_for_a_worker_with_the_extra(deployment, tmp_path):
    deployment.start_redis()
    deployment.start_orchestrator("celery")
    deployment.await_workers(deployment.start_workers("celery", **without_extras(tmp_path / "x")))
    job = deployment.client.analyse("chess", depth=1)
    await_note(job, "install the extra plyworks[chess]")
    deployment.start_workers("celery")
    assert job.result(240)["positions"][0]["depth"] == 1


def test_a_job_waits_until_the_orchestrator_and_a_worker_get_its_game(deployment, tmp_path):
    maze = install(tmp_path / "maze", MAZE)
    deployment.start_redis()
    lacking = deployment.start_orchestrator("celery")
    (later := tmp_path / "later").mkdir()
    path = maze["PYTHONPATH"].replace(str(tmp_path / "maze"), str(later))
    deployment.await_workers(deployment.start_workers("celery", PYTHONPATH=path))
    deployment.run("selfplay", "maze", "--games", 2, "--depth", 2, "--detach", **maze)
    job = deployment.client.job(deployment.client.jobs(1)[0]["id"])
    await_note(job, "lacks the game 'maze'")
    lacking.terminate()
    deployment.start_orchestrator("celery", **maze)
    await_note(job, "no worker has")
    install(later, MAZE)
    eventually(lambda: job.status()["state"] == "done")


def test_what_one_version_of_a_game_proved_is_not_believed_of_the_next(deployment, tmp_path):
    deployment.start_redis()
    nodes = []
    for version in ("1.0", "2.0"):
        maze = install(tmp_path / version, MAZE, version)
        parts = [
            deployment.start_orchestrator("celery", **maze),
            deployment.start_workers("celery", **maze),
        ]
        if nodes:
            refusal = deployment.run("extend", "last", "--time", 1, status=2, **maze).stderr
            assert "other rules or other code" in refusal
        for _ in range(2):
            shown = deployment.run("analyse", "maze", "--rules", 101, "--solve", "--json", **maze)
            nodes.append(json.loads(shown.stdout)["result"]["nodes"])
        for part in parts:
            part.terminate()
    assert [it > 0 for it in nodes] == [True, False, True, False]


def test_a_plain_search_counts_its_own_nodes_and_makes_way(deployment, tmp_path):
    plugin = install(tmp_path / "plugin", FOUR_IN_A_ROW)
    deployment.start_redis()
    deployment.start_orchestrator("celery", **plugin)
    deployment.await_workers(deployment.start_workers("celery", **plugin))
    client, wide = deployment.client, ["analyse", "four-in-a-row", "--rules", "9x7", "--json"]
    client.analyse("specdescent", armies="RRN/MNS", nodes=10**6).result(240)
    counted = json.loads(deployment.run(*wide, "--nodes", 60_000, **plugin).stdout)
    assert counted["result"]["nodes"] == 60_000

    endless = json.loads(deployment.run(*wide, "--solve", "--detach", **plugin).stdout)
    eventually(lambda: client.job(endless["id"]).status()["progress"]["detail"])
    for _ in range(2):
        assert client.analyse("kamisado", depth=2).result(120)["positions"][0]["pv"]
