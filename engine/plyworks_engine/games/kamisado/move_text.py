"""Reading and writing a move: `a1a5`, `pass`, or the players' `Purple Left 5 Yellow`."""

from __future__ import annotations

import re

from plyworks_engine.games.kamisado.base import TowerPosition
from plyworks_engine.games.kamisado.board import (
    ANY_COLOUR,
    COLOUR_NAMES,
    DIRECTION_NAMES,
    LINES,
    LONGEST_MOVE,
    RANK_NAMES,
    SQUARE_COLOURS,
)
from plyworks_engine.referee import (
    SQUARE_NAMES,
    SQUARE_NUMBERS,
    SQUARE_PAIR,
    IllegalMoveError,
    MoveSplitter,
    UnreadableMoveError,
    excerpt,
    mirror_square,
)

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
