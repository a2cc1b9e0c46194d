"""Books in the cluster, by a standing book's name or a book job's ID."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Path, Request, Response
from fastapi.responses import JSONResponse

from plyworks.api.callers import Right, needs
from plyworks.api.site import ServiceOf
from plyworks.store import documents
from plyworks.web.downloads import streamed_response
from plyworks.web.local_keys import refuse_local_keys
from plyworks.web.schemas import described
from plyworks_engine.errors import InputError

router = APIRouter(prefix="/api/books", tags=["books"])

Name = Annotated[str, Path(description="A standing book's name, or a book job's ID.")]
Fields = Annotated[dict[str, Any], Body()]


@router.get("", dependencies=[needs(Right.VIEW)])
def list_books(service: ServiceOf) -> Response:
    """The standing books, by name."""
    return JSONResponse({"books": service.books()})


@router.post("", dependencies=[needs(Right.SUBMIT)])
def keep_book(fields: Fields, service: ServiceOf) -> Response:
    """Makes a standing book. If it has been made, this changes its bounds."""
    refuse_local_keys(fields)
    if (name := fields.pop("name", None)) is None:
        raise InputError("name is missing", code="missing_key", name="name").at("name")
    return JSONResponse(service.keep_book(name, fields))


@router.get("/{name}", dependencies=[needs(Right.VIEW)])
def read_book(name: Name, service: ServiceOf) -> Response:
    """Its size, roots and main lines."""
    return JSONResponse(service.book_info(name))


@router.delete("/{name}", status_code=204, dependencies=[needs(Right.SUBMIT)])
def drop_book(name: Name, service: ServiceOf) -> None:
    """Removes a standing book and its job for good."""
    service.drop_book(name)


@router.get("/{name}/job", dependencies=[needs(Right.VIEW)], **described(documents.Job))
def read_books_job(name: Name, service: ServiceOf) -> Response:
    return JSONResponse(service.book_job(name))


@router.get("/{name}/probe", dependencies=[needs(Right.VIEW)])
def probe_book(name: Name, request: Request, service: ServiceOf) -> Response:
    """Looks a position up. The query takes the same keys as the body of a POST."""
    asked = {key: it for key, it in request.query_params.items() if it}
    return JSONResponse(service.probe_book(name, asked))


@router.post("/{name}/probe", dependencies=[needs(Right.VIEW)])
def probe_book_by_body(name: Name, fields: Fields, service: ServiceOf) -> Response:
    """The same, with room for a roster. It changes nothing."""
    return JSONResponse(service.probe_book(name, fields))


@router.post("/{name}/queue", dependencies=[needs(Right.SUBMIT)])
def queue_in_book(name: Name, fields: Fields, service: ServiceOf) -> Response:
    """Has a standing book add these positions next: all of them, or none."""
    refuse_local_keys(fields)
    return JSONResponse(service.queue_in_book(name, fields))


@router.get("/{name}/downloads/{file}", response_class=Response, dependencies=[needs(Right.VIEW)])
def download_book(name: Name, file: str, request: Request, service: ServiceOf) -> Response:
    """As for its job, such as book.sqlite or openings.txt."""
    job_id = service.book_job(name)["id"]
    media_type = service.downloads(job_id).get(file, "")
    pieces = service.download(job_id, file, dict(request.query_params))
    return streamed_response(pieces, media_type, f"{name}-{file}")
