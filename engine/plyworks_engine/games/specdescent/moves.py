"""The two kinds of move, and their notation: `R2@b4`, `b4b7` and `b4a5s`."""

import re
from typing import NamedTuple

from plyworks_engine.games.specdescent.armies import Piece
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
