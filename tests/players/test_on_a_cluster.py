"""Bots and books in real tournaments, while workers are killed and jobs cancelled."""

import os
import signal
import subprocess

import psutil
import pytest

from plyworks import JobFailedError
from plyworks_workers.books.file import Book
from tests.players.company import KAMISADO, logged, ugi_bot
from tests.support.clusters import PLYWORKS, eventually, is_alive

pytestmark = pytest.mark.extended

OFFICIAL = {"game": "kamisado", "rules": "official", "pairs": 1}


def against_random(cluster, entry, **settings):
    players = [{"name": "mine"} | entry, {"name": "random", "random": True}]
    return cluster.client.tournament(OFFICIAL | {"players": players} | settings)


def entry(conduct, log):
    return {"command": ugi_bot(conduct, 1, log)["command"], "time": 600}


def pids(log):
    return [int(pid) for pid in logged(log, "pid")]


def test_a_killed_workers_game_is_played_again_and_is_nobodys_loss(any_cluster, log):
    job = against_random(any_cluster, entry("gated", log))
    eventually(lambda: logged(log, "hanging"))
    bot = psutil.Process(pids(log)[0])
    os.kill(bot.parent().ppid(), signal.SIGKILL)
    eventually(lambda: not is_alive(bot.pid))
    log.with_suffix(".log.open").touch()
    assert job.result()["games"] == 2
    assert {game["reason"] for game in job.games()} <= {"goal", "deadlock"}
    assert not any(
        word in line for line in logged(log, "environment") for word in ("redis", "RAY_")
    )
    eventually(lambda: len(any_cluster.client.cluster()["workers"]) == 2)


def test_cancelling_ends_a_hung_bot_and_its_children(cluster, log):
    job = against_random(cluster, entry("family", log))
    eventually(lambda: logged(log, "hanging"))
    job.cancel()
    eventually(lambda: not any(map(is_alive, pids(log))))
    assert list(job.games()) == []


def test_a_bot_that_never_starts_fails_the_job_by_name(cluster):
    job = against_random(cluster, {"command": ["no-such-program"]})
    with pytest.raises(JobFailedError, match=r"bot 'mine' did not start: .*no-such-program"):
        job.result()
    assert list(job.games()) == []


def test_the_local_cluster_has_named_bots_too(cluster, log):
    command = ugi_bot("crash", 1, log)["command"]
    bots = cluster.home.path / "bots.toml"
    bots.write_text(f"[bots.v2]\ncommand = {command!r}")
    try:
        job = against_random(cluster, {"bot": "v2", "time": 600})
        job.result()
    finally:
        bots.unlink()
    forfeits = [forfeit for game in job.games() for forfeit in game["forfeits"]]
    assert [(it["reason"], "last words" in it["stderr"]) for it in forfeits] == [
        ("crash", True)
    ] * 2


def test_a_deployed_worker_runs_only_its_own_bots(own_cluster, log, tmp_path):
    own_cluster.up("celery", 0)
    bots = tmp_path / "bots.toml"
    bots.write_text(f"[bots.v2]\ncommand = {ugi_bot('good')['command']!r}")
    url = own_cluster.home.redis_address().secret_url()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with own_cluster.start("worker", "--redis", url, "--bots", bots, **quiet) as worker:
        try:
            assert against_random(own_cluster, {"bot": "v2", "time": 600}).result()["games"] == 2
            with pytest.raises(JobFailedError, match="bot 'mine' is not allowed"):
                against_random(own_cluster, entry("good", log)).result()
        finally:
            worker.terminate()
    assert not log.exists()


def test_a_proof_book_wins_for_the_shallowest_engine_inside_and_over_ugi(cluster, tmp_path):
    path = tmp_path / "the proof.book"
    cluster.run("book", "build", "kamisado", "--rules", "official", "--proof", "--out", path)
    players = [
        {"name": "inside", "depth": 1, "book": str(path)},
        {"name": "ugi", "depth": 1, "start_timeout": 240}
        | {"command": [*PLYWORKS, "engine", "kamisado"], "options": {"Book": str(path)}},
        {"name": "deep", "depth": 8},
    ]
    job = cluster.client.tournament(OFFICIAL | {"openings": "start", "players": players})
    job.result()
    with Book.open(path) as book:
        first_move = book.best_move(KAMISADO.start())
    booked = [game for game in job.games() if game["players"][0] != "deep"]
    assert [(game["moves"][0], game["winner"]) for game in booked] == [(first_move, 1)] * 4
