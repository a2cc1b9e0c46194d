"""Boards, the values of their moves, and reviews. None of these needs the cluster."""

from fastapi import APIRouter
from pydantic import Field

from plyworks.api.callers import Right, needs
from plyworks.inputs.where import Line
from plyworks.jobs.specification import GameSpecification, Specification
from plyworks.play.boards import MAX_PLIES, Forfeit, follow, line_view
from plyworks.play.routes.context import PlayContextOf, refusing
from plyworks.store.documents import Document

router = APIRouter(prefix="/api/positions", tags=["positions"])


class Departure(Specification):
    """A seat that resigned or ran out of time after `ply` moves."""

    ply: int = Field(ge=0, le=MAX_PLIES)
    seat: int = Field(ge=1, le=3)
    reason: str | None = Field(None, max_length=30, examples=["resignation", "time"])


class RecordRequest(GameSpecification):
    forfeits: list[Departure] | None = Field(None, max_length=2)
    match: str | None = Field(None, max_length=30, description="The length of the match it begins.")

    def line(self) -> Line:
        return follow(self.where(), self._forfeits(), self.match)

    def view(self) -> Document:
        return line_view(self.where(), self._forfeits(), self.match)

    def _forfeits(self) -> list[Forfeit]:
        return [Forfeit(it.ply, it.seat, it.reason) for it in self.forfeits or ()]


class ReviewProgress(Specification):
    skip: int = Field(0, ge=0, le=MAX_PLIES, description="The moves already reviewed.")


class ReviewRequest(ReviewProgress, RecordRequest):
    """A game, and how far its review has got."""


@router.post("", dependencies=[needs(Right.VIEW)])
def read_positions(record: RecordRequest) -> Document:
    """The start and the position after each move, with all that a page needs to draw them."""
    return record.view()


@router.post("/values", dependencies=[needs(Right.PLAY)])
def value_moves(record: RecordRequest, context: PlayContextOf) -> Document:
    """Each legal move's value so far. Until it is `settled`, asking again improves it."""
    with refusing():
        return context.analyst.values(record.line())


@router.post("/review", dependencies=[needs(Right.PLAY)])
def review_game(request: ReviewRequest, context: PlayContextOf) -> Document:
    """The next few moves of a game, judged. Until it is `finished`, ask again with `skip`."""
    with refusing():
        return context.analyst.review(request.line(), request.skip)
