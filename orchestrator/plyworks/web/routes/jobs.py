"""Submitting, following and controlling jobs of every kind."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Path, Query, Request, Response
from fastapi.responses import JSONResponse

from plyworks import kinds
from plyworks.api.callers import Right, needs
from plyworks.api.events import Events, changes, stream_route
from plyworks.api.site import ServiceOf, SiteOf
from plyworks.gateway.gateway import ResultWanted
from plyworks.gateway.limits import PAGE_JOBS
from plyworks.gateway.service import Service
from plyworks.present.blocks import note
from plyworks.records.streams import json_pieces
from plyworks.store import documents
from plyworks.store.job_filter import JobFilter
from plyworks.store.jobs import ENDED_STATES
from plyworks.web import schemas
from plyworks.web.actions import actions_of, require_right_to_extend
from plyworks.web.downloads import streamed_response
from plyworks.web.ended_jobs import Pieces, answer_once
from plyworks.web.local_keys import marked_as_sent, refuse_local_keys, ships_code
from plyworks.web.schemas import described

router = APIRouter(prefix="/api/jobs", tags=["jobs"])

JobId = Annotated[str, Path(description="As given when the job was submitted.")]

_PAGE_POSITIONS = 50
_COSTS = ("nodes", "tasks", "cpu_seconds", "wall_seconds")
_SUMMARY = (*_COSTS, "fingerprint", "extends", "game", "games")
_RESULTS: dict[str, ResultWanted] = {"final": "if ended", "partial": "so far", "none": "never"}


@router.post("", dependencies=[needs(Right.SUBMIT)], **described(documents.Job, 202))
def submit_job(
    specification: Annotated[dict[str, Any], Body()],
    service: ServiceOf,
) -> Response:
    """Checks the whole job, and queues it. With a `key`, sending it again gives the same job."""
    refuse_local_keys(specification, service.caller.may_ship_code)
    # Shipped code may come with secrets, which no viewer must read back.
    job_id = service.submit(marked_as_sent(specification), keep=not ships_code(specification))
    return _accepted(service, job_id, "jobs")


@router.post(
    "/{job_id}/extend", dependencies=[needs(Right.SUBMIT)], **described(documents.Job, 202)
)
def extend_job(
    job_id: JobId,
    extension: Annotated[dict[str, Any], Body()],
    service: ServiceOf,
) -> Response:
    """Queues a new job that goes on from what this one has found, and leaves this one as it is."""
    refuse_local_keys(extension, service.caller.may_ship_code)
    with service.store() as store:
        job = store.read(job_id)
        require_right_to_extend(service, store, job)
    return _accepted(service, service.extend(job.id, marked_as_sent(extension)), "..")


def _accepted(service: Service, job_id: str, path_to_jobs: str) -> Response:
    """The path is relative to the request's, so that it keeps a prefix that a proxy has added."""
    job = service.job(job_id, "never")
    return JSONResponse(job, 202, {"Location": f"{path_to_jobs}/{job_id}"})


@router.get("", dependencies=[needs(Right.VIEW)], **described(schemas.JobPage))
def list_jobs(
    service: ServiceOf,
    limit: Annotated[int, Query(ge=1, le=PAGE_JOBS)] = 50,
    skip: Annotated[int, Query(ge=0, le=10**15)] = 0,
    cursor: Annotated[
        str | None,
        Query(pattern=r"^[0-9]{1,15}(\.[0-9]{1,15})?$", description="An earlier page's `next`."),
    ] = None,
    owner: str = "",
    kind: str = "",
    state: Annotated[str, Query(description="A job's state, or `open` or `ended`.")] = "",
    text: Annotated[str, Query(description="Words in a job's ID, kind, owner or title.")] = "",
) -> Response:
    """Paging by `cursor` lists each job once, even while jobs come and go."""
    wanted = JobFilter.read(owner=owner, kind=kind, state=state, text=text)
    return JSONResponse(service.page(limit, skip, cursor, wanted))


@router.get("/{job_id}", dependencies=[needs(Right.VIEW)], **described(documents.Job))
def read_job(
    job_id: JobId,
    request: Request,
    service: ServiceOf,
    result: Annotated[
        Literal["final", "partial", "none"],
        Query(description="Its result once it has ended, what is known so far, or never."),
    ] = "final",
    skip: Annotated[int, Query(ge=0, le=10**15)] = 0,
    limit: Annotated[int | None, Query(ge=1, le=10**15)] = None,
) -> Response:
    """`skip` and `limit` narrow an analysis down to some of its positions."""
    part = slice(skip, limit and skip + limit) if skip or limit else None
    job = service.job(job_id, "never")
    if result == "none" or (result == "final" and not job["ended"]):
        return JSONResponse(job)
    return answer_once(
        request, job, [skip, limit], lambda: service.job_json(job["id"], _RESULTS[result], part)
    )


