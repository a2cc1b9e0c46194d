"""SpecDescent's lobby and its tables.

A viewer lists and watches games, and a member creates and joins them. A table's invitation takes a
free seat there. Only a seat's own secret acts for that seat, and it does nothing else.
"""

import secrets
from collections.abc import Callable
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Path
from pydantic import Field

from plyworks.api.callers import CallerOf, Right, needs
from plyworks.api.errors import Refusal
from plyworks.api.events import Events, stream_route
from plyworks.jobs.specification import Specification
from plyworks.play.lobby import seating
from plyworks.play.lobby.seating import Player
from plyworks.play.lobby.table import LobbyTable
from plyworks.play.lobby.view import lobby_choices, table_summary, table_view
from plyworks.play.routes.context import GameId, PlayContextOf
from plyworks.play.routes.duels import Move
from plyworks.store.documents import Document
from plyworks_engine.games.specdescent.roster import MAX_CHARACTERS

router = APIRouter(prefix="/api/tables", tags=["specdescent"])

_FINISHED_LISTED = 20


class Joining(Specification):
    name: str = Field(max_length=200)


class NewTable(Joining):
    players: int = Field(2, ge=2, le=3)
    clock: str = Field("3:2", max_length=20, description="Minutes, then the increment in seconds.")
    roster: str | None = Field(
        None, description=f"A roster's TOML text, of up to {MAX_CHARACTERS:,} characters."
    )


class EngineLevel(Specification):
    level: int = Field(3, ge=1, le=len(seating.ENGINE_DEPTHS))


class Colour(Specification):
    colour: str = Field(max_length=20)


class Army(Specification):
    army: str = Field(max_length=30, examples=["R2RN1"])
    ready: bool = Field(True, description="False keeps the choice open, or opens it again.")


class Supers(Army):
    """The army again, with its Supers."""


class TableRequest:
    """A request to one lobby table, with its token, invitation or seat's secret."""

    def __init__(
        self,
        table_id: GameId,
        caller: CallerOf,
        context: PlayContextOf,
        x_plyworks_seat: Annotated[str | None, Header()] = None,
        x_plyworks_invitation: Annotated[str | None, Header()] = None,
    ) -> None:
        self.context = context
        self.secret = x_plyworks_seat
        self._table_id = table_id
        self._invitation = x_plyworks_invitation
        self._caller = caller
        if not (self.secret or self._invitation):
            caller.require(Right.VIEW)

    def look(self) -> Document:
        with self.context.sessions() as sessions:
            table = sessions.read(LobbyTable, self._table_id)
            if self.secret:
                self.player(table)
            else:
                self.require_welcome(table, Right.VIEW)
            return self._view(table, sessions.now())

    def change(self, change: Callable[[LobbyTable, float], None]) -> Document:
        with self.context.sessions() as sessions:
            return self._view(sessions.update(LobbyTable, self._table_id, change), sessions.now())

    def player(self, table: LobbyTable) -> Player:
        if player := table.holder_of(self.secret or ""):
            return player
        if self.secret:
            raise Refusal(
                403, "this link is not for a seat at this table: it is damaged, or its player left"
            )
        # The page never acts without a seat, so only a program reads this.
        raise Refusal(403, "this needs the secret of a seat at this table, in X-Plyworks-Seat")

    def require_welcome(self, table: LobbyTable, right: Right) -> None:
        """The table's invitation stands in for that right."""
        offered = (self._invitation or "").encode()
        if self._caller.may(right) or secrets.compare_digest(offered, table.invitation.encode()):
            return
        if self._invitation:
            raise Refusal(403, "this invitation is not for this table: ask for the link again")
        if self.secret:
            raise Refusal(403, "this needs the table's invitation, or a member's token")
        self._caller.require(right)

    def _view(self, table: LobbyTable, now: float) -> Document:
        has_engine = not table.is_over and any(it.level for it in table.players)
        may_invite = self._caller.may(Right.PLAY) and table.phase == "waiting"
        you = table.holder_of(self.secret or "")
        return table_view(table, now, you) | {
            "is_over": table.is_over,
            "admitted": self._caller.may(Right.VIEW),
            "may_review": bool(you) or self._caller.may(Right.PLAY),
            "invitation": table.invitation if may_invite else None,
            "note": self.context.loader.obstacle("specdescent") if has_engine else None,
        }


