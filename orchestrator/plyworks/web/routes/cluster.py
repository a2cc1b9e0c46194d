"""The cluster's parts, its settings and its health."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from plyworks.api.site import SiteOf
from plyworks.web import schemas
from plyworks.web.metrics import METRICS_TYPE, cluster_metrics
from plyworks.web.schemas import described
from plyworks_workers.errors import ClusterError

router = APIRouter(tags=["cluster"])
open_router = APIRouter(tags=["cluster"])


@router.get("/api/cluster", **described(schemas.Cluster))
def read_cluster(site: SiteOf) -> Response:
    return JSONResponse(site.service.cluster())


@router.get("/api/settings")
def read_settings(site: SiteOf) -> dict[str, int]:
    """What `plyworks config` shows."""
    return site.service.configure({})


@router.patch("/api/settings")
def change_settings(changes: Annotated[dict[str, Any], Body()], site: SiteOf) -> dict[str, int]:
    return site.service.configure(changes)


@router.get("/metrics", response_class=PlainTextResponse)
def read_metrics(site: SiteOf) -> Response:
    """For Prometheus. While Redis is away it still answers, with `plyworks_redis_up 0`."""
    return Response(cluster_metrics(site) + site.traffic.text(), media_type=METRICS_TYPE)


@open_router.get("/healthz")
def check_health(site: SiteOf) -> dict[str, str]:
    """200 when the cluster's Redis answers, and otherwise 503."""
    try:
        with site.store():
            return {"status": "ok"}
    except ClusterError:
        # Anybody may ask, so the cause, which names addresses, is left to /api/cluster.
        raise ClusterError("the cluster's Redis cannot be used: /api/cluster says why") from None


@open_router.get("/livez")
async def check_life() -> dict[str, str]:
    """200 as long as the server itself runs."""
    return {"status": "ok"}
