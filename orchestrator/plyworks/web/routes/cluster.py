"""The routes for the cluster's processes, settings, health and Prometheus metrics."""

from collections import Counter
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CollectorRegistry, Gauge, generate_latest

from plyworks.api.callers import CallerOf, Right, needs
from plyworks.api.site import Site, SiteOf
from plyworks.kinds import KINDS
from plyworks.store import documents
from plyworks.web.public import public_cluster
from plyworks.web.schemas import described
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.release import RELEASE

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"

router = APIRouter(tags=["cluster"])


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
        lent, lent_busy = (sum(it[key] for it in cluster["guests"]) for key in ("workers", "busy"))
        at_hosts = max(kept.running_tasks - lent_busy, 0)
        gauge("waiting_tasks", "Of those, how many are lacking.", max(wanted - at_hosts, 0))
        gauge("redis_used_bytes", "Memory that Redis uses.", cluster["redis"]["used_bytes"] or 0)
        gauge("orchestrators", "Orchestrators, standing by or not.", len(cluster["orchestrators"]))

        workers = labelled("workers", "Workers.", "state")
        busy = sum(worker["job"] is not None for worker in cluster["workers"])
        workers.labels("busy").set(busy)
        workers.labels("idle").set(len(cluster["workers"]) - busy)
        workers.labels("waiting").set(len(cluster["waiting_workers"]))

        guests = labelled("guest_workers", "Workers on lent machines.", "state")
        guests.labels("busy").set(lent_busy)
        guests.labels("idle").set(lent - lent_busy)
        gauge("guests", "Users whose lent machines are connected.", len(cluster["guests"]))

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


@router.get("/api/cluster", dependencies=[needs(Right.VIEW)], **described(documents.Cluster))
def read_cluster(site: SiteOf, caller: CallerOf) -> Response:
    """The public sees it without addresses, hosts' names and faults."""
    cluster = site.service.cluster()
    return JSONResponse(cluster if caller.may(Right.INSPECT) else public_cluster(cluster))


@router.get("/api/settings", dependencies=[needs(Right.INSPECT)])
def read_settings(site: SiteOf) -> dict[str, int]:
    """What `plyworks config` shows."""
    return site.service.configure({})


@router.patch("/api/settings", dependencies=[needs(Right.ADMINISTER)])
def change_settings(
    changes: Annotated[dict[str, Any], Body()],
    site: SiteOf,
    delete_jobs: Annotated[bool, Query(description="Agrees that jobs are deleted.")] = False,
) -> dict[str, int]:
    """A change that would delete jobs is refused with their number, unless `delete_jobs` is set."""
    return site.service.configure(changes, delete_jobs)


@router.get("/metrics", response_class=PlainTextResponse, dependencies=[needs(Right.INSPECT)])
def read_metrics(site: SiteOf) -> Response:
    """For Prometheus. While Redis is away it still answers, with `plyworks_redis_up 0`."""
    return Response(cluster_metrics(site) + site.request_metrics.text(), media_type=METRICS_TYPE)


@router.get("/healthz", dependencies=[needs(Right.NONE)])
def check_health(site: SiteOf) -> dict[str, str]:
    """200 when the cluster's Redis answers, and otherwise 503."""
    try:
        with site.store():
            return {"status": "ok"}
    except ClusterError:
        # Anybody may ask, so the cause, which names addresses, is left to /api/cluster.
        raise ClusterError("the cluster's Redis cannot be used: /api/cluster says why") from None


@router.get("/livez", dependencies=[needs(Right.NONE)])
async def check_life() -> dict[str, str]:
    """200 as long as the server itself runs."""
    return {"status": "ok"}