TableRequestOf = Annotated[TableRequest, Depends()]


@router.get("", dependencies=[needs(Right.VIEW)])
def read_lobby(context: PlayContextOf) -> Document:
    """The games that are waiting, in play or lately `finished`, and the choices for a new one."""
    with context.sessions() as sessions:
        active = sessions.active(LobbyTable)
        played_out = (it for it in sessions.past(LobbyTable) if it.is_over and not it.is_abandoned)
        finished = list(map(table_summary, islice(played_out, _FINISHED_LISTED)))
    return {"tables": list(map(table_summary, active)), "finished": finished, **lobby_choices()}


@router.post("", status_code=201, dependencies=[needs(Right.PLAY)])
def create_table(wish: NewTable, context: PlayContextOf) -> Document:
    """Its creator takes a seat, whose `secret` is given only here."""
    table, secret = (
        LobbyTable.create(wish.players, wish.clock, wish.roster),
        secrets.token_urlsafe(16),
    )
    with context.sessions() as sessions:
        table.join(seating.person(wish.name, secret), sessions.now())
        sessions.add(table, is_spare=lambda it: it.is_abandoned)
    return {"id": table.id, "secret": secret, "invitation": table.invitation}


@router.post("/{table_id}/engines", dependencies=[needs(Right.PLAY)])
def seat_engine(wish: EngineLevel, asked: TableRequestOf) -> Document:
    """Gives a free seat to the engine. Only a player at the table may."""

    def seat(table: LobbyTable, now: float) -> None:
        asked.player(table)
        table.join(seating.engine(wish.level), now)

    return asked.change(seat)


@router.delete("/{table_id}/engines/{place}", dependencies=[needs(Right.PLAY)])
def unseat_engine(place: Annotated[int, Path(ge=1, le=3)], asked: TableRequestOf) -> Document:
    """Frees the engine's seat at a waiting table. `place` counts its players from 1."""

    def unseat(table: LobbyTable, now: float) -> None:
        asked.player(table)
        table.unseat_engine(place, now)

    return asked.change(unseat)


@router.get("/{table_id}", dependencies=[needs(Right.NONE)])
def read_table(asked: TableRequestOf) -> Document:
    return asked.look()


@stream_route(router, "/{table_id}/events", Right.NONE)
def follow_table(asked: TableRequestOf) -> Events:
    return asked.context.stream(LobbyTable, asked.look)


@router.post("/{table_id}/players", status_code=201, dependencies=[needs(Right.NONE)])
def join_table(wish: Joining, asked: TableRequestOf) -> Document:
    """Takes a free seat, whose `secret` is given only here."""
    secret = secrets.token_urlsafe(16)

    def join(table: LobbyTable, now: float) -> None:
        asked.require_welcome(table, Right.PLAY)
        table.join(seating.person(wish.name, secret), now)

    return {"id": asked.change(join)["id"], "secret": secret}


@router.post("/{table_id}/colour", dependencies=[needs(Right.NONE)])
def choose_colour(wish: Colour, asked: TableRequestOf) -> Document:
    return asked.change(lambda it, now: it.choose_colour(asked.player(it), wish.colour, now))


@router.post("/{table_id}/army", dependencies=[needs(Right.NONE)])
def choose_army(wish: Army, asked: TableRequestOf) -> Document:
    """An army that is not `ready` may lack pieces. The last full one then stays in reserve."""
    return asked.change(
        lambda it, now: it.choose_army(asked.player(it), wish.army, now, wish.ready)
    )


@router.post("/{table_id}/supers", dependencies=[needs(Right.NONE)])
def give_supers(wish: Supers, asked: TableRequestOf) -> Document:
    """The same army again, with a digit after each piece that is to carry a Super."""
    return asked.change(
        lambda it, now: it.give_supers(asked.player(it), wish.army, wish.ready, now)
    )


@router.post("/{table_id}/moves", dependencies=[needs(Right.NONE)])
def move_at_table(given: Move, asked: TableRequestOf) -> Document:
    return asked.change(lambda it, now: it.play(asked.player(it), given.move, now, given.ply))


@router.post("/{table_id}/resign", dependencies=[needs(Right.NONE)])
def resign_at_table(asked: TableRequestOf) -> Document:
    """While the table is still waiting, this frees the seat."""
    return asked.change(lambda it, now: it.resign(asked.player(it), now))
