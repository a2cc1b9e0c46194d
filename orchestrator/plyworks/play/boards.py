"""Positions as the JSON that the page's board is drawn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from plyworks.inputs import matches
from plyworks.inputs.where import Line, Where, outcome_document
from plyworks_engine.api.game import LONGEST_GAME, Position
from plyworks_engine.api.match_position import round_of
from plyworks_engine.errors import InputError

MAX_PLIES = LONGEST_GAME


class Forfeit(NamedTuple):
    ply: int  # The number of moves played before the seat left.
    seat: int


def follow(where: Where, forfeits: Sequence[Forfeit] = ()) -> Line:
    """A game's record as a line. It may hold seats that left, and a match's later rounds."""
    place = matches.with_match_rules(where)._replace(moves=None)
    start, moves = round_of(matches.follow(place).positions[-1]), where.moves or ""
    if (plies := len(start.game.split_moves(moves))) > MAX_PLIES:
        raise InputError(f"the game has {plies:,} moves; the limit is {MAX_PLIES:,}")
    return Line.play(start, moves, forfeits, across_rounds=True)


def history_of(line: Line, ply: int = -1) -> list[Position]:
    """The earlier positions of its round, if they can count towards a repetition at that ply."""
    history: list[Position] = []
    if line.positions[0].game.repeats:
        for position in map(round_of, line.positions[:ply]):
            history.append(position)
            if position.outcome is not None:
                history.clear()
    return history


def board_view(position: Position) -> dict[str, Any]:
    diagram = position.diagram()
    return {
        "game": position.game.name,
        "position": position.text,
        "seat": position.seat,
        "seats": position.seats,
        "outcome": outcome_document(position),
        "status": diagram.notes[0],
        "legal_moves": position.legal_moves(),
        "files": diagram.file_labels,
        "ranks": len(diagram.rows),
        **position.picture(),
    }
