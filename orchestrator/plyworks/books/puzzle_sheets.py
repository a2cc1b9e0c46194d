"""Puzzles as text or as a page, with diagrams and solutions."""

from collections.abc import Iterator, Sequence
from html import escape

from plyworks.books.puzzles import Puzzle
from plyworks.books.summary import fingerprint_line
from plyworks.records.drawing import board_html
from plyworks.records.notation import Notation, along, separator, spell
from plyworks.terminal.board import board
from plyworks_engine.api.game import Game
from plyworks_workers.books.file import Book, name_variant


def as_text(book: Book, puzzles: Sequence[Puzzle], notation: Notation) -> Iterator[str]:
    game = book.game
    yield from (_title(game), fingerprint_line(book.fingerprint))
    for number, puzzle in enumerate(puzzles, start=1):
        diagram = board(game.parse_position(puzzle.position).diagram()).plain
        yield from ("", f"Puzzle {number}. {_task(puzzle)}", "")
        yield from (line.rstrip() for line in diagram.split("\n"))
        yield puzzle.position
    yield from ("", "Solutions")
    for number, puzzle in enumerate(puzzles, start=1):
        answer, *lines = _solution(game, puzzle, notation)
        yield from ("", f"Puzzle {number}. {answer}", *(f"  {it}" for it in lines))


def as_html(book: Book, puzzles: Sequence[Puzzle], notation: Notation) -> Iterator[str]:
    """One page to print, with the solutions on a sheet of their own."""
    game = book.game
    title = escape(_title(game))
    yield f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
    yield (
        "<style>body{font-family:sans-serif;margin:2em}h2{font-size:1em}"
        "main{display:flex;flex-wrap:wrap;gap:0 2em}section{width:340px;break-inside:avoid}"
        "code{font-size:75%}aside{break-before:page}li{margin-bottom:.6em}</style>"
    )
    yield f"<h1>{title}</h1><main>"
    for number, puzzle in enumerate(puzzles, start=1):
        yield f"<section><h2>{number}. {_task(puzzle)}</h2>"
        yield board_html(game.parse_position(puzzle.position).diagram())
        yield f"<code>{escape(puzzle.position)}</code></section>"
    yield "</main><aside><h1>Solutions</h1><ol>"
    for puzzle in puzzles:
        answer, *lines = map(escape, _solution(game, puzzle, notation))
        yield f"<li><b>{answer}</b><br>{'<br>'.join(lines)}</li>"
    yield f"</ol><p>{escape(fingerprint_line(book.fingerprint))}</p></aside></html>"


def _title(game: Game) -> str:
    return f"Puzzles for {name_variant(game).replace(game.name, game.title, 1)}"


def _task(puzzle: Puzzle) -> str:
    return f"Seat {puzzle.seat} to move and win in {puzzle.plies} plies."


def _solution(game: Game, puzzle: Puzzle, notation: Notation) -> Iterator[str]:
    position, comma = game.parse_position(puzzle.position), separator(notation)
    key, *others = (spell(position, it, notation) for it in puzzle.winning_moves)
    if others:
        yield f"{key}. These win too: {comma.join(others)}."
    else:
        yield f"{key}. " + ("Nothing else wins." if puzzle.is_complete else "Others may win too.")
    for line in puzzle.lines:
        steps = enumerate(along(position, line), start=1)
        yield comma.join(f"{number}. {spell(*step, notation)}" for number, step in steps)
