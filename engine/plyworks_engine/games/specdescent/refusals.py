"""Why a move is illegal, in words for the player who tried it."""

from __future__ import annotations

from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.base import ArmyPosition
from plyworks_engine.games.specdescent.betza import Pattern
from plyworks_engine.games.specdescent.geometry import line, reachable
from plyworks_engine.games.specdescent.moves import BoardMove, Drop, Move
from plyworks_engine.games.specdescent.side import SUPERS_PER_SEAT
from plyworks_engine.referee import SQUARE_NAMES


def why_illegal(position: ArmyPosition, move: Move) -> str:
    """The first rule that an illegal move breaks."""
    if position.outcome is not None:
        return f"the game is over ({position.outcome.reason})"
    if isinstance(move, Drop):
        return _drop_reason(position, move)
    return _board_move_reason(position, move)


def _drop_reason(position: ArmyPosition, drop: Drop) -> str:
    hand = position.side(position.seat).hand
    if drop.piece not in hand:
        held = " ".join(piece.label for piece in hand) or "nothing"
        return f"{drop.piece.label} is not in hand: seat {position.seat} holds {held}"
    return f"{SQUARE_NAMES[drop.target]} is occupied, and a drop needs an empty square"


def _board_move_reason(position: ArmyPosition, move: BoardMove) -> str:
    seat = position.seat
    origin, target = SQUARE_NAMES[move.origin], SQUARE_NAMES[move.target]
    owner = position.owners.get(move.origin)
    if owner is None:
        return f"there is no piece on {origin}"
    if owner != seat:
        return f"the piece on {origin} is seat {owner}'s, and seat {seat} is to move"

    piece = position.side(seat).placed[move.origin]
    kind = position.game.roster.types[piece.letter]
    if move.is_super and (lack := _lack_of_super(position, piece)):
        return lack
    pattern = kind.supers[piece.level - 1] if move.is_super else kind.moves
    if move.target not in reachable(move.origin, pattern, seat, position.owners):
        if blocker := _blocker(position, move, pattern):
            return f"the way is blocked by the piece on {blocker}"
        power = f"'s level {piece.level} Super" if move.is_super else ""
        cause = f"the {kind.name}{power} cannot go from {origin} to {target}"
    elif position.owners.get(move.target) == seat:
        return f"seat {seat}'s own piece is on {target}"
    else:
        cause = f"{target} is on seat {seat}'s trail, where only a capture, Super or drop may land"

    as_super = str(move._replace(is_super=True))
    return (
        f"{cause}; the Super {as_super} is legal" if as_super in position.legal_moves() else cause
    )


def _lack_of_super(position: ArmyPosition, piece: Piece) -> str | None:
    side = position.side(position.seat)
    if not piece.level:
        return f"that {position.game.roster.types[piece.letter].name} has no Super left"
    if position.seats == 3 and not side.supers_left:
        return f"seat {position.seat} has no Super left: it has used its {SUPERS_PER_SEAT}"
    if side.wait:
        moves = "1 more move" if side.wait == 1 else f"{side.wait} more moves"
        return f"seat {position.seat} must make {moves} before its next Super"
    return None


def _blocker(position: ArmyPosition, move: BoardMove, pattern: Pattern) -> str | None:
    for step in pattern:
        squares = list(line(move.origin, step, position.seat))
        if move.target in squares:
            return next(SQUARE_NAMES[square] for square in squares if square in position.owners)
    return None
