"""Reading and writing Kamisado's positions and moves."""

from __future__ import annotations

import re
from typing import NamedTuple

from plyworks_engine.games.kamisado.board import (
    ANY_COLOUR,
    COLOUR_LETTERS,
    COLOUR_NAMES,
    DIRECTION_NAMES,
    LINES,
    LONGEST_MOVE,
    RANK_NAMES,
    SQUARE_COLOURS,
    TowerPosition,
    Towers,
)
from plyworks_engine.referee import (
    SQUARE_NAMES,
    SQUARE_NUMBERS,
    SQUARE_PAIR,
    IllegalMoveError,
    ImpossiblePositionError,
    MoveSplitter,
    UnreadableMoveError,
    UnreadablePositionError,
    excerpt,
    mirror_square,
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

PASS = "pass"

_LONGEST_MOVE_TEXT = 200
_COLOUR = "|".join(COLOUR_NAMES)
_DIRECTION = "|".join(DIRECTION_NAMES)
# The landing colour may be left out, so a colour before a direction and a distance opens the next
# move. Without a distance, left or right is a refill.
_ONWARD = r"\s+(?:forward|(?:left|right)\s+[0-9](?![0-9.)]))"
_PLAYERS_MOVE = rf"({_COLOUR})\s+({_DIRECTION})\s+([0-9])(?:\s+({_COLOUR})(?!{_ONWARD}))?"
_SQUARES_PATTERN = re.compile(SQUARE_PAIR)
_PLAYERS_PATTERN = re.compile(_PLAYERS_MOVE)

SPLITTER = MoveSplitter(f"{SQUARE_PAIR}|{_PLAYERS_MOVE}")

# _SLIDES[side][move]: its origin, and the squares that must be empty.
_SLIDES = tuple(
    {
        SQUARE_NAMES[origin] + SQUARE_NAMES[target]: (origin, frozenset(line[:distance]))
        for origin in range(64)
        for line in LINES[side][origin]
        for distance, target in enumerate(line, start=1)
    }
    for side in range(2)
)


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


def move_squares(move: str) -> tuple[int, int]:
    return SQUARE_NUMBERS[move[:2]], SQUARE_NUMBERS[move[2:]]


def mirror_move(move: str) -> str:
    if move == PASS:
        return move
    return "".join(SQUARE_NAMES[mirror_square(square)] for square in move_squares(move))


def write_players_move(position: TowerPosition, move: str) -> str:
    """A legal move as tower, direction, distance and landing colour."""
    side, squares = position.seat - 1, position.towers.squares
    if move == PASS:
        origin = target = squares[8 * side + position.forced]
        direction = DIRECTION_NAMES.index("forward")
    else:
        origin, target = move_squares(move)
        direction = [target in line for line in LINES[side][origin]].index(True)
    tower = COLOUR_NAMES[squares.index(origin) % 8]
    distance = abs(target // 8 - origin // 8)
    landing = COLOUR_NAMES[SQUARE_COLOURS[target]]
    return f"{tower} {DIRECTION_NAMES[direction]} {distance} {landing}".title()


def read_move(position: TowerPosition, text: str) -> str:
    """The standard notation of a typed move, which must be legal."""
    if _is_legal_slide(position, text):
        return text
    typed = text.strip().lower() if len(text) <= _LONGEST_MOVE_TEXT else ""
    if typed == PASS:
        move, remark = PASS, ""
    elif found := _SQUARES_PATTERN.fullmatch(typed):
        move, remark = found[1] + found[2], ""
    elif found := _PLAYERS_PATTERN.fullmatch(typed):
        move, remark = _read_players_move(position, *found.groups())
    else:
        reason = "write it like a1a5, pass, or Purple Left 5 Yellow"
        message = f"cannot read move {excerpt(text)} in position {position.text!r}: {reason}"
        raise UnreadableMoveError(message, move=text[:60], position=position.text, reason=reason)
    if move in position.legal_moves():
        return move
    typed, reason = text.strip(), remark + _duty(position)
    message = f"illegal move {typed!r} in position {position.text!r}: {reason}"
    raise IllegalMoveError(message, move=typed, position=position.text, reason=reason)


def _is_legal_slide(position: TowerPosition, move: str) -> bool:
    """Nearly every move of a game is one, and to check its path is far quicker than to list all."""
    slide = _SLIDES[position.seat - 1].get(move)
    squares, ranks = position.towers
    if slide is None or slide[0] not in squares or position.winning_tower is not None:
        return False
    tower, path = squares.index(slide[0]), slide[1]
    is_due = tower // 8 + 1 == position.seat and position.forced in (tower % 8, ANY_COLOUR)
    return is_due and len(path) <= LONGEST_MOVE[ranks[tower]] and path.isdisjoint(squares)


def _read_players_move(
    position: TowerPosition, tower: str, direction: str, far: str, landing: str | None
) -> tuple[str, str]:
    """The move, or no move and what is wrong with the words."""
    side, colour, distance = position.seat - 1, COLOUR_NAMES.index(tower), int(far)
    origin = position.towers.squares[8 * side + colour]
    path = (origin, *LINES[side][origin][DIRECTION_NAMES.index(direction)])
    if position.forced not in (colour, ANY_COLOUR):
        return "", ""
    if distance >= len(path):
        return "", "that leaves the board; "
    target = path[distance]
    ground = COLOUR_NAMES[SQUARE_COLOURS[target]]
    if landing not in (None, ground):
        return "", f"it lands on {SQUARE_NAMES[target]}, which is {ground}, not {landing}; "
    return (SQUARE_NAMES[origin] + SQUARE_NAMES[target] if distance else PASS), ""


def _duty(position: TowerPosition) -> str:
    if position.outcome is not None:
        return f"the game is over, and seat {position.outcome.winner} has won"
    if position.forced == ANY_COLOUR:
        return (
            f"seat {position.seat} must move any one of its towers straight or diagonally "
            "forward, over empty squares and within its reach"
        )
    tower = 8 * (position.seat - 1) + position.forced
    rank = position.towers.ranks[tower]
    name = f"{COLOUR_NAMES[position.forced]} {RANK_NAMES[rank] if rank else 'tower'}"
    place = SQUARE_NAMES[position.towers.squares[tower]]
    legal = position.legal_moves()
    if legal == [PASS]:
        return f"seat {position.seat} must pass, because its {name} on {place} is blocked"
    return f"seat {position.seat} must move its {name} on {place} ({' '.join(legal)})"
