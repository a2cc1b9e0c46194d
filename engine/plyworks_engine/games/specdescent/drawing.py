"""A position as a diagram that shows hands, trails and Supers, with or without colour."""

from __future__ import annotations

from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.state import ArmyPosition
from plyworks_engine.referee import SQUARE_NAMES, Cell, Diagram

_SQUARE_COLOURS = ("#c9c2b2", "#ece7da")  # Dark, as a1 is, then light.
_SEAT_COLOURS = {1: "#b3261e", 2: "#1a56b0", 3: "#1b7a3d"}
_PIECE_COLOUR = "#ffffff"
_FACING = {1: "rank 8", 2: "rank 1", 3: "file h"}


def picture(position: ArmyPosition) -> dict[str, object]:
    """For `page/art.js`."""

    def describe(piece: Piece, seat: int) -> dict[str, object]:
        return {
            "square": None if piece.square is None else SQUARE_NAMES[piece.square],
            "seat": seat,
            "letter": piece.letter,
            "name": position.game.roster.types[piece.letter].name,
            "level": piece.level,
            "label": piece.label,
        }

    seated = list(enumerate(position.sides, start=1))
    sides = [
        {
            "seat": seat,
            "out": not side.pieces,
            "hand": [describe(piece, seat) for piece in side.hand],
            "trail": [SQUARE_NAMES[square] for square in sorted(side.trail)],
            "supers_left": side.supers_left if position.seats == 3 else None,
            "super_wait": side.wait,
        }
        for seat, side in seated
    ]
    return {
        "pieces": [describe(it, seat) for seat, side in seated for it in side.placed.values()],
        "sides": sides,
        "roster_hash": position.game.roster.hash,
        "quiet_plies": position.quiet_plies,
        "quiet_limit": position.quiet_limit,
    }


def draw(position: ArmyPosition) -> Diagram:
    rows = tuple(
        tuple(_cell(position, 8 * rank + file) for file in range(8)) for rank in range(7, -1, -1)
    )
    notes = (
        _status(position),
        *(_seat_note(position, seat) for seat in range(1, position.seats + 1)),
        _legend(position),
    )
    return Diagram(rows, notes)


def _cell(position: ArmyPosition, square: int) -> Cell:
    background = _SQUARE_COLOURS[sum(divmod(square, 8)) % 2]
    owner = position.owners.get(square)
    trails = "".join(
        str(seat)
        for seat in position.seats_left
        if seat != owner and square in position.side(seat).trail
    )
    if owner is None:
        return Cell(background, trails)
    label = f"{owner}:{position.side(owner).placed[square].label}"
    return Cell(background, trails, label, _PIECE_COLOUR, _SEAT_COLOURS[owner])


def _status(position: ArmyPosition) -> str:
    outcome = position.outcome
    if outcome is None:
        return (
            f"Seat {position.seat} to move. Plies without a capture: "
            f"{position.quiet_plies} of {position.quiet_limit}."
        )
    if outcome.winner is not None:
        return f"Seat {outcome.winner} wins ({outcome.reason})."
    *others, last = outcome.drawn_seats
    return f"Draw between seats {', '.join(map(str, others))} and {last} ({outcome.reason})."


def _seat_note(position: ArmyPosition, seat: int) -> str:
    side = position.side(seat)
    if not side.pieces:
        return f"Seat {seat} is out."
    hand = " ".join(piece.label for piece in side.hand) or "nothing"
    carriers = ", ".join(
        f"{piece.label} {'in hand' if piece.square is None else 'on ' + SQUARE_NAMES[piece.square]}"
        for piece in side.pieces
        if piece.level and (position.seats == 2 or side.supers_left)
    )
    supers = carriers or "none"
    if carriers and position.seats == 3:
        wait = f", after {side.wait} more move{'s' * (side.wait > 1)}" if side.wait else ""
        supers += f" ({side.supers_left} left{wait})"
    return f"Seat {seat}, facing {_FACING[seat]}, holds {hand}. Supers: {supers}."


def _legend(position: ArmyPosition) -> str:
    letters = dict.fromkeys(piece.letter for side in position.sides for piece in side.pieces)
    names = ", ".join(f"{letter} {position.game.roster.types[letter].name}" for letter in letters)
    return f"A piece is seat:letter and Super level ({names}). Bare digits are the seats' trails."
