"""Searches that a team shares, on a real cluster: their options, their turns and their sequels."""

import psutil
import pytest

from plyworks import InputError
from tests.support.clusters import eventually
from tests.support.reference import cases, check_lines, value_of
from tests.support.workloads import shared_tables, submit_deep, team_of

POSITIONS = cases("kamisado_positions")
MIDDLE_GAME = {"game": "specdescent", "position": "R2+R+N1@b4/M3+N+S3 -/- 2 1"}


def finished(job):
    result = job.result(timeout=300)
    check_lines(result)
    assert not any(entry["pending"] for entry in result["positions"])
    return result


def analysed(cluster, game="kamisado", **fields):
    return finished(cluster.client.analyse(game, **fields))


def test_a_shared_search_goes_on_to_the_distance_of_a_win_that_it_has_seen(any_cluster):
    position = "1b1k2g1/3pr2O/2oY1ny1/4G3/N7/8/8/2R1KPB1 1 b"
    options = ["--position", position, "--depth", 7, "--fresh", "--task-nodes", 300]
    result = any_cluster.json("analyse", "kamisado", "--rules", "official", *options)["result"]
    check_lines(result)
    assert value_of(result["positions"][0]) == 5


@pytest.mark.parametrize("search", ["solve", "prove"])
def test_shared_searches_have_the_reference_values(cluster, search):
    fields = {"rules": "official", "fresh": True, "task_nodes": 300, search: True}
    result = analysed(cluster, positions=[it["position"] for it in POSITIONS], **fields)
    for case, entry in zip(POSITIONS, result["positions"], strict=True):
        value = case["value"]["official"]
        assert entry["proved"] == ("win" if value > 0 else "loss")
        assert entry["plies"] == (abs(value) if search == "solve" else None)


@pytest.mark.parametrize("rules", ["ladder", "official"])
def test_lines_agree_with_the_values_of_all_first_moves(cluster, rules):
    known = {it["move"]: it["value"][rules] for it in cases("kamisado_first_moves")}
    in_order = sorted(known.values(), key=lambda it: (it < 0, it))
    count = 102 if rules == "official" else 5
    (entry,) = analysed(cluster, rules=rules, solve=True, lines=count)["positions"]
    assert [value_of(it) for it in entry["lines"]] == in_order[:count]
    assert {it["move"]: value_of(it) for it in entry["lines"]}.items() <= known.items()
    assert len({it["move"] for it in entry["lines"]}) == count
    assert entry["pv"] == entry["lines"][0]["pv"]


@pytest.mark.parametrize(
    "fields", [{"depth": 5}, {"depth": 3, "all_moves": True}, {"nodes": 60_000, "task_nodes": 999}]
)
def test_lines_come_best_first_with_three_seats_too(cluster, fields):
    (entry,) = analysed(cluster, "specdescent", armies="RN/MS/RS", lines=3, **fields)["positions"]
    scores = [it["score"] for it in entry["lines"]]
    assert scores == sorted(scores, reverse=True)
    assert len({it["move"] for it in entry["lines"]}) == 3
    assert (entry["best_move"], entry["score"]) == (entry["lines"][0]["move"], scores[0])


def test_the_terminal_shows_each_line(cluster):
    options = ["analyse", "kamisado", "--depth", 4, "--lines", 3]
    shown = cluster.run(*options).stdout
    for line in cluster.json(*options)["result"]["positions"][0]["lines"]:
        assert " ".join(line["pv"][1:]) in shown


def test_a_team_keeps_to_its_node_limit(any_cluster):
    result = analysed(any_cluster, **MIDDLE_GAME, nodes=2_000_000, task_nodes=100_000)
    assert 800_000 <= result["nodes"] <= 2_050_000  # A slow member's last report may come too late.


def test_all_workers_share_one_table_and_tell_how_it_goes(any_cluster):
    job = submit_deep(any_cluster.client)
    entry = team_of(job, 2)
    assert entry["pending"] and entry["nodes_per_second"] > 0
    assert "nodes/s on 2 workers" in job.status()["progress"]["detail"]
    assert "on 2 workers" in any_cluster.run("result", job.id).stdout
    workers = [psutil.Process(it["pid"]) for it in any_cluster.client.cluster()["workers"]]
    eventually(lambda: len(shared_tables(workers[:1]) & shared_tables(workers[1:])) == 1)
    job.cancel()
    assert "workers" not in job.snapshot()["result"]["positions"][0]
    eventually(lambda: not shared_tables(workers), what="the table to be freed")


