"""A long search through the death of its parts, across hosts, and with many workers."""

import os
import signal
from contextlib import suppress

import psutil
import pytest

from tests.support import faults
from tests.support.clusters import eventually
from tests.support.reference import cases, check_lines, value_of
from tests.support.workloads import shared_tables, submit_deep, team_of

pytestmark = pytest.mark.extended


def test_no_death_costs_a_finished_depth_or_leaves_a_table_behind(own_cluster, backend):
    own_cluster.up(backend)
    job = submit_deep(own_cluster.client)
    eventually(lambda: team_of(job, 2)["depth"] >= 9, 240)
    for part in ["worker", *faults.parts_of(backend)] * (2 if backend == "celery" else 1):
        depth = team_of(job, 2)["depth"]
        faults.kill_and_await(own_cluster, part, job)
        nodes = job.snapshot()["result"]["nodes"]
        eventually(lambda nodes=nodes: job.snapshot()["result"]["nodes"] > nodes + 10**6, 120)
        assert team_of(job, 2)["depth"] >= depth
    assert "Traceback" not in own_cluster.home.log.read_text()

    tables = shared_tables(own_cluster.processes())
    for pid in faults.live_workers(own_cluster):
        os.kill(pid, signal.SIGKILL)
    eventually(lambda: not tables & shared_tables(psutil.process_iter()))
    assert len(tables) == 1


def test_a_search_goes_on_from_its_table_after_down_and_up(own_cluster):
    own_cluster.up("celery", 1)
    where = {"positions": ["MNB/RRN", "RRB/MBB", "QSS/MNS", "RNN/RBB"], "task_nodes": 25_000}
    job = own_cluster.client.analyse("specdescent", depth=11, **where)
    spent = job.result(240)["nodes"]
    own_cluster.down()
    own_cluster.up("celery", 1)
    afresh = own_cluster.client.analyse("specdescent", depth=12, **where).result(240)
    assert job.extend(depth=12).result(240)["nodes"] < afresh["nodes"] - spent / 4


def test_hosts_hear_each_other_and_outlive_the_loss_of_one(network, deployment, backend):
    first, second = map(network.add_host, ["first", "second"])
    deployment.start_redis(first)
    deployment.start_orchestrator(backend, host=first)
    near, far = (deployment.start_workers(backend, host=it) for it in (first, second))
    deployment.await_workers(near), deployment.await_workers(far)
    job, senders = submit_deep(deployment.client), set()
    team_of(job, 2)
    assert not shared_tables(near.processes()) & shared_tables(far.processes())
    with deployment.connection.pubsub(ignore_subscribe_messages=True) as batches:
        batches.subscribe(f"plyworks:team:{job.id}:0")

        def hears_records_from_both():
            while len(senders) < 2 and (batch := batches.get_message(timeout=0.1)):
                senders.update([batch["data"][:8]] * (len(batch["data"]) > 16))
            return len(senders) == 2

        eventually(hears_records_from_both)
    job.cancel()

    known = cases("kamisado_bench")
    fields = {"rules": "official", "solve": True, "fresh": True, "task_nodes": 1_000}
    for case in known[:10]:  # One at a time, so that both hosts work on each.
        job = deployment.client.analyse("kamisado", position=case["position"], **fields)
        assert value_of(job.result(120)["positions"][0]) == case["value"]
    job = deployment.client.analyse("kamisado", lines=102, **fields)
    deployment.await_workers(far, job=job)
    far.lose_power()
    check_first_moves(job, "official")


def check_first_moves(job, rules):
    result = job.result(400)
    check_lines(result)
    known = {it["move"]: it["value"][rules] for it in cases("kamisado_first_moves")}
    assert {it["move"]: value_of(it) for it in result["positions"][0]["lines"]} == known


def test_eight_workers_find_every_reference_value_through_kills(own_cluster):
    own_cluster.up("celery", 8)
    client, fields = own_cluster.client, {"solve": True, "fresh": True, "task_nodes": 300}

    def solved(game, **where):
        result = client.analyse(game, **where, **fields).result(240)
        check_lines(result)
        return value_of(result["positions"][0])

    def disturbed(rules):
        for _ in range(10):  # It takes a second, so it may be over before its kill.
            job = client.analyse("kamisado", rules=rules, lines=102, **fields)
            with suppress(faults.TooLateError):
                team_of(job, 8)
                faults.kill(own_cluster, "worker", job)
                return job
        pytest.fail("every job ended before its kill")

    for rules in ("ladder", "official"):
        check_first_moves(disturbed(rules), rules)
        for case in cases("kamisado_positions"):
            assert (
                solved("kamisado", rules=rules, position=case["position"]) == case["value"][rules]
            )
    for case in cases("kamisado_bench"):
        assert solved("kamisado", rules="official", position=case["position"]) == case["value"]
    for case in cases("specdescent_wins"):
        assert solved("specdescent", armies=case["armies"], moves=case["moves"]) == case["value"]
