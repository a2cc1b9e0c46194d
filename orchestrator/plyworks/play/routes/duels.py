"""Kamisado against the engine: the ladder and free play."""

from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from plyworks.api.callers import Right, needs
from plyworks.api.events import Events, stream_route
from plyworks.jobs.specification import Specification
from plyworks.play.boards import MAX_PLIES
from plyworks.play.duels.duel import NAMED_LEVELS, Duel, Rival
from plyworks.play.duels.view import duel_view
from plyworks.play.routes.context import GameId, PlayContext, PlayContextOf
from plyworks.store.documents import Document

router = APIRouter(prefix="/api", tags=["kamisado"])


class FreePlay(Specification):
    level: int = Field(3, ge=1, le=NAMED_LEVELS)
    rules: Literal["ladder", "official"] = "ladder"
    match: Literal["single", "standard", "long", "marathon"] | None = None
    seat: int = Field(1, ge=1, le=2)
    random_setup: bool = False


class Move(Specification):
    move: str = Field(max_length=200)
    ply: int | None = Field(
        None, ge=0, le=MAX_PLIES, description="The moves played so far. Refuses a stale move."
    )


@router.get("/ladder", dependencies=[needs(Right.VIEW)])
def read_ladder(context: PlayContextOf) -> Document:
    """The best score so far, and the named rivals."""
    with context.sessions():
        best = context.best.read()
    return {"best": best, "rivals": [Rival(it + 1).describe() for it in range(NAMED_LEVELS)]}


@router.post("/ladder", status_code=201, dependencies=[needs(Right.PLAY)])
def begin_ladder(context: PlayContextOf) -> Document:
    """A new run, as a duel. Its clock starts at once."""
    return _begin(context, Duel.ladder)


@router.post("/duels", status_code=201, dependencies=[needs(Right.PLAY)])
def begin_free_play(wish: FreePlay, context: PlayContextOf) -> Document:
    return _begin(
        context,
        lambda now: Duel.free(
            now, wish.level, wish.rules, wish.match, wish.seat, wish.random_setup
        ),
    )


@router.get("/duels/{duel_id}", dependencies=[needs(Right.VIEW)])
def read_duel(duel_id: GameId, context: PlayContextOf) -> Document:
    with context.sessions() as sessions:
        return _view(context, sessions.read(Duel, duel_id), sessions.now())


@stream_route(router, "/duels/{duel_id}/events")
def follow_duel(duel_id: GameId, context: PlayContextOf) -> Events:
    return context.stream(Duel, lambda: read_duel(duel_id, context))


@router.post("/duels/{duel_id}/moves", dependencies=[needs(Right.PLAY)])
def move_in_duel(duel_id: GameId, given: Move, context: PlayContextOf) -> Document:
    """Between a match's rounds, the winner's move is `left` or `right`."""
    return _change(context, duel_id, lambda duel, now: duel.play(given.move, now, given.ply))


@router.post("/duels/{duel_id}/next", dependencies=[needs(Right.PLAY)])
def meet_next_rival(duel_id: GameId, context: PlayContextOf) -> Document:
    return _change(context, duel_id, Duel.next_rival)


@router.post("/duels/{duel_id}/pause", dependencies=[needs(Right.PLAY)])
def pause_duel(duel_id: GameId, context: PlayContextOf) -> Document:
    """Stops a ladder game and its clock. A game with no clock to stop stays as it is."""
    return _change(context, duel_id, Duel.pause)


@router.post("/duels/{duel_id}/resume", dependencies=[needs(Right.PLAY)])
def resume_duel(duel_id: GameId, context: PlayContextOf) -> Document:
    return _change(context, duel_id, Duel.resume)


@router.post("/duels/{duel_id}/take-back", dependencies=[needs(Right.PLAY)])
def take_back(duel_id: GameId, context: PlayContextOf) -> Document:
    return _change(context, duel_id, Duel.take_back)


@router.post("/duels/{duel_id}/resign", dependencies=[needs(Right.PLAY)])
def resign_duel(duel_id: GameId, context: PlayContextOf) -> Document:
    return _change(context, duel_id, Duel.resign)


def _begin(context: PlayContext, make: Callable[[float], Duel]) -> Document:
    with context.sessions() as sessions:
        duel = make(sessions.now())
        sessions.add(duel)
        return _view(context, duel, duel.turn_began)


def _change(context: PlayContext, duel_id: str, change: Callable[[Duel, float], None]) -> Document:
    with context.sessions() as sessions:
        return _view(context, sessions.update(Duel, duel_id, change), sessions.now())


def _view(context: PlayContext, duel: Duel, now: float) -> Document:
    best = context.best.read() if duel.is_ladder else 0
    if duel.score > best:  # The rival can lose by its own move, so every view checks.
        context.best.raise_to(duel.score)
    obstacle = None if duel.is_over else context.loader.obstacle("kamisado")
    note = obstacle if duel.turn == "rival" else None
    return duel_view(duel, now, best) | {"is_over": duel.is_over, "note": note}
