"""A Kamisado position as a diagram."""

from __future__ import annotations

from plyworks_engine.games.kamisado.base import TowerPosition
from plyworks_engine.games.kamisado.board import (
    ANY_COLOUR,
    COLOUR_LETTERS,
    COLOUR_NAMES,
    SQUARE_COLOURS,
)
from plyworks_engine.games.kamisado.narration import Narrator
from plyworks_engine.games.kamisado.position_text import tower_token
from plyworks_engine.referee import SQUARE_NAMES, Cell, Diagram

_PAINTS = ("#8a5a33", "#2f9e55", "#d93a35", "#e8c72e", "#ee8fbd", "#9455c8", "#3c7fe0", "#f08a24")
_GROUND = "".join(map(str, SQUARE_COLOURS))
_TOWER_BODIES = ("#111111", "#f7f7f2")  # Seat 1 plays the dark towers.


def picture(position: TowerPosition) -> dict[str, object]:
    """For `page/art.js`."""
    squares, ranks = position.towers
    pieces = [
        {
            "square": SQUARE_NAMES[square],
            "seat": tower // 8 + 1,
            "colour": COLOUR_NAMES[tower % 8],
            "rank": ranks[tower],
        }
        for tower, square in enumerate(squares)
    ]
    is_forced = position.forced != ANY_COLOUR and position.winning_tower is None
    return {
        "ground": _GROUND,
        "pieces": pieces,
        "forced": pieces[8 * (position.seat - 1) + position.forced] if is_forced else None,
        "status": Narrator(None).explain(position) or _status(position),
    }


def draw(position: TowerPosition) -> Diagram:
    rows = tuple(
        tuple(_cell(position, 8 * rank + file) for file in range(8)) for rank in range(7, -1, -1)
    )
    colours = ", ".join(map(" ".join, zip(COLOUR_LETTERS, COLOUR_NAMES, strict=True)))
    legend = "Seat 1's towers are upper case and move up."
    if any(position.towers.ranks):
        legend += " Each + is a rank of sumo."
    return Diagram(rows, (_status(position), legend, f"Colours: {colours}."))


def _cell(position: TowerPosition, square: int) -> Cell:
    ground = SQUARE_COLOURS[square]
    if square not in position.towers.squares:
        return Cell(_PAINTS[ground], COLOUR_LETTERS[ground])
    tower = position.towers.squares.index(square)
    side, colour = divmod(tower, 8)
    is_forced = (side + 1, colour) == (position.seat, position.forced)
    return Cell(
        _PAINTS[ground],
        COLOUR_LETTERS[ground],
        piece=tower_token(tower, position.towers.ranks[tower]),
        piece_colour=_PAINTS[colour],
        piece_background=_TOWER_BODIES[side],
        must_move=is_forced and position.outcome is None,
    )


def _status(position: TowerPosition) -> str:
    if outcome := position.outcome:
        how = "by deadlock" if outcome.reason == "deadlock" else "by reaching the far row"
        return f"Seat {outcome.winner} has won {how}."
    if position.forced == ANY_COLOUR:
        return f"Seat {position.seat} to move, with any tower."
    tower = 8 * (position.seat - 1) + position.forced
    place = SQUARE_NAMES[position.towers.squares[tower]]
    name = f"its {COLOUR_NAMES[position.forced]} tower on {place}"
    if position.towers.is_blocked(tower):
        return f"Seat {position.seat} must pass: {name} is blocked."
    return f"Seat {position.seat} to move, with {name}."
