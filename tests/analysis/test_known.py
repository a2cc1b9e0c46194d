"""A scored search also gives what the cluster has proved before."""

from random import Random

import pytest

import plyworks
from tests.support.clusters import cluster_in
from tests.support.reference import cases

POSITIONS = [it["position"] for it in cases("kamisado_positions")[:12]]
FIRST_MOVES = {it["move"]: it["value"]["ladder"] for it in cases("kamisado_first_moves")}


@pytest.fixture(scope="module")
def own_cluster(tmp_path_factory):
    """One in which no other test has proved anything."""
    with cluster_in(tmp_path_factory.mktemp("known")) as cluster:
        yield cluster


def analysed(cluster, game="kamisado", **fields):
    return cluster.client.analyse(game, **fields).result(timeout=300)["positions"]


def proof_in(entry):
    return {key: entry[key] for key in ("proved", "plies", "best_move")}


def test_a_search_repeats_exactly_and_adds_the_proof(own_cluster):
    where = {"position": POSITIONS[0], "rules": "official"}
    earlier = own_cluster.client.analyse("kamisado", depth=3, key="known", **where)
    [before] = earlier.result()["positions"]
    assert "known" not in before and before["proved"] is None
    [proved] = analysed(own_cluster, prove=True, **where)
    assert analysed(own_cluster, depth=3, **where) == [before | {"known": proof_in(proved)}]
    [solved] = analysed(own_cluster, solve=True, **where)
    assert analysed(own_cluster, depth=3, **where) == [before | {"known": proof_in(solved)}]
    printed = own_cluster.run("result", "last").stdout
    assert (
        "Proved before" in printed
        and f"{solved['plies']} plies, by {solved['best_move']}" in printed
    )

    assert analysed(own_cluster, depth=3, fresh=True, **where) == [before]
    assert "known" not in analysed(own_cluster, depth=3, position=POSITIONS[0])[0]  # Other rules.
    again = own_cluster.client.analyse("kamisado", depth=3, key="known", **where)
    assert again.id == earlier.id and again.result()["positions"] == [before]


def test_valuing_every_move_makes_the_position_and_each_next_one_known(own_cluster):
    [solved] = analysed(own_cluster, solve=True, all_moves=True)
    known = analysed(own_cluster, depth=2, all_moves=True)[0]["known"]
    assert (known["proved"], known["plies"]) == ("win", solved["plies"])
    assert FIRST_MOVES[known["best_move"]] == solved["plies"]

    after = analysed(own_cluster, depth=1, positions=list(FIRST_MOVES))
    for entry, value in zip(after, FIRST_MOVES.values(), strict=True):
        known = entry["known"]
        assert (known["proved"], known["plies"]) == ("loss" if value > 0 else "win", abs(value) - 1)
    lines = [
        f"{move} {it['known']['best_move']}" for move, it in zip(FIRST_MOVES, after, strict=True)
    ]
    for entry, later in zip(
        after[:8], analysed(own_cluster, solve=True, positions=lines[:8]), strict=True
    ):
        assert later["plies"] == entry["known"]["plies"] - 1
        assert (later["proved"] == entry["known"]["proved"]) == (later["seat"] == entry["seat"])


def test_a_long_list_has_each_proof_at_its_own_position(own_cluster):
    solved = analysed(own_cluster, rules="official", solve=True, positions=POSITIONS[1:])
    proofs = {it["position"]: proof_in(it) for it in solved}
    start = plyworks.position("kamisado", rules="official")
    others = [start.after(it).text for it in start.legal_moves]
    listed = Random(1).choices([*proofs, *others], k=1_200)
    job = own_cluster.client.analyse("kamisado", rules="official", depth=1, positions=listed)
    assert [it.get("known") for it in job.result()["positions"]] == list(map(proofs.get, listed))
    page = job._service.job(job.id, "so far", slice(480, 1_030))["result"]["positions"]
    assert [it.get("known") for it in page] == list(map(proofs.get, listed[480:1_030]))