@router.get("/{job_id}/blocks", dependencies=[needs(Right.VIEW)], **described(schemas.Presentation))
def present_job(
    job_id: JobId,
    request: Request,
    service: ServiceOf,
    at: Annotated[int, Query(ge=0, le=10**15, description="The position to show in full.")] = 0,
) -> Response:
    """The result so far as tables, charts, notes and boards. Their form may change in a release."""
    job = service.job(job_id, "never")

    def make() -> Pieces:
        yield from json_pieces(_presentation(service, job["id"], at))

    return answer_once(request, job, ["blocks", at], make)


def _presentation(service: Service, job_id: str, at: int) -> documents.Document:
    first = at - at % _PAGE_POSITIONS
    job = service.job(job_id, "so far", slice(first, first + _PAGE_POSITIONS))
    result, job["result"] = job["result"], None
    total = result.get("total_positions")
    if total and at >= total:
        return _presentation(service, job_id, 0)
    blocks = kinds.find(job["kind"]).present_page(result, at, job["state"] != "done")
    notes = [note(it[:1].upper() + it[1:], tone="warn") for it in result.get("input_notes", ())]
    return {
        "job": job,
        "blocks": [*notes, *blocks],
        "paging": total and {"at": at, "first": first, "size": _PAGE_POSITIONS, "total": total},
        "summary": {key: result[key] for key in _SUMMARY if key in result},
        "players": sorted(it["name"] for it in result.get("standings", ())),
    }


@router.get("/{job_id}/actions", dependencies=[needs(Right.VIEW)])
def list_actions(job_id: JobId, service: ServiceOf) -> schemas.Actions:
    """What this caller can do with the job as it stands."""
    return actions_of(service, job_id)


@router.get("/{job_id}/specification", dependencies=[needs(Right.INSPECT)])
def read_specification(job_id: JobId, service: ServiceOf) -> dict[str, Any] | None:
    """As it was submitted here. Null if it was not, had a `key` or code, or is over 1 MiB."""
    return service.specification(job_id)


@stream_route(router, "/{job_id}/events")
def follow_job(job_id: JobId, site: SiteOf, service: ServiceOf) -> Events:
    """The job without its result, at each change. An event named `end` or `problem` comes last."""
    return changes(
        site, lambda: service.job(job_id, "never"), lambda job: job["state"] in ENDED_STATES
    )


@router.post("/{job_id}/cancel", dependencies=[needs(Right.SUBMIT)], **described(documents.Job))
def cancel_job(job_id: JobId, service: ServiceOf) -> Response:
    """Stops the job, and keeps what it has found. A job that has ended stays as it is."""
    return JSONResponse(service.control(job_id, "cancel"))


@router.post("/{job_id}/pause", dependencies=[needs(Right.SUBMIT)], **described(documents.Job))
def pause_job(job_id: JobId, service: ServiceOf) -> Response:
    """Lets its running tasks finish, and starts no more."""
    return JSONResponse(service.control(job_id, "pause"))


@router.post("/{job_id}/resume", dependencies=[needs(Right.SUBMIT)], **described(documents.Job))
def resume_job(job_id: JobId, service: ServiceOf) -> Response:
    """Lets a paused job go on, or a failed one whose cause has been mended."""
    return JSONResponse(service.control(job_id, "resume"))


@router.delete("/{job_id}", status_code=204, dependencies=[needs(Right.SUBMIT)])
def delete_job(job_id: JobId, service: ServiceOf) -> None:
    """Removes the job and its result for good, cancelling it first if need be."""
    service.delete(job_id)


@router.get(
    "/{job_id}/downloads", dependencies=[needs(Right.VIEW)], **described(list[schemas.Download])
)
def list_downloads(job_id: JobId, service: ServiceOf) -> Response:
    offered = service.downloads(job_id)
    return JSONResponse([{"name": name, "media_type": it} for name, it in offered.items()])


@router.get(
    "/{job_id}/downloads/{name}",
    response_class=Response,
    responses={
        200: {"description": "The file, as far as the job has got.", "content": {"*/*": {}}}
    },
    dependencies=[needs(Right.VIEW)],
)
def download(job_id: JobId, name: str, request: Request, service: ServiceOf) -> Response:
    """Such as games.jsonl or book.sqlite. The query holds its options, such as `player=NAME`."""
    media_type = service.downloads(job_id).get(name, "")
    pieces = service.download(job_id, name, dict(request.query_params))
    return streamed_response(pieces, media_type, f"{job_id}-{name}")
