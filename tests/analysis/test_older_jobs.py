"""What a job without a fingerprint lends to the job that extends it."""

from plyworks.kinds.analysis.search_list import SearchList
from plyworks.kinds.analysis.specification import AnalysisExtension, AnalysisSpecification
from plyworks.kinds.analysis.stored import StoredAnalysis
from plyworks.kinds.analysis.submission import extend, known_findings
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.values.findings import Finding
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys

WON = "f1f6 h8h7"  # Seat 1 can go to the far row.


def older_job(cluster, changes=None, **fields):
    """A finished job's store and its record, without a fingerprint and with these settings."""
    job = cluster.client.analyse("kamisado", **fields)
    job.result()
    store = JobStore(cluster.redis())
    settings = store.read(job.id).settings | (changes or {})
    settings["fingerprint"] = None
    stored = store.redis.hgetall(keys.job(job.id)) | {b"settings": records.pack(settings)}
    return store, JobRecord(job.id, stored)


def lent(submission):
    return [it and Finding.load(it) for it in records.unpack(submission.inputs["known:0"])]


def test_it_lends_its_proofs_but_no_estimate_and_no_table(cluster):
    store, job = older_job(cluster, positions=["", WON], depth=10, task_nodes=1_000)
    assert store.kept_tables(job.id)
    submission = extend(store, job, AnalysisExtension(depth=2))
    estimate, proof = lent(submission)
    assert (estimate.pv, estimate.depth, estimate.finished) == ((), 0, False)
    assert (proof.proved, proof.plies, proof.finished) == ("win", 1, True)
    assert submission.settings["resumed"] == []


def test_it_lends_no_proof_of_a_plug_in(cluster):
    store, job = older_job(cluster, {"variant": ["maze", None, None]}, moves=WON, solve=True)
    spec = AnalysisSpecification(game="kamisado", moves=WON, solve=True, time=1)
    layout = SearchList(spec)
    layout.add(spec.where().reached(), None)
    known = known_findings(StoredAnalysis(store, job), job, spec, layout.searches)
    assert [(it.proved, it.finished) for it in known.latest] == [(None, False)]


def test_a_review_without_proof_searches_keeps_its_findings_in_their_places(cluster):
    # A scored review of an earlier release has the same searches as a solved one.
    scored = {"mode": "score", "options": {"review": True, "depth": 2}}
    store, job = older_job(cluster, scored, moves=f"{WON} f6e7", review=True, solve=True)
    known = lent(extend(store, job, AnalysisExtension(depth=3)))
    found = StoredAnalysis(store, job).found(range(6))
    assert [it.pv for it in known[::2]] == [found[it].finding.pv for it in range(6)]
    assert known[1::2] == [None] * 6