def test_workers_leave_a_search_for_other_jobs_and_come_back(any_cluster):
    client = any_cluster.client
    job = submit_deep(client)
    team_of(job, 2)
    finished(client.analyse("kamisado", depth=2))
    equal = submit_deep(client)
    team_of(job, 1), team_of(equal, 1)
    equal.cancel()
    urgent = submit_deep(client, priority=1)
    team_of(urgent, 2), team_of(job, 0)
    urgent.pause()
    team_of(job, 2)


def test_a_search_takes_no_more_workers_than_it_may(cluster):
    job = submit_deep(cluster.client, workers=1)
    team_of(job, 1)
    tasks = job.snapshot()["result"]["tasks"]
    finished(cluster.client.analyse("kamisado", depth=2))
    assert job.snapshot()["result"]["tasks"] == tasks == 2


def test_one_worker_repeats_even_a_shared_search_exactly(cluster):
    fields = {**MIDDLE_GAME, "depth": 9, "task_nodes": 20_000, "workers": 1}
    first, second = (analysed(cluster, **fields) for _ in range(2))
    assert first["tasks"] == 2
    assert (first["positions"], first["nodes"]) == (second["positions"], second["nodes"])


def test_an_extension_starts_from_what_was_found(cluster):
    fields = {**MIDDLE_GAME, "task_nodes": 20_000, "workers": 1}
    job = cluster.client.analyse(**fields, depth=10)
    before = finished(job)
    deeper = cluster.json("extend", job.id, "--depth", 11)["result"]
    check_lines(deeper)
    assert deeper["positions"][0]["depth"] == 11
    assert job.result() == before
    assert finished(job.extend(nodes=100))["positions"][0]["depth"] >= 10
    refusal = cluster.run("extend", job.id, "--depth", 10, status=2).stderr
    assert "has reached depth 10 already" in refusal


@pytest.mark.parametrize("task_nodes", [5_000, 10**9], ids=["as teams", "alone"])
def test_an_extension_costs_less_than_a_fresh_start(cluster, task_nodes):
    # One selective search's count can swing either way, so several are summed.
    positions = ["MNB/RRN", "RRB/MBB", "QSS/MNS", "RNN/RBB"]
    fields = {"game": "specdescent", "positions": positions, "task_nodes": task_nodes, "workers": 1}
    job = cluster.client.analyse(**fields, depth=9)
    spent, afresh = finished(job)["nodes"], analysed(cluster, **fields, depth=10)["nodes"]
    assert finished(job.extend(depth=10))["nodes"] < afresh - spent / 2


def test_a_search_that_had_no_team_is_given_only_the_nodes_that_are_added(cluster):
    job = cluster.client.analyse(**MIDDLE_GAME, nodes=600_000, workers=1)
    before, after = finished(job), finished(job.extend(nodes=300_000))
    assert before["tasks"] == 1
    assert round(after["nodes"], -4) == 300_000
    assert after["positions"][0]["depth"] >= before["positions"][0]["depth"]


def test_nodes_add_up_along_a_chain_of_extensions(cluster):
    job, spent = cluster.client.analyse(**MIDDLE_GAME, nodes=30_000, task_nodes=50_000), []
    for _ in range(2):
        finished(job)
        job = job.extend(nodes=5_000)
        spent.append(finished(job)["nodes"])
    assert [round(it, -3) for it in spent] == [35_000, 40_000]


def test_a_batch_is_extended_position_by_position(cluster):
    fields = {"positions": [it["position"] for it in POSITIONS[:10]], "all_moves": True}
    job = cluster.client.analyse("kamisado", **fields, depth=3)
    finished(job)
    extended, fresh = finished(job.extend(depth=5)), analysed(cluster, **fields, depth=5)
    assert extended["positions"] == fresh["positions"]
    solved = cluster.client.analyse("kamisado", moves="d1d5", solve=True)
    finished(solved)
    with pytest.raises(InputError, match="has proved all its values"):
        solved.extend(time=1)


def test_deleting_a_job_deletes_its_table(cluster):
    job = cluster.client.analyse(**MIDDLE_GAME, depth=9, task_nodes=20_000)
    finished(job)
    assert cluster.redis().hlen(f"plyworks:job:{job.id}:tables") == 1
    job.delete()
    assert cluster.redis().keys(f"*{job.id}*") == []
    assert cluster.redis().zscore("plyworks:tables", f"{job.id}:0") is None


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--lines", 0, "lines"),
        ("--workers", 0, "workers"),
        ("--table-mb", 10**9, "1,000,000,000 MB does not fit in a worker's"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(cluster, option, value, cause):
    assert cause in cluster.run("analyse", "kamisado", option, value, status=2).stderr
