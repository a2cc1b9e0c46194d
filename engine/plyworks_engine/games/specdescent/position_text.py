"""A whole position on one line: `R2@b4+R+N1/M3@c5+N+S3 b12/- 1 4`.

The fields are the pieces, the trails, the seat to move, the plies since the last capture and,
with three seats, the Supers left. Within a field, `/` separates the seats.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from plyworks_engine.games.specdescent.armies import ARMY_SIZE, Piece, check_pieces, in_order
from plyworks_engine.games.specdescent.roster import Roster
from plyworks_engine.games.specdescent.state import (
    MOVES_BETWEEN_SUPERS,
    QUIET_MOVE_LIMIT,
    SUPERS_PER_SEAT,
    ArmyPosition,
    Side,
)
from plyworks_engine.referee import (
    SQUARE_NAMES,
    SQUARE_NUMBERS,
    ImpossiblePositionError,
    UnreadablePositionError,
    excerpt,
)

MAX_LENGTH = 1_000  # Characters. The longest position has fewer than 300.
FIELDS = {2: 4, 3: 5}  # By the number of seats.

_EXAMPLES = {2: "R2@b4+R+N1/M3@c5+N+S3 b12/- 1 4", 3: "R@a1+N/M1@c5+S/Q+S -/-/- 3 2 2/2/2"}
_OUT = "out"
_PIECE = re.compile(r"([a-z])([0-9]?)(?:@([a-h][1-8]))?")
_TRAIL_FILE = re.compile(r"([a-h])([1-8]+)")
_SUPERS = re.compile(r"([0-9])(?:w([0-9]))?")


class Fields(NamedTuple):
    sides: tuple[Side, ...]
    seat: int
    quiet_plies: int


def write(position: ArmyPosition) -> str:
    pieces, trails = zip(*map(_write_side, position.sides), strict=True)
    fields = ["/".join(pieces), "/".join(trails), str(position.seat), str(position.quiet_plies)]
    if position.seats == 3:
        fields.append("/".join(map(_write_supers, position.sides)))
    return " ".join(fields)


@lru_cache(maxsize=4_096)
def _write_side(side: Side) -> tuple[str, str]:
    return "+".join(map(_write_piece, side.pieces)) or _OUT, _write_trail(side)


def _write_piece(piece: Piece) -> str:
    return piece.label if piece.square is None else f"{piece.label}@{SQUARE_NAMES[piece.square]}"


def _write_trail(side: Side) -> str:
    names = sorted(SQUARE_NAMES[square] for square in side.trail.difference(side.placed))
    files = groupby(names, key=lambda name: name[0])
    return "".join(file + "".join(name[1] for name in group) for file, group in files) or "-"


def _write_supers(side: Side) -> str:
    return f"{side.supers_left}w{side.wait}" if side.wait else str(side.supers_left)


def split_fields(text: str) -> list[str]:
    """The text's fields, without the stray spaces round the signs that join a field's parts."""
    return re.sub(r" ?([/+@]) ?", r"\1", " ".join(text.split())).split()


def read(text: str, roster: Roster) -> Fields:
    try:
        if len(text) > MAX_LENGTH:
            raise UnreadablePositionError(f"it is longer than {MAX_LENGTH:,} characters")
        fields = _read_fields(split_fields(text.lower()), roster)
        _check_possible(fields)
    except UnreadablePositionError as error:
        example = _EXAMPLES[3 if text.count("/") > 3 else 2]
        raise UnreadablePositionError(
            f"cannot read the position {excerpt(text)}: {error}. An example is {example!r}"
        ) from None
    except ImpossiblePositionError as error:
        raise ImpossiblePositionError(f"impossible position {excerpt(text)}: {error}") from None
    return fields


def _read_fields(words: list[str], roster: Roster) -> Fields:
    seats = words[0].count("/") + 1 if words else 0
    if seats not in FIELDS:
        raise UnreadablePositionError("it must open with the pieces of two or three seats")
    if len(words) != FIELDS[seats]:
        names = "pieces, trails, seat to move, plies since a capture"
        raise UnreadablePositionError(
            f"with {seats} seats it needs {FIELDS[seats]} fields "
            f"({names}{', Supers left' * (seats == 3)}), and it has {len(words)}"
        )
    armies, trails = words[0].split("/"), words[1].split("/")
    supers = words[4].split("/") if seats == 3 else ["0", "0"]
    for name, parts in (("trails", trails), ("Supers left", supers)):
        if len(parts) != seats:
            raise UnreadablePositionError(f"the {name} need one part for each of {seats} seats")

    sides = []
    for seat, (army, trail, ration) in enumerate(zip(armies, trails, supers, strict=True), 1):
        try:
            pieces = [] if army == _OUT else [_read_piece(piece) for piece in army.split("+")]
            check_pieces(pieces, seats, roster)
            squares = _read_trail(trail) | {p.square for p in pieces if p.square is not None}
            side = Side(in_order(pieces, roster), frozenset(squares), *_read_supers(ration))
            _check_side(side, seats)
        except (UnreadablePositionError, ImpossiblePositionError) as error:
            raise type(error)(f"seat {seat}: {error}") from None
        sides.append(side)
    return Fields(
        tuple(sides),
        _read_number(words[2], "the seat to move"),
        _read_number(words[3], "the count of plies since a capture"),
    )


def _read_piece(text: str) -> Piece:
    match = _PIECE.fullmatch(text)
    if match is None:
        raise UnreadablePositionError(
            f"{text!r} is not a piece. Write R2@b4 on the board or R2 in hand, joined by '+', "
            f"or {_OUT!r} for a seat with none"
        )
    letter, level, square = match.groups()
    return Piece(letter.upper(), int(level or 0), SQUARE_NUMBERS[square] if square else None)


def _read_trail(text: str) -> set[int]:
    if text != "-" and (not text or _TRAIL_FILE.sub("", text)):
        raise UnreadablePositionError(
            f"{text!r} is not a trail. Write each file with its ranks, as in a125c3, or '-'"
        )
    files = _TRAIL_FILE.findall(text)
    return {SQUARE_NUMBERS[file + rank] for file, ranks in files for rank in ranks}


def _read_supers(text: str) -> tuple[int, int]:
    match = _SUPERS.fullmatch(text)
    if match is None:
        raise UnreadablePositionError(
            f"{text!r} is not a count of Supers. Write 2, 1 or 0, or 1w2 for one after two moves"
        )
    return int(match[1]), int(match[2] or 0)


def _read_number(text: str, name: str) -> int:
    if not re.fullmatch("[0-9]+", text):
        raise UnreadablePositionError(f"{name} is {text!r}, which is not a whole number")
    return int(text)


def _check_side(side: Side, seats: int) -> None:
    if not side.pieces and side != Side():
        raise ImpossiblePositionError("it is out, so write '-' for its trail and 0 for any Supers")
    if len(side.hand) == ARMY_SIZE[seats] and side.trail:
        raise ImpossiblePositionError("it has a trail, but its whole army is still in hand")
    if side.supers_left > SUPERS_PER_SEAT:
        raise ImpossiblePositionError(f"a seat has at most {SUPERS_PER_SEAT} Supers in a game")
    if side.wait > MOVES_BETWEEN_SUPERS or (side.wait and side.supers_left != 1):
        raise ImpossiblePositionError(
            f"a seat waits only between its two Supers, for at most {MOVES_BETWEEN_SUPERS} moves"
        )


def _check_possible(fields: Fields) -> None:
    sides, seat, quiet_plies = fields
    squares = Counter(piece.square for side in sides for piece in side.pieces)
    for square, count in squares.items():
        if square is not None and count > 1:
            raise ImpossiblePositionError(f"{count} pieces stand on {SQUARE_NAMES[square]}")

    seats_left = sum(1 for side in sides if side.pieces)
    if not seats_left:
        raise ImpossiblePositionError("every seat is out, but the last one left wins")
    if not 1 <= seat <= len(sides):
        raise ImpossiblePositionError(f"seat {seat} is to move, but there are {len(sides)} seats")
    if seats_left > 1 and not sides[seat - 1].pieces:
        raise ImpossiblePositionError(f"seat {seat} is to move, but it is out")
    if quiet_plies > QUIET_MOVE_LIMIT * seats_left:
        raise ImpossiblePositionError(
            f"{quiet_plies} plies have passed without a capture, "
            f"but the game is drawn after {QUIET_MOVE_LIMIT * seats_left}"
        )
