"""`plyworks book export`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from plyworks.cli.books import options as book_options
from plyworks.inputs.where import Where
from plyworks.records.endings import JSON_LINES, ending_of, require_ending
from plyworks.records.notation import Notation, read_notation
from plyworks.terminal import options
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded

if TYPE_CHECKING:
    from plyworks_workers.books.file import Book

_ENDINGS = {
    "positions": JSON_LINES,
    "openings": ("txt", "epd", "fen", "csv", "openings"),
    "variations": ("txt",),
    "puzzles": ("txt", "html", "htm"),
}
_TAKEN_BY = {
    "plies": ("openings", "variations", "puzzles"),
    "choice": ("openings",),
    "notation": ("variations", "puzzles"),
    "position": ("variations",),
    "moves": ("variations",),
}
_FLAGS = {"openings": "--openings N", "variations": "--tree", "puzzles": "--puzzles N"}


class _Export(NamedTuple):
    count: int  # type: ignore[assignment]
    pieces: Iterable[bytes]
    documents: Callable[[], list[Any]]  # The same for --json.


def _number(text: str) -> Any:
    return typer.Option(metavar="N", help=text)


def export(
    book: book_options.BookPath,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FILE", help="Write here, and not to standard output."),
    ] = None,
    overwrite: options.Overwrite = False,
    openings: Annotated[int | None, _number("Write up to N distinct openings.")] = None,
    tree: Annotated[bool, typer.Option("--tree", help="Write a tree of variations.")] = False,
    puzzles: Annotated[int | None, _number("Write up to N puzzles, as text or .html.")] = None,
    plies: Annotated[
        int | None, _number("The openings' length, the tree's depth or the longest puzzle.")
    ] = None,
    choice: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="balanced, hardest (to win), or auto for one then the other."
        ),
    ] = "auto",
    notation: options.Notation = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
) -> None:
    """Write every position as JSON Lines, or openings, a tree of variations or puzzles."""
    from plyworks.records import saving
    from plyworks_workers.books.file import Book

    out = None if out == "-" else out
    forms = {"openings": openings, "variations": tree or None, "puzzles": puzzles}
    unit, *others = [name for name, it in forms.items() if it is not None] or ["positions"]
    if others:
        raise InputError(f"{_FLAGS[unit]} and {_FLAGS[others[0]]} cannot go together: choose one")
    require_ending(out, unit, _ENDINGS[unit])
    given = {"plies": plies, "choice": None if choice == "auto" else choice, "notation": notation}
    for name, value in (given | {"position": position, "moves": moves}).items():
        if value is not None and unit not in _TAKEN_BY[name]:
            flags = " or ".join(_FLAGS[it] for it in _TAKEN_BY[name])
            raise InputError(f"--{name} is for another kind of export: add {flags}")
    written = read_notation(notation)

    with Book.open(book) as opened:
        if out is not None and saving.check_target(out, overwrite) == expanded(book).resolve():
            raise InputError(f"{out} is the book itself: choose another name")
        if openings is not None:
            made = _openings(opened, openings, plies, choice)
        elif puzzles is not None:
            made = _puzzles(opened, puzzles, plies, written, ending_of(out) in ("html", "htm"))
        elif tree:
            made = _tree(opened, position, moves, plies, written)
        else:
            made = _positions(opened)
        if made.count < (openings or puzzles or 0):
            say(f"the book has only {made.count:,} such {unit}")
        if out is not None:
            saving.save(made.pieces, out, overwrite)
            if options.invocation.json:
                print_json({"out": out, unit: made.count})
            else:
                show(f"Wrote {out}: {made.count:,} {unit}.")
        elif options.invocation.json:
            print_json({unit: made.documents(), "fingerprint": opened.fingerprint})
        else:
            sys.stdout.buffer.writelines(made.pieces)
            sys.stdout.flush()


def _positions(book: Book) -> _Export:
    from plyworks.books.exports import entry_documents, json_lines

    return _Export(book.about.positions, json_lines(book), lambda: list(entry_documents(book)))


def _openings(book: Book, count: int, plies: int | None, choice: str) -> _Export:
    from plyworks.books.exports import opening_lines, opening_suite

    suite = opening_suite(book, count, plies, choice)
    return _Export(len(suite), opening_lines(book, suite), lambda: [it._asdict() for it in suite])


def _puzzles(
    book: Book, count: int, plies: int | None, notation: Notation, is_page: bool
) -> _Export:
    from plyworks.books.exports import text_lines
    from plyworks.books.puzzles import as_html, as_text, choose_puzzles

    chosen = choose_puzzles(book, count, plies)
    lines = (as_html if is_page else as_text)(book, chosen, notation)
    return _Export(len(chosen), text_lines(lines), lambda: [it._asdict() for it in chosen])


def _tree(
    book: Book, position: str | None, moves: str | None, plies: int | None, notation: Notation
) -> _Export:
    from plyworks.books.exports import text_lines
    from plyworks.books.probing import place_in
    from plyworks.books.tree import tree_lines
    from plyworks_engine.api.match_position import round_of

    where = Where(book.game.name, position=position, moves=moves)
    start = round_of(place_in(book, where)) if position or moves else None
    lines = list(tree_lines(book, start, plies, notation))
    variations = [line for line in lines if line.lstrip().startswith("[")]
    return _Export(len(variations), text_lines(lines), lambda: variations)
