"""A book's root and its long proofs use every worker, and come out as they do on one."""

import psutil

from plyworks.books.verification import verify
from plyworks_workers.teams import escalation
from tests.books.helpers import LOST_FOR_SEAT_2
from tests.support.clusters import eventually
from tests.support.workloads import shared_tables

ROOT = {"armies": "RRS/MNS", "positions": 1, "depth": 2, "proof_nodes": 10}


def test_a_root_valued_in_parts_is_the_one_that_a_single_worker_makes(rig):
    entries, tasks = [], []
    for slots in (1, 4):
        rig.mailbox.slots = slots
        job = rig.start("specdescent", **ROOT)
        tasks.append(len(rig.mailbox.messages))
        while rig.mailbox.messages:
            rig.work()
            rig.lead()  # The parts that are in must outlast the orchestrator.
            rig.step()
        with rig.book(job) as book:
            entries.append([it.dump() for it in book.entries()])
    assert tasks == [1, 4]
    assert entries[0] == entries[1] != []


def test_a_proof_that_calls_for_help_and_gets_none_is_still_whole(rig, monkeypatch):
    monkeypatch.setattr(escalation, "NODES_ALONE", 50)
    monkeypatch.setattr(escalation, "_NODES_BEFORE_ASKING_AGAIN", 50)
    rig._context.task_name, calls = "job:1", []
    rig._context.report = lambda report, _: calls.append(report["question"])
    with rig.build("kamisado", moves=LOST_FOR_SEAT_2, proof=True) as book:
        assert verify(book)["ok"]
    assert any(calls) and calls[-1] is None


def test_idle_workers_join_a_long_proof_and_make_way_for_another_job(cluster):
    fields = {"armies": "R2RN1/M3NS3", "proof": True, "proof_nodes": 10**12}
    job = cluster.client.submit({"kind": "book", "game": "specdescent", **fields})
    workers = [psutil.Process(it["pid"]) for it in cluster.client.cluster()["workers"]]
    eventually(lambda: shared_tables(workers[:1]) & shared_tables(workers[1:]), 240)
    assert cluster.client.analyse("kamisado", depth=2).result(240)["positions"][0]["pv"]
    job.cancel()
    eventually(lambda: not shared_tables(workers), what="the table to be freed")
