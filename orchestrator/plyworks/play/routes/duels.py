"""Kamisado against the engine: the ladder and free play."""

from collections.abc import Callable
from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from plyworks.api.events import Events, stream_route
from plyworks.jobs.specification import Specification
from plyworks.play.boards import MAX_PLIES
from plyworks.play.duel import Duel
from plyworks.play.duel_view import duel_view
from plyworks.play.rivals import NAMED_LEVELS, Rival
from plyworks.play.routes.hall import GameId, Hall, HallOf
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


@router.get("/ladder")
def read_ladder(hall: HallOf) -> Document:
    """Best, and the first rivals."""
    with hall.sessions():
        best = hall.best.read()
    return {"best": best, "rivals": [Rival(it + 1).describe() for it in range(NAMED_LEVELS)]}


@router.post("/ladder", status_code=201)
def begin_ladder(hall: HallOf) -> Document:
    """A new run, as a duel. Its clock starts at once."""
    return _begin(hall, Duel.ladder)


@router.post("/duels", status_code=201)
def begin_free_play(wish: FreePlay, hall: HallOf) -> Document:
    return _begin(
        hall,
        lambda now: Duel.free(
            now, wish.level, wish.rules, wish.match, wish.seat, wish.random_setup
        ),
    )


@router.get("/duels/{duel_id}")
def read_duel(duel_id: GameId, hall: HallOf) -> Document:
    with hall.sessions() as sessions:
        return _view(hall, sessions.read(Duel, duel_id), sessions.now())


@stream_route(router, "/duels/{duel_id}/events")
def follow_duel(duel_id: GameId, hall: HallOf) -> Events:
    return hall.stream(Duel, lambda: read_duel(duel_id, hall))


@router.post("/duels/{duel_id}/moves")
def move_in_duel(duel_id: GameId, given: Move, hall: HallOf) -> Document:
    """Between a match's rounds, the winner's move is `left` or `right`."""
    return _change(hall, duel_id, lambda duel, now: duel.play(given.move, now, given.ply))


@router.post("/duels/{duel_id}/next")
def meet_next_rival(duel_id: GameId, hall: HallOf) -> Document:
    return _change(hall, duel_id, Duel.next_rival)


@router.post("/duels/{duel_id}/take-back")
def take_back(duel_id: GameId, hall: HallOf) -> Document:
    return _change(hall, duel_id, Duel.take_back)


@router.post("/duels/{duel_id}/resign")
def resign_duel(duel_id: GameId, hall: HallOf) -> Document:
    return _change(hall, duel_id, Duel.resign)


def _begin(hall: Hall, make: Callable[[float], Duel]) -> Document:
    with hall.sessions() as sessions:
        duel = make(sessions.now())
        sessions.add(duel)
        return _view(hall, duel, duel.turn_began)


def _change(hall: Hall, duel_id: str, change: Callable[[Duel, float], None]) -> Document:
    with hall.sessions() as sessions:
        return _view(hall, sessions.update(Duel, duel_id, change), sessions.now())


def _view(hall: Hall, duel: Duel, now: float) -> Document:
    best = hall.best.read() if duel.is_ladder else 0
    if duel.score > best:  # Here, since the rival's own move can lose it the game too.
        hall.best.raise_to(duel.score)
    obstacle = None if duel.is_over else hall.loader.obstacle("kamisado")
    note = obstacle if duel.turn == "rival" else None
    return duel_view(duel, now, best) | {"is_over": duel.is_over, "note": note}
