"""The two kinds of move, their notation (`R2@b4`, `b4b7`, `b4a5s`), and why one is illegal."""

from __future__ import annotations

import re
from typing import NamedTuple

from plyworks_engine.games.specdescent.armies import Piece
from plyworks_engine.games.specdescent.betza import Pattern, line, reachable
from plyworks_engine.games.specdescent.state import SUPERS_PER_SEAT, ArmyPosition
from plyworks_engine.referee import (
    SQUARE_NAMES,
    SQUARE_NUMBERS,
    SQUARE_PAIR,
    MoveSplitter,
    UnreadableMoveError,
    excerpt,
)


class Drop(NamedTuple):
    piece: Piece  # As it is in hand.
    target: int

    def __str__(self) -> str:
        return f"{self.piece.label}@{SQUARE_NAMES[self.target]}"


class BoardMove(NamedTuple):
    origin: int
    target: int
    is_super: bool = False

    def __str__(self) -> str:
        return f"{SQUARE_NAMES[self.origin]}{SQUARE_NAMES[self.target]}{'s' * self.is_super}"


Move = Drop | BoardMove

_DROP = r"([a-z])([0-9]?)\s{0,8}@\s{0,8}([a-h][1-8])"
# In `b4b7 S @ a1`, the S opens the next move and does not mark a Super.
_BOARD_MOVE = rf"{SQUARE_PAIR}(\s{{0,8}}s(?!\s{{0,8}}@))?"
_SPLITTER = MoveSplitter(f"{_DROP}|{_BOARD_MOVE}")


def split_moves(text: str) -> list[str]:
    return _SPLITTER.split(text)


def read_move(text: str) -> Move:
    """The move that a text stands for, whether or not it is legal."""
    words = split_moves(text)
    word = words[0].lower() if len(words) == 1 else ""
    if drop := re.fullmatch(_DROP, word):
        letter, level, target = drop.groups()
        return Drop(Piece(letter.upper(), int(level or 0)), SQUARE_NUMBERS[target])
    if step := re.fullmatch(_BOARD_MOVE, word):
        origin, target, mark = step.groups()
        return BoardMove(SQUARE_NUMBERS[origin], SQUARE_NUMBERS[target], bool(mark))
    raise UnreadableMoveError(
        f"cannot read the move {excerpt(text)}: "
        "write a drop as R@b4 or R2@b4, a move as b4b7 and a Super as b4a5s"
    )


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
