"""Tournaments as users run them: from the command line, with bots, and through faults."""

import json
import re
import sys

import pytest
from pyarrow import parquet

from plyworks import JobFailedError
from tests.players.company import EXAMPLES, free_port, logged, running, ugi_bot
from tests.support.clusters import BACKENDS, eventually
from tests.support.faults import await_progress, kill_and_await, parts_of
from tests.tournaments.stage import check_against_games, engines, movers, without_costs

KAMISADO = {"game": "kamisado", "rules": "official"}
SEEDED = [
    KAMISADO | {"pairs": 15, "players": [*engines(3), {"name": "n", "nodes": 500}, *movers(1)]},
    KAMISADO | {"format": "swiss", "match": "standard", "players": [*engines(1, 2), *movers(3)]},
    KAMISADO | {"format": "sprt", "elo1": 40, "players": engines(4, 1)},
    {"game": "specdescent", "seats": 3, "pairs": 1, "players": [*engines(1, 2), *movers(1)]},
]
FILE = """
game = "kamisado"
rules = "official"
pairs = 3
players = [{name = "[red]mine", depth = 1}, {name = "deep", depth = 5}]
"""


def outcome_of(job):
    result, games = job.result(timeout=400), list(job.games())
    check_against_games(result, games)
    return without_costs(result), games


def outcomes(cluster):
    return [outcome_of(job) for job in [cluster.client.tournament(it) for it in SEEDED]]


def entry(bot):
    return {key: value for key, value in bot.items() if key != "kind"}


@pytest.mark.extended
def test_seeded_games_are_identical_on_one_worker_and_two_and_on_both_back_ends(
    shared_clusters, own_cluster
):
    own_cluster.up("celery", 1)
    alone = outcomes(own_cluster)
    for backend in BACKENDS:
        assert outcomes(shared_clusters(backend)) == alone


def test_seeded_games_are_identical_on_a_cluster_and_in_one_process(any_cluster, stage):
    result, games = stage.play({"kind": "tournament", **SEEDED[0]}).checked()
    assert outcome_of(any_cluster.client.tournament(SEEDED[0])) == (without_costs(result), games)


@pytest.mark.extended
@pytest.mark.parametrize("backend", BACKENDS)
def test_seeded_games_are_identical_through_killed_parts(own_cluster, backend):
    own_cluster.up(backend)
    specification = KAMISADO | {"pairs": 10**6, "players": [*engines(5, 6), *movers(1)]}
    job = own_cluster.client.tournament(specification)
    for part in parts_of(backend):
        await_progress(job)
        kill_and_await(own_cluster, part, job)
    # Until every game that was out at a fault has been played again.
    await_progress(job)
    pairs = max(game["opening"] for game in job.games()) + 1
    indexes = list(range(6 * pairs))
    eventually(lambda: [it["index"] for it in job.games(limit=6 * pairs)] == indexes, 240)
    job.cancel()

    result, games = job.snapshot()["result"], list(job.games())
    assert len({game["index"] for game in games}) == len(games) == result["games"]
    for line in result["standings"]:
        won = sum(game["players"][game["winner"] - 1] == line["name"] for game in games)
        assert line["points"] == won
    _, undisturbed = outcome_of(own_cluster.client.tournament(specification, pairs=pairs))
    assert games[: 6 * pairs] == undisturbed


def test_a_tournament_runs_from_a_file_and_a_players_losses_can_be_reviewed(cluster, tmp_path):
    (tmp_path / "t.toml").write_text(FILE)
    done = cluster.run("tournament", tmp_path / "t.toml")
    job_id = re.search(r"job (\w+)", done.stderr)[1]
    assert re.search(r"2 +\[red\]mine +-\d+", done.stdout)

    losses = ["games", job_id, "--player", "[red]mine", "--result", "loss"]
    games = [json.loads(line) for line in cluster.run(*losses).stdout.splitlines()]
    record = cluster.run(*losses, "--format", "pgn").stdout
    review = cluster.json("analyse", "kamisado", "--review", "--depth=2", "--file=-", input=record)
    assert len(review["result"]["positions"]) == sum(len(game["moves"]) for game in games) > 0
    assert review["result"]["rules"] == "official"

    assert cluster.run("standings", job_id).stdout.splitlines()[1].startswith("1,deep,6,")
    assert (
        f"): {games[0]['moves'][-1]}\n" in cluster.run("replay", job_id, games[0]["index"]).stdout
    )
    assert "is identical" in cluster.run("replay", job_id, 5, "--again").stdout


