"""Boards, the values of their moves, and reviews. None of these needs the cluster."""

from fastapi import APIRouter
from pydantic import Field

from plyworks.api.callers import Right, needs
from plyworks.inputs.where import Line
from plyworks.jobs.specification import GameSpecification, Specification
from plyworks.play.boards import MAX_PLIES, Forfeit, board_view, follow
from plyworks.play.routes.context import PlayContextOf, refusing
from plyworks.store.documents import Document
from plyworks_engine.api.capabilities import ChessFiles

router = APIRouter(prefix="/api/positions", tags=["positions"])


class Departure(Specification):
    """A seat that resigned or ran out of time after `ply` moves."""

    ply: int = Field(ge=0, le=MAX_PLIES)
    seat: int = Field(ge=1, le=3)


class RecordRequest(GameSpecification):
    forfeits: list[Departure] | None = Field(None, max_length=2)

    def line(self) -> Line:
        return follow(self.where(), [Forfeit(it.ply, it.seat) for it in self.forfeits or ()])


class ReviewRequest(RecordRequest):
    skip: int = Field(0, ge=0, le=MAX_PLIES, description="The moves already reviewed.")


@router.post("", dependencies=[needs(Right.VIEW)])
def read_positions(record: RecordRequest) -> Document:
    """The start and the position after each move, with all that a page needs to draw them."""
    line = record.line()
    views = [board_view(it) for it in line.positions]
    game = line.positions[0].game
    files = ChessFiles.of(game)
    san = {"san": files.san_line(line.positions[0], line.moves)} if files.has_chess_files() else {}
    return {"game": game.name, **game.describe(), "moves": line.moves, **san, "positions": views}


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
