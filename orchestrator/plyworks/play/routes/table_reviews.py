"""The review of a lobby table's finished game, for those who played it.

A seat's secret is enough. The game comes from the table, so the secret buys no other search.
"""

from fastapi import APIRouter

from plyworks.api.callers import Right, needs
from plyworks.api.errors import Refusal
from plyworks.play.routes.context import refusing
from plyworks.play.routes.lobby import TableRequest, TableRequestOf
from plyworks.play.routes.positions import Departure, RecordRequest, ReviewProgress
from plyworks.store.documents import Document

router = APIRouter(prefix="/api/tables", tags=["specdescent"])


@router.get("/{table_id}/positions", dependencies=[needs(Right.NONE)])
def read_table_positions(asked: TableRequestOf) -> Document:
    """As `POST /api/positions`, for the game that this seat has played."""
    return _finished_game(asked).view()


@router.post("/{table_id}/review", dependencies=[needs(Right.NONE)])
def review_table_game(progress: ReviewProgress, asked: TableRequestOf) -> Document:
    """As `POST /api/positions/review`, for the game that this seat has played."""
    line = _finished_game(asked).line()
    with refusing():
        return asked.context.analyst.review(line, progress.skip)


def _finished_game(asked: TableRequest) -> RecordRequest:
    if not asked.secret:
        raise Refusal(403, "only those who played at this table can review its game here")
    table = asked.look()
    if not (table["is_over"] and (game := table["game"])):
        raise Refusal(409, "this table has no finished game to review")
    forfeits = [
        Departure(ply=it["ply"], seat=it["seat"], reason=it["reason"])
        for it in game["exits"]
        if it["reason"] != "captured"
    ]
    record = {"roster": table["roster_text"], "armies": game["armies"], "moves": game["moves"]}
    return RecordRequest.model_validate({"game": "specdescent", **record, "forfeits": forfeits})
