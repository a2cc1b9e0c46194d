"""A proof that outlasts its limit, its workers or its cluster, on a real one."""

import pytest

from plyworks.kinds.analysis.proof_tree import ProofTree
from plyworks.kinds.analysis.shared_searches import SharedSearch
from plyworks_engine.values.findings import Finding
from plyworks_workers.protocol import records
from plyworks_workers.tasks.searches import Search
from tests.support.clusters import cluster_in, eventually
from tests.support.faults import require_running

# Far too long to prove, although many of its first moves are soon refuted.
ENDLESS = {"game": "specdescent", "position": "R2+R+N1@b4/M3+N+S3 -/- 2 1", "task_nodes": 100_000}


def proof_of(job, condition=bool):
    def proof():
        require_running(job)
        found = job.snapshot()["result"]["positions"][0].get("proof")
        return found and condition(found) and found

    return eventually(proof, 240, "the proof's progress")


def tree_of(cluster, job):
    stored = records.unpack(cluster.redis().hget(f"plyworks:job:{job.id}:output", "proof:0"))
    return ProofTree.load(stored["trees"][-1])


def test_a_running_proof_shows_how_far_it_has_come(any_cluster):
    job = any_cluster.client.analyse(**ENDLESS, prove=True)
    proof = proof_of(job, lambda it: it["share_done"] and it["seconds_left"] is not None)
    assert (proof["goal"], proof["within"], proof["note"]) == ("win", None, None)
    assert "searching" in {it["state"] for it in proof["moves"]}
    assert "% done" in job.status()["progress"]["detail"]
    assert job.status()["estimated_finish"]
    shown = any_cluster.run("result", job.id).stdout
    assert "Is it a forced win?" in shown
    assert "being searched" in shown
    job.cancel()
    status = any_cluster.run("status", job.id).stdout
    assert "% done" in status
    assert "to go" not in status
    assert " left" not in status
    moves = job.snapshot()["result"]["positions"][0]["proof"]["moves"]
    assert "searching" not in {it["state"] for it in moves}


def test_an_extension_goes_on_with_the_tree(cluster):
    job = cluster.client.analyse(**ENDLESS, prove=True, time=4)
    before = job.result(timeout=240)["positions"][0]["proof"]
    longer = job.extend(time=1.5)
    after = longer.result(timeout=240)["positions"][0]["proof"]
    assert tree_of(cluster, longer).nodes > tree_of(cluster, job).nodes > 0
    spent = {it["move"]: it["nodes"] for it in after["moves"]}
    assert all(spent[it["move"]] >= it["nodes"] for it in before["moves"])


def test_a_short_extension_passes_on_as_large_a_table_as_it_got(cluster):
    def table_of(job):
        job.result(timeout=240)
        return eventually(lambda: redis.hstrlen(f"plyworks:job:{job.id}:tables", "0"))

    redis, job = cluster.redis(), cluster.client.analyse(**ENDLESS, prove=True, time=4)
    before = table_of(job)
    assert table_of(job.extend(time=0.4)) >= 0.9 * before


def test_an_extension_that_never_ran_passes_on_the_tree(cluster):
    job = cluster.client.analyse(**ENDLESS, prove=True, time=4)
    job.result(timeout=240)
    other = cluster.client.analyse(**ENDLESS, prove=True, priority=50)
    proof_of(other)
    skipped = job.extend(time=60)
    skipped.cancel()
    other.cancel()
    last = skipped.extend(time=0.5)
    last.result(timeout=240)
    assert tree_of(cluster, last).nodes >= tree_of(cluster, job).nodes


@pytest.mark.parametrize(
    ("proved", "first", "best"),
    [(None, "3", "2"), (None, "1", "1"), ("win", "3", "3")],
    ids=["refuted", "still open", "wins, but not in time"],
)
def test_the_best_move_so_far_is_not_one_that_the_proof_has_given_up(proved, first, best):
    states = {"3": "refuted", "2": "searching", "1": "open"}
    proof = {"moves": [{"move": move, "state": state} for move, state in states.items()]}
    finding = Finding(0, (first,), 1, proved, None, 0, finished=False)
    shared = SharedSearch(Search(0, "-/-/-/-/-/-", 1, None, None, None), finding, 0, 0, 0)
    assert shared.found(proof).finding.pv == (best,)


def test_a_full_table_is_reported_and_the_proof_goes_on(cluster):
    job = cluster.client.analyse(**ENDLESS, prove=True, table_mb=1)
    assert "The table is full" in proof_of(job, lambda it: it["note"])["note"]
    assert "The table is full" in cluster.run("result", job.id).stdout
    job.cancel()


def test_a_finished_proof_leaves_no_tree(cluster):
    position = "n+y++bp++o++kg+r++/8/8/8/8/8/8/K++R++B++Y++P+O++N++G++ 1 -"
    job = cluster.client.analyse("kamisado", rules="official", position=position, prove=True)
    (entry,) = job.result(timeout=240)["positions"]
    assert entry["proved"]
    assert "proof" not in entry
    assert not cluster.redis().hexists(f"plyworks:job:{job.id}:output", "proof:0")


@pytest.mark.extended
def test_the_tree_outlasts_the_cluster_and_a_redis_without_room_for_tables(tmp_path):
    with cluster_in(tmp_path) as cluster:
        cluster.up()
        job = cluster.client.analyse(**ENDLESS, prove=True)
        proof_of(job, lambda it: sum(move["nodes"] for move in it["moves"]) > 5_000_000)
        before = tree_of(cluster, job).nodes
        cluster.down()
        cluster.up()
        assert tree_of(cluster, job).nodes >= before
        redis = cluster.redis()
        redis.config_set("maxmemory", int(redis.info("memory")["used_memory"] * 1.9))
        assert (
            "Redis is half full" in proof_of(job, lambda it: "Redis" in (it["note"] or ""))["note"]
        )
        reached = tree_of(cluster, job).nodes
        eventually(lambda: tree_of(cluster, job).nodes > reached, what="the tree to be stored")
