"""Positions as the JSON that the page's board is drawn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from plyworks.inputs.where import Line, Where, outcome_document
from plyworks_engine.errors import InputError
from plyworks_engine.game import Position
from plyworks_engine.games.kamisado.board import ANY_COLOUR, COLOUR_NAMES, SQUARE_COLOURS
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_engine.squares import SQUARE_NAMES

MAX_PLIES = 1_500  # More than the longest game or match can last.

_GROUND = "".join(str(colour) for colour in SQUARE_COLOURS)


class Forfeit(NamedTuple):
    ply: int  # The number of moves played before the seat left.
    seat: int


def follow(where: Where, forfeits: Sequence[Forfeit] = ()) -> Line:
    """A game's record as a line. It may hold seats that left, and a Kamisado match's refills."""
    position = where._replace(moves=None).reached()
    typed_moves = position.game.split_moves(where.moves or "")
    if len(typed_moves) > MAX_PLIES:
        raise InputError(f"the game has {len(typed_moves):,} moves; the limit is {MAX_PLIES:,}")
    line = Line([], [_after_forfeits(position, forfeits, 0)])
    for ply, typed in enumerate(typed_moves, start=1):
        try:
            move, position = _step(line.positions[-1], typed)
        except InputError as error:
            raise type(error)(f"move {ply}: {error}") from None
        line.moves.append(move)
        line.positions.append(_after_forfeits(position, forfeits, ply))
    return line


def _step(position: Position, typed: str) -> tuple[str, Position]:
    if isinstance(position, KamisadoPosition) and position.outcome:
        rounds = position.outcome.details.get("next_round")
        if isinstance(rounds, dict) and (refill := typed.lower()) in rounds:
            return refill, position.game.parse_position(rounds[refill])
    move = position.parse_move(typed)
    return move, position.after(move)


def _after_forfeits(position: Position, forfeits: Sequence[Forfeit], ply: int) -> Position:
    for forfeit in forfeits:
        if forfeit.ply == ply and isinstance(position, SpecDescentPosition):
            position = position.after_forfeit(forfeit.seat)
    return position


def board_view(position: Position) -> dict[str, Any]:
    view = {
        "game": position.game.name,
        "position": position.text,
        "seat": position.seat,
        "seats": position.seats,
        "outcome": outcome_document(position),
        "status": position.diagram().notes[0],
        "legal_moves": position.legal_moves(),
    }
    if isinstance(position, KamisadoPosition):
        return view | _kamisado(position)
    assert isinstance(position, SpecDescentPosition)
    return view | _specdescent(position)


def _kamisado(position: KamisadoPosition) -> dict[str, Any]:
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
    is_forced = position.forced != ANY_COLOUR and position.outcome is None
    forced = pieces[8 * (position.seat - 1) + position.forced] if is_forced else None
    return {"ground": _GROUND, "pieces": pieces, "forced": forced}


def _specdescent(position: SpecDescentPosition) -> dict[str, Any]:
    def describe(piece: Piece, seat: int) -> dict[str, Any]:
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
