"""Leagues: standing rating lists."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Path, Request, Response
from fastapi.responses import JSONResponse

from plyworks.api.callers import Right, needs
from plyworks.api.site import ServiceOf
from plyworks.gateway.leagues import LeagueService
from plyworks.gateway.service import Service
from plyworks.inputs.league_names import read_league_name
from plyworks.jobs.specification import Specification, option
from plyworks.kinds.league.documents import LeagueDocument, LeagueList
from plyworks.store import documents
from plyworks.web.downloads import streamed_response
from plyworks.web.local_keys import marked_as_sent, refuse_local_keys
from plyworks.web.schemas import described
from plyworks_engine.errors import InputError, placed

router = APIRouter(prefix="/api/leagues", tags=["leagues"])


async def _leagues_of(service: ServiceOf) -> LeagueService:
    return LeagueService(service)


LeaguesOf = Annotated[LeagueService, Depends(_leagues_of)]
Name = Annotated[str, Path(description="The league's name.")]
Fields = Annotated[dict[str, Any], Body()]


class Retirement(Specification):
    name: str = option("The entrant's name.", ...)
    retired: bool = option("Whether it gets no more games.", ...)


@router.get("", dependencies=[needs(Right.VIEW)], **described(LeagueList))
def list_leagues(leagues: LeaguesOf) -> Response:
    return JSONResponse({"leagues": leagues.all()})


@router.post("", dependencies=[needs(Right.SUBMIT)], **described(documents.Job, 202))
def create_league(fields: Fields, leagues: LeaguesOf, service: ServiceOf) -> Response:
    """Takes its name as `league`, a tournament's keys, `precision` and `max_games`.

    The answer is the job that rates the players after the first, which is the anchor.
    """
    refuse_local_keys(fields, service.caller.may_ship_code)
    if (name := fields.pop("league", None)) is None:
        raise InputError("league is missing", code="missing_key", name="league").at("league")
    with placed("league"):
        name = read_league_name(name)
    return _accepted(service, leagues.create(name, marked_as_sent(fields)), "jobs")


@router.post(
    "/{name}/entrants", dependencies=[needs(Right.SUBMIT)], **described(documents.Job, 202)
)
def add_entrants(name: Name, fields: Fields, leagues: LeaguesOf, service: ServiceOf) -> Response:
    """Queues a job that rates new `players`, or earlier `entrants` further.

    Playing against the builds that the league keeps needs no right to ship code: the caller has
    no say in what they run.
    """
    refuse_local_keys(fields, service.caller.may_ship_code)
    return _accepted(service, leagues.add(name, marked_as_sent(fields)), "../../jobs")


def _accepted(service: Service, job_id: str, path_to_jobs: str) -> Response:
    return JSONResponse(service.job(job_id, "never"), 202, {"Location": f"{path_to_jobs}/{job_id}"})


@router.patch("/{name}/entrants", dependencies=[needs(Right.SUBMIT)], **described(LeagueDocument))
def retire_entrant(name: Name, change: Retirement, leagues: LeaguesOf) -> Response:
    """Only the league's owner or an admin may. The entrant's rating and games stay."""
    return JSONResponse(leagues.retire(name, change.name, change.retired))


@router.get("/{name}", dependencies=[needs(Right.VIEW)], **described(LeagueDocument))
def read_league(name: Name, leagues: LeaguesOf) -> Response:
    return JSONResponse(leagues.show(name))


@router.get("/{name}/blocks", dependencies=[needs(Right.VIEW)])
def present_league(name: Name, leagues: LeaguesOf) -> Response:
    """The `league`, and its tables and charts as `blocks`, whose form may change in a release."""
    from plyworks.kinds.league import view

    league = leagues.show(name)
    return JSONResponse({"league": league, "blocks": view.present_league(league)})


@router.get("/{name}/downloads/{file}", response_class=Response, dependencies=[needs(Right.VIEW)])
def download_league(name: Name, file: str, request: Request, leagues: LeaguesOf) -> Response:
    """games.jsonl, games.pgn, standings.csv or results.csv. Games take `player=NAME` and more."""
    from plyworks.kinds.league.downloads import MEDIA_TYPES

    pieces = leagues.download(name, file, dict(request.query_params))
    return streamed_response(pieces, MEDIA_TYPES.get(file, ""), f"{name}-{file}")


@router.delete("/{name}", status_code=204, dependencies=[needs(Right.SUBMIT)])
def drop_league(name: Name, leagues: LeaguesOf) -> None:
    """Removes the league with its jobs, games and builds. Only its owner or an admin may."""
    leagues.drop(name)
