"""An OpenSpiel position for a person to look at: a grid read from the library's text, or that."""

import re
from collections.abc import Collection
from dataclasses import replace
from string import ascii_lowercase
from typing import NamedTuple

from plyworks_engine.referee import Cell, Diagram, Position

_BLACK, _WHITE, _RED, _YELLOW = "#1a1a1a", "#ffffff", "#c2372f", "#f2c230"
_WOOD, _CHEQUERS = ("#dcb46a",), ("#f0d9b5", "#b58863")
_EMPTY = ".-+"


class _Grid(NamedTuple):
    pieces: tuple[str, str]  # Each seat's characters in the library's text.
    squares: tuple[str, ...] = _WOOD
    colours: tuple[str, str] = (_BLACK, _WHITE)
    counts_from_top: bool = False
    files: str = ascii_lowercase
    legend: str = ""


_XO = ("x", "o")
_GRIDS = {
    "amazons": _Grid(
        ("X", "O"),
        _CHEQUERS,
        counts_from_top=True,
        legend="A turn is three moves: an amazon, its new square, and its arrow's (#).",
    ),
    "breakthrough": _Grid(("b", "w"), _CHEQUERS),
    "checkers": _Grid(("o8", "+*"), _CHEQUERS, (_WHITE, _BLACK), legend="8 and * are kings."),
    "clobber": _Grid(("o", "x"), _CHEQUERS, (_WHITE, _BLACK)),
    "connect_four": _Grid(_XO, ("#2c62b0",), (_RED, _YELLOW)),
    "go": _Grid(("X", "O"), files=ascii_lowercase.replace("i", "")),
    "gomoku": _Grid(("b", "w"), counts_from_top=True),
    "hex": _Grid(_XO, counts_from_top=True, legend="x joins top and bottom, and o the two sides."),
    "lines_of_action": _Grid(_XO, _CHEQUERS),
    "mnk": _Grid(_XO, counts_from_top=True),
    "othello": _Grid(_XO, ("#2f7d4f",), counts_from_top=True),
    "tic_tac_toe": _Grid(_XO, counts_from_top=True),
    "xiangqi": _Grid(("RHEAGCS", "rheagcs"), colours=(_RED, _BLACK)),
}


def draw(position: Position, name: str, text: str) -> Diagram:
    """`name` and `text` are the library's, for the game and its state."""
    moves, grid = position.legal_moves(), _GRIDS.get(name)
    lines = _read_rows(text, grid) if grid else []
    if not grid or len(lines) < 2:  # Such as gomoku in three dimensions.
        plain = "\n".join(map(str.rstrip, text.splitlines())).strip("\n")
        return Diagram((), (_status(position, None),), text=plain, moves=tuple(moves))
    numbers = range(1, len(lines) + 1) if grid.counts_from_top else range(len(lines), 0, -1)
    rows = [
        [_cell(grid, it, above + file) for file, it in enumerate(line)]
        for above, line in enumerate(lines)
    ]
    files = tuple(grid.files[: len(lines[0])])
    if name == "connect_four":
        files = _offer_columns(rows, moves)
    notes = _status(position, grid), grid.legend, *(_aside(it, moves) for it in ("pass", "swap"))
    return Diagram(
        tuple(map(tuple, rows)),
        tuple(filter(None, notes)),
        files,
        tuple(map(str, numbers)),
        is_slanted=name == "hex",
    )


def _read_rows(text: str, grid: _Grid) -> list[str]:
    """Leaves out headings and labels. A label may look like a piece, so rows are cut alike."""
    symbols = re.escape("".join(grid.pieces) + _EMPTY + "#")
    row = re.compile(rf".{{0,2}}?([{symbols}]+)\d*")
    lines = [it for it in text.replace(" ", "").split() if not ascii_lowercase.startswith(it)]
    rows = [found[1] for found in map(row.fullmatch, lines) if found]
    return [it[-min(map(len, rows)) :] for it in rows]


def _cell(grid: _Grid, symbol: str, diagonal: int) -> Cell:
    background = grid.squares[diagonal % len(grid.squares)]
    for pieces, colour in zip(grid.pieces, grid.colours, strict=True):
        if symbol in pieces:
            ink = _BLACK if colour in (_WHITE, _YELLOW) else _WHITE
            return Cell(background, piece=symbol, piece_colour=ink, piece_background=colour)
    return Cell(background) if symbol in _EMPTY else Cell(background, piece=symbol)


def _offer_columns(rows: list[list[Cell]], moves: Collection[str]) -> tuple[str, ...]:
    """A move is a column's number, and a click on the square where the piece lands plays it."""
    files = tuple(map(str, range(len(rows[0]))))
    for file, move in enumerate(files):
        if move in moves:
            lowest = next(row for row in reversed(rows) if not row[file].piece)
            lowest[file] = replace(lowest[file], move=move)
    return files


def _aside(move: str, moves: Collection[str]) -> str:
    return f"The move {move} is legal." if move in moves else ""


def _status(position: Position, grid: _Grid | None) -> str:
    def named(seat: int) -> str:
        pieces = grid.pieces[seat - 1] if grid else ""
        return f"Seat {seat} ({pieces[0]})" if 0 < len(pieces) < 3 else f"Seat {seat}"

    if (outcome := position.outcome) is None:
        return f"{named(position.seat)} to move."
    if outcome.winner:
        return f"{named(outcome.winner)} has won."
    if len(outcome.drawn_seats) == position.seats:
        return "The game is drawn."
    return f"Seats {' and '.join(map(str, outcome.drawn_seats))} draw."
