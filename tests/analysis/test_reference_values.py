"""The reference values, through real jobs."""

import pytest

from tests.support.clusters import cluster_in
from tests.support.reference import cases, check_lines, value_of

RULES = ["ladder", "official"]


def solved(client, **fields):
    result = client.analyse("kamisado", solve=True, fresh=True, **fields).result(timeout=500)
    check_lines(result)
    return result["positions"]


def check_positions(client, rules):
    known = cases("kamisado_positions")
    entries = solved(client, rules=rules, positions=[it["moves"] for it in known])
    assert [it["position"] for it in entries] == [it["position"] for it in known]
    assert [value_of(it) for it in entries] == [it["value"][rules] for it in known]


def check_first_moves(client, rules):
    (entry,) = solved(client, rules=rules, all_moves=True)
    known = {it["move"]: it["value"][rules] for it in cases("kamisado_first_moves")}
    assert {it["move"]: value_of(it) for it in entry["moves"]} == known
    assert value_of(entry) == min(value for value in known.values() if value > 0)


def check_bench(client):
    known = cases("kamisado_bench")
    entries = solved(client, rules="official", positions=[it["position"] for it in known])
    assert [value_of(it) for it in entries] == [it["value"] for it in known]


@pytest.mark.parametrize("rules", RULES)
def test_positions_are_solved_on_each_back_end(any_cluster, rules):
    check_positions(any_cluster.client, rules)


@pytest.mark.parametrize("rules", RULES)
def test_all_first_moves_are_solved(cluster, rules):
    check_first_moves(cluster.client, rules)


def test_the_benchmark_positions_are_solved(cluster):
    check_bench(cluster.client)


@pytest.mark.extended
@pytest.mark.parametrize("backend", ["celery", "ray"])
def test_one_worker_finds_every_value_too(tmp_path, backend):
    with cluster_in(tmp_path) as lone:
        lone.up(backend, 1)
        check_bench(lone.client)
        for rules in RULES:
            check_positions(lone.client, rules)
            check_first_moves(lone.client, rules)


@pytest.mark.parametrize("rules", RULES)
def test_proofs_name_the_winner_of_every_first_move(cluster, rules):
    job = cluster.client.analyse("kamisado", rules=rules, prove=True, all_moves=True, fresh=True)
    result = job.result(timeout=300)
    check_lines(result)
    known = cases("kamisado_first_moves")
    winners = {it["move"]: "win" if it["value"][rules] > 0 else "loss" for it in known}
    assert {it["move"]: it["proved"] for it in result["positions"][0]["moves"]} == winners


def test_a_small_task_budget_changes_no_value(any_cluster):
    known = sorted(cases("kamisado_bench"), key=lambda it: it["baseline_nodes"])[2:8]
    positions = [it["position"] for it in known]
    job = any_cluster.client.analyse(
        "kamisado", rules="official", positions=positions, solve=True, fresh=True, task_nodes=1000
    )
    result = job.result(timeout=300)
    check_lines(result)
    assert [value_of(it) for it in result["positions"]] == [it["value"] for it in known]
    # Batches alone take at most one task for each search, so more shows that teams took over. No
    # higher bound holds, because a team may be one member, which finishes its search in one task.
    assert result["tasks"] > len(known)


def test_specdescent_wins_are_solved_on_each_back_end(any_cluster):
    known = cases("specdescent_wins")
    lines = [f"{it['armies']} {it['moves']}" for it in known]
    result = any_cluster.client.analyse("specdescent", positions=lines, solve=True).result(300)
    check_lines(result)
    for case, entry in zip(known, result["positions"], strict=True):
        assert value_of(entry) == case["value"]
        assert entry["best_move"] in case["best_moves"]
