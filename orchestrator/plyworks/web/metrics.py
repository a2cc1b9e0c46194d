"""The cluster's state, read afresh for each visit by Prometheus."""

from collections import Counter
from contextlib import suppress

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from plyworks.api.site import Site
from plyworks.kinds import KINDS
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.release import RELEASE

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


def cluster_metrics(site: Site) -> bytes:
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, value: float) -> None:
        Gauge(f"plyworks_{name}", meaning, registry=registry).set(value)

    def labelled(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"plyworks_{name}", meaning, labels, registry=registry)

    labelled("build_info", "The server's release.", "release").labels(RELEASE).set(1)
    gauge("event_streams", "Event streams that are open.", site.open_streams)
    is_up = False
    with suppress(ClusterError), site.store() as store:
        cluster = site.service.cluster()
        open_jobs, kept = store.open_jobs(), store.counts()
        gauge("ended_jobs", "Ended jobs that are still kept.", kept.ended_jobs)
        gauge("running_tasks", "Tasks that hold a lease.", kept.running_tasks)
        wanted = cluster["wanted_workers"]
        gauge("wanted_workers", "Workers that the open jobs could keep busy: scale to it.", wanted)
        gauge(
            "waiting_tasks", "Of those, how many are lacking.", max(wanted - kept.running_tasks, 0)
        )
        gauge("redis_used_bytes", "Memory that Redis uses.", cluster["redis"]["used_bytes"] or 0)
        gauge("orchestrators", "Orchestrators, standing by or not.", len(cluster["orchestrators"]))

        workers = labelled("workers", "Workers.", "state")
        busy = sum(worker["job"] is not None for worker in cluster["workers"])
        workers.labels("busy").set(busy)
        workers.labels("idle").set(len(cluster["workers"]) - busy)
        workers.labels("waiting").set(len(cluster["waiting_workers"]))

        jobs = labelled("jobs", "Jobs that have not ended.", "kind", "state")
        left = labelled("work_left", "Searches, games or positions that those have left.", "kind")
        counts = Counter((job.kind, job.state) for job in open_jobs)
        for kind in KINDS:
            left.labels(kind).set(sum(it.total - it.done for it in open_jobs if it.kind == kind))
            for state in ("queued", "running", "paused"):
                jobs.labels(kind, state).set(counts[kind, state])
        is_up = True
    gauge("redis_up", "Whether the cluster's Redis answers.", is_up)
    return generate_latest(registry)