def test_self_play_exports_to_a_file_and_never_overwrites_or_half_writes_one(cluster, tmp_path):
    job = cluster.json("selfplay", "kamisado", "--games", 8, "--depth", 2, "--seed", 7)
    out = tmp_path / "rows.parquet"
    out.write_text("mine")
    assert "exists" in cluster.run("games", job["id"], "--out", out, status=2).stderr
    cluster.run("games", job["id"], "--out", out, "--overwrite", "--index", 8, status=2)
    assert (out.read_text(), list(tmp_path.iterdir())) == ("mine", [out])
    cluster.run("games", job["id"], "--out", out, "--overwrite")
    assert parquet.read_table(out).num_rows == job["result"]["positions"]


def test_stats_need_no_cluster(own_cluster, tmp_path):
    figures = own_cluster.json("stats", "pairs", "3,41,79,28,4", "--elo0", 0, "--elo1", 10)
    assert (figures["elo"], figures["llr_logistic"]) == pytest.approx((-12.334, -1.372), abs=1e-3)
    assert "five whole numbers" in own_cluster.run("stats", "pairs", "-1,2,3,4,5", status=2).stderr
    table = "first,second,wins,draws,losses\na,b,9,0,1\nb,a,5,0,5\n"
    rated = own_cluster.json("stats", "ratings", "-", input=table)
    assert rated["ratings"] == pytest.approx({"a": 95.424, "b": -95.424}, abs=1e-3)
    assert rated["first_move_advantage"] == pytest.approx(190.849, abs=1e-3)


def test_openings_can_come_from_a_book(cluster, tmp_path):
    book = cluster.client.build_book("kamisado", positions=20, depth=2)
    book.result()
    book.save_book(tmp_path / "b.book")
    specification = {"game": "kamisado", "pairs": 4, "players": engines(1, 2)}
    _, games = outcome_of(cluster.client.tournament(specification, openings=tmp_path / "b.book"))
    assert len({(*game["moves"][: game["opening_plies"]],) for game in games}) == 4


def test_a_bot_that_crashes_loses_with_its_last_words_kept(cluster):
    players = [entry(ugi_bot("crash")), *engines(1)]
    job = cluster.client.tournament(KAMISADO | {"pairs": 1, "players": players})
    result, games = outcome_of(job)
    assert (result["standings"][1]["name"], result["standings"][1]["forfeits"]) == ("mine", 2)
    assert "mine forfeited 2 games (crash 2)" in result["warnings"][0]
    assert all("last words" in game["forfeits"][0]["stderr"] for game in games)
    assert list(job.games(reason="forfeit")) == games

    with pytest.raises(JobFailedError, match="HTTP cannot use"):
        cluster.client.submit({"kind": "replay", "job": job.id, "index": 0}).result()


def test_a_bot_that_never_starts_fails_the_job_by_name_and_scores_nothing(cluster):
    players = [{"name": "absent", "command": ["./no-such-bot"], "time": 1}, *engines(1)]
    job = cluster.client.tournament(KAMISADO | {"players": players}).wait()
    assert (job["state"], job["result"]["games"]) == ("failed", 0)
    assert "absent" in job["error"]


@pytest.mark.extended
def test_a_workers_death_is_no_loss_for_the_bot_that_it_was_running(own_cluster, tmp_path):
    own_cluster.up()
    log = tmp_path / "log"
    players = [entry(ugi_bot("gated", 1, log, time=600)), *engines(1)]
    job = own_cluster.client.tournament(KAMISADO | {"pairs": 1, "players": players})
    eventually(lambda: logged(log, "hanging"), 240)
    kill_and_await(own_cluster, "worker", job)
    (tmp_path / "log.open").touch()
    result, games = outcome_of(job)
    assert (len(games), [line["forfeits"] for line in result["standings"]]) == (2, [0, 0])


@pytest.mark.extended
def test_pi2c_bots_enter_by_subscribing_and_play_one_game_at_a_time(cluster, tmp_path):
    (tmp_path / "t.toml").write_text(FILE.replace("3", "2"))
    port = free_port()
    command = cluster.start(
        "tournament", tmp_path / "t.toml", "--subscribe=1", f"--port={port}", "--json"
    )
    with command:
        assert str(port) in command.stderr.readline()
        with running([sys.executable, EXAMPLES / "pi2c_bot.py", free_port(), port]):
            result = json.loads(command.communicate(timeout=240)[0])["result"]
    assert [(it["games"], it["forfeits"]) for it in result["standings"]] == [(8, 0)] * 3
