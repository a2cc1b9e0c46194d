"""Reading and writing a position: `obpkyrgn/8/8/8/8/8/8/NGRYKPBO 1 -`."""

import re
from typing import NamedTuple

from plyworks_engine.games.kamisado.board import ANY_COLOUR, COLOUR_LETTERS, COLOUR_NAMES
from plyworks_engine.games.kamisado.towers import Towers
from plyworks_engine.referee import (
    SQUARE_NAMES,
    SQUARE_NUMBERS,
    ImpossiblePositionError,
    UnreadablePositionError,
    excerpt,
)

START = "obpkyrgn/8/8/8/8/8/8/NGRYKPBO 1 -"
PUSH_FIELD = "push:"

_LONGEST_POSITION = 1_000
_TOWER_LETTERS = COLOUR_LETTERS.upper() + COLOUR_LETTERS
_TOWER_TOKENS = {
    letter + "+" * rank: (tower, rank)
    for tower, letter in enumerate(_TOWER_LETTERS)
    for rank in range(4)
}
_GAPS = {str(gap): gap for gap in range(1, 9)}
_FORCED_LETTERS = COLOUR_LETTERS + "-"
_FORCED_COLOURS = {letter: colour for colour, letter in enumerate(_FORCED_LETTERS)}
_TOKEN = re.compile(r".\+*")


class Fields(NamedTuple):
    towers: Towers
    seat: int
    forced: int = ANY_COLOUR
    pusher_square: int | None = None  # Only when a push has just caused a deadlock.


def tower_token(tower: int, rank: int) -> str:
    return _TOWER_LETTERS[tower] + "+" * rank


def write_position(fields: Fields) -> str:
    squares, ranks = fields.towers
    cells = (["1"] * 8 + ["/"]) * 8
    for square, letter, rank in zip(squares, _TOWER_LETTERS, ranks, strict=True):
        cells[63 - 9 * (square >> 3) + (square & 7)] = letter + "+" * rank if rank else letter
    board = "".join(cells[:-1])
    for run in ("11111111", "1111111", "111111", "11111", "1111", "111", "11"):
        board = board.replace(run, str(len(run)))
    text = f"{board} {fields.seat} {_FORCED_LETTERS[fields.forced]}"
    if fields.pusher_square is not None:
        text += f" {PUSH_FIELD}{SQUARE_NAMES[fields.pusher_square]}"
    return text


def read_position(text: str) -> Fields:
    """The fields of a well-formed text with each tower once. The rules are checked elsewhere."""
    try:
        return _read_fields(text)
    except UnreadablePositionError as error:
        raise UnreadablePositionError(f"cannot read position {excerpt(text)}: {error}") from None


def _read_fields(text: str) -> Fields:
    if len(text) > _LONGEST_POSITION:
        raise UnreadablePositionError(f"it is longer than {_LONGEST_POSITION:,} characters")
    words = text.split()
    if len(words) not in (3, 4):
        raise UnreadablePositionError(
            f"give the ranks, the seat to move and the forced colour, as in {START!r}"
        )
    board, seat, forced, *extra = words
    if seat not in ("1", "2"):
        raise UnreadablePositionError(f"the seat to move is 1 or 2, not {excerpt(seat)}")
    if forced.lower() not in _FORCED_COLOURS:
        raise UnreadablePositionError(
            f"the forced colour is one of {' '.join(_FORCED_LETTERS)}, not {excerpt(forced)}"
        )
    pusher_square = _read_push(extra[0]) if extra else None
    return Fields(_read_board(board), int(seat), _FORCED_COLOURS[forced.lower()], pusher_square)


def _read_push(word: str) -> int:
    name = word.lower().removeprefix(PUSH_FIELD)
    if name == word.lower() or name not in SQUARE_NUMBERS:
        raise UnreadablePositionError(f"unexpected {excerpt(word)} after the forced colour")
    return SQUARE_NUMBERS[name]


def _read_board(board: str) -> Towers:
    rows = board.split("/")
    if len(rows) != 8:
        raise UnreadablePositionError(f"it has {len(rows)} ranks, not 8")
    squares, ranks = [-1] * 16, [0] * 16
    repeated = None
    for number, row in zip(range(8, 0, -1), rows, strict=True):
        square = first = 8 * (number - 1)
        for token in _TOKEN.findall(row) if "+" in row else row:
            if token in _GAPS:
                square += _GAPS[token]
                continue
            if token not in _TOWER_TOKENS:
                raise UnreadablePositionError(
                    f"{excerpt(token)} on rank {number} is neither a count of empty squares nor a "
                    f"tower (one of {COLOUR_LETTERS} in either case, with up to three +)"
                )
            tower, rank = _TOWER_TOKENS[token]
            if squares[tower] >= 0:
                repeated = tower
            squares[tower], ranks[tower] = square, rank
            square += 1
        if square - first != 8:
            raise UnreadablePositionError(f"rank {number} has {square - first} squares, not 8")
    if repeated is not None or -1 in squares:
        tower = squares.index(-1) if repeated is None else repeated
        count = "no" if repeated is None else "more than one"
        raise ImpossiblePositionError(
            f"impossible position {excerpt(board)}: seat {tower // 8 + 1} has {count} "
            f"{COLOUR_NAMES[tower % 8]} tower ({_TOWER_LETTERS[tower]}); each seat has one of "
            "each colour"
        )
    return Towers(tuple(squares), tuple(ranks))
