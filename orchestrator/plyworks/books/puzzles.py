"""Makes puzzles from a book's won lines, and writes them as text or as a page.

Most book positions are far from the end, so the engine follows each line until the win is short. It
also finds the other winning moves, which a proof does not list. Its searches have node limits, so
the same book always gives the same puzzles, unless a time limit cuts them short.
"""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from plyworks.books.summary import fingerprint_line
from plyworks.present.boards import board_html
from plyworks.present.terminal import board
from plyworks.records.notation import Notation, along, numbered, separator, spell
from plyworks_engine.api.game import Game, Position
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Finding, Limits
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import Book
from plyworks_workers.books.lookup import RootedLookup, name_variant
from plyworks_workers.books.values import winner

DEFAULT_COUNT = 12

_MOST = 200
_SHORTEST, _USUAL_LONGEST = 3, 9  # Plies.
_NODES_A_POSITION = 1_000_000
_NODES_A_PUZZLE = 2_000_000  # The search budget for each puzzle that is wanted.
_LEAST_COST = 2_000  # Of any search, in nodes.
_DEFENCES_TRIED, _DEFENCES_SHOWN = 24, 6
_SHARE_FOR_DEFENCES = 0.2  # Of a time limit.


class Puzzle(NamedTuple):
    position: str
    seat: int
    plies: int
    winning_moves: list[str]  # The fastest first.
    is_complete: bool  # Whether every other move is proved not to win.
    lines: list[list[str]]  # The solution against the longest defences, to the end.


def choose_puzzles(book: Book, count: int, plies: int | None = None) -> list[Puzzle]:
    return puzzles_among(book, book.entries(), count, plies)


def puzzles_among(
    book: RootedLookup,
    entries: Iterable[Entry],
    count: int,
    plies: int | None,
    seconds: float = math.inf,
) -> list[Puzzle]:
    """Picks puzzles of each length up to `plies`, the shortest first.

    Puzzles with a single solution are preferred. After `seconds`, it gives those that it has.
    """
    longest = _USUAL_LONGEST if plies is None else plies
    if not 1 <= count <= _MOST:
        raise InputError(f"the number of puzzles must be from 1 to {_MOST}, not {count}")
    if longest < _SHORTEST:
        raise InputError(f"a puzzle has at least {_SHORTEST} plies, not {plies}").at("plies")
    maker, lengths = _PuzzleMaker(seconds), range(_SHORTEST, longest + 1, 2)
    unique: list[Puzzle] = []
    others: list[Puzzle] = []
    is_late = False
    for entry in entries:
        is_late = maker.seconds_left() < seconds * _SHARE_FOR_DEFENCES
        if is_late or len(unique) == count or maker.nodes > (count + 2) * _NODES_A_PUZZLE:
            break
        if seat := winner(entry.value()):
            position = book.game.parse_position(entry.position)
            wanted = lengths[len(unique) % len(lengths)]
            if puzzle := maker.puzzle_after(position, seat, wanted, longest):
                (unique if _doubt(puzzle) == (1, False) else others).append(puzzle)
    chosen = [*unique, *sorted(others, key=_doubt)][:count]
    if not chosen and is_late:
        raise InputError(
            f"no puzzle was found in {book.name} within {seconds:g} s: fetch the book, since "
            "`plyworks book export BOOK --puzzles N` has no time limit"
        )
    if not chosen:
        raise InputError(
            f"{book.name} has no proved win of {_SHORTEST} to {longest} plies that a move could "
            "miss: build it larger, or with --prove",
            code="no_puzzles",
            shortest=_SHORTEST,
            longest=longest,
        )
    chosen.sort(key=lambda it: it.plies)
    return [maker.with_defences(book.game.parse_position(it.position), it) for it in chosen]


def _doubt(puzzle: Puzzle) -> tuple[int, bool]:
    return len(puzzle.winning_moves), not puzzle.is_complete


class _PuzzleMaker:
    def __init__(self, seconds: float) -> None:
        from plyworks_engine.engine import Engine

        self._engine = Engine(32)
        self._shown: set[str] = set()  # Positions that earlier solutions have revealed.
        self.nodes = 0
        self._deadline = time.monotonic() + seconds

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def puzzle_after(self, start: Position, seat: int, wanted: int, longest: int) -> Puzzle | None:
        """The best puzzle along the winning line from `start`, a position that the seat wins."""
        found = self._solve(start, seat)
        line = found.pv if found.proved == "win" and found.plies else ()
        steps = [position for position, _ in along(start, line)]
        keys = [it.canonical().position.text for it in steps]
        plies = [n for n, it in enumerate(steps) if it.seat == seat]
        plies = [n for n in plies if _SHORTEST <= len(line) - n <= longest]
        best: tuple[int, Puzzle] | None = None
        for ply in sorted(plies, key=lambda n: abs(len(line) - n - wanted))[:2]:
            is_new = self._shown.isdisjoint(keys[ply:])
            puzzle = self._puzzle(steps[ply], list(line[ply:])) if is_new else None
            if puzzle and (best is None or _doubt(puzzle) < _doubt(best[1])):
                best = ply, puzzle
        if best:
            self._shown.update(keys[best[0] :])
        return best and best[1]

    def with_defences(self, position: Position, puzzle: Puzzle) -> Puzzle:
        [main] = puzzle.lines
        after = position.after(main[0])
        replies = after.legal_moves() if after.seat != puzzle.seat else []
        lines = [main]
        for reply in replies if len(replies) <= _DEFENCES_TRIED else ():
            found = self._solve(after.after(reply), puzzle.seat, len(replies))
            if reply != main[1] and found.plies is not None:
                lines.append([main[0], reply, *found.pv])
        return puzzle._replace(lines=sorted(lines, key=len, reverse=True)[:_DEFENCES_SHOWN])

    def _puzzle(self, position: Position, line: list[str]) -> Puzzle | None:
        others = [move for move in position.legal_moves() if move != line[0]]
        values = {it: self._solve(position.after(it), position.seat, len(others)) for it in others}
        wins = sorted(
            (it for it in others if values[it].proved == "win"), key=lambda it: -values[it].score
        )
        if len(wins) == len(others):
            return None
        is_complete = all(it.proved for it in values.values())
        return Puzzle(
            position.text, position.seat, len(line), [line[0], *wins], is_complete, [line]
        )

    def _solve(self, position: Position, seat: int, shares: int = 1) -> Finding:
        limits = Limits(nodes=_NODES_A_POSITION).divided(shares)
        if math.isfinite(left := self.seconds_left()):
            if left <= 0:
                return Finding(0, (), 0, None, None, 0, finished=False)
            limits = limits._replace(seconds=left)
        found = self._engine.analyse(position, "solve", limits, seat=seat)
        self.nodes += max(found.nodes, _LEAST_COST)
        return found


def as_text(book: RootedLookup, puzzles: Sequence[Puzzle], notation: Notation) -> Iterator[str]:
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


def as_html(book: RootedLookup, puzzles: Sequence[Puzzle], notation: Notation) -> Iterator[str]:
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
        yield separator(notation, game).join(
            numbered(*step, notation, number) for number, step in steps
        )
