"""Every refusal as one JSON document that names the cause."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from plyworks.gateway.caller import Caller, Right
from plyworks.jobs.refusals import refusal
from plyworks.store.errors import (
    ForbiddenError,
    TokenError,
    UnknownBookError,
    UnknownJobError,
    UnknownUserError,
)
from plyworks.store.leagues import UnknownLeagueError
from plyworks_engine.errors import InputError, Parameter, PlyworksError
from plyworks_workers.errors import ClusterError, UnreachableError

CALLER = "plyworks.caller"  # In a request's scope: its `Caller`, or why it has none.


class Place(BaseModel):
    key: list[str | int] = Field(description='The field at fault, as in ["players", 1, "depth"].')
    line: int | None = Field(description="Among that field's lines, counted from 1.")
    cause: str = Field(description="The error without that line.")


class Problem(BaseModel):
    error: str = Field(description="The cause, in a sentence.")
    type: str = Field(description="Such as InputError, UnknownJobError or ClusterError.")
    code: str = Field(description="The cause for programs, such as illegal_move or unknown_job.")
    parameters: dict[str, Parameter] = Field(description="The values that the error mentions.")
    place: Place | None = None


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused, and nothing was changed."},
    503: {"model": Problem, "description": "The cluster cannot be reached, or is full."},
}


_CODES = {413: "content_too_large"}  # Python's name for it depends on the release.


class Refusal(PlyworksError):
    """A request that is turned away with this HTTP status."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message, code=_CODES.get(status) or HTTPStatus(status).name.lower())
        self.status = status
        self.headers = headers


def as_told_to(request: Request, error: PlyworksError) -> PlyworksError:
    """Only those who may inspect the cluster learn where its Redis is."""
    caller = request.scope.get(CALLER)
    may_know = isinstance(caller, Caller) and caller.may(Right.INSPECT)
    address = request.app.state.site.access.address
    if isinstance(error, ClusterError) and str(address) in str(error) and not may_know:
        kind = UnreachableError if isinstance(error, UnreachableError) else ClusterError
        return kind("the cluster's Redis cannot be used: /api/cluster says why")
    return error


def problem_document(error: PlyworksError) -> dict[str, Any]:
    document: dict[str, Any] = {
        "error": _sendable(str(error)),
        "type": type(error).__name__,
        "code": error.code,
        "parameters": {
            name: _sendable(it) if isinstance(it, str) else it
            for name, it in error.parameters.items()
        },
    }
    if isinstance(error, InputError) and (error.key or error.line):
        document["place"] = {"key": error.key, "line": error.line, "cause": _sendable(error.cause)}
    return document


def _sendable(text: str) -> str:
    return text.encode(errors="replace").decode()


def problem_response(error: PlyworksError) -> JSONResponse:
    if isinstance(error, Refusal):
        return JSONResponse(problem_document(error), error.status, error.headers)
    if isinstance(error, TokenError):
        return JSONResponse(problem_document(error), 401, {"WWW-Authenticate": "Bearer"})
    if isinstance(
        error, UnknownJobError | UnknownBookError | UnknownUserError | UnknownLeagueError
    ):
        return JSONResponse(problem_document(error), 404)
    statuses = [(ForbiddenError, 403), (InputError, 422), (ClusterError, 503)]
    status = next((status for kind, status in statuses if isinstance(error, kind)), 500)
    return JSONResponse(problem_document(error), status)


def answer_errors(app: FastAPI) -> None:
    @app.exception_handler(PlyworksError)
    async def on_purpose(request: Request, error: PlyworksError) -> JSONResponse:
        return problem_response(as_told_to(request, error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        problem["loc"] = problem["loc"][1:]
        return problem_response(refusal(problem, "the request's body", "a JSON object"))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> JSONResponse:
        message = str(error.detail)
        if message in ("Not Found", "Method Not Allowed"):
            route = f"{request.method} {request.scope['path'][:100]}"
            message = f"there is no {route}: /openapi.json lists the routes"
        return problem_response(Refusal(error.status_code, message, error.headers))

    @app.exception_handler(Exception)
    async def unforeseen(request: Request, error: Exception) -> JSONResponse:
        return problem_response(
            PlyworksError("the server has a fault: its log has the details", code="server_fault")
        )
