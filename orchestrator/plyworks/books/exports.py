"""Exports a book as JSON Lines, or as a suite of openings."""

import json
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple, get_args

from plyworks.books.contents import position_key
from plyworks.books.summary import fingerprint_line
from plyworks.records.streams import in_pieces
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_workers.books.entry import GAME_OVER, Entry
from plyworks_workers.books.file import Book, name_variant
from plyworks_workers.books.lookup import describe_moves
from plyworks_workers.books.values import describe, winner
from plyworks_workers.protocol.mate_claims import LARGEST_ESTIMATE

Choice = Literal["auto", "balanced", "hardest"]

DEFAULT_COUNT = 100
_DEEPEST = 24  # The most plies of an opening, unless the user chooses a length.

_LINE_FORMAT = 1


class Opening(NamedTuple):
    start: str
    moves: tuple[str, ...]
    position: str  # After the moves.
    seat: int  # To move there. The values are from its side.
    score: int
    proved: str | None
    plies: int | None

    @property
    def line(self) -> str:
        return " ".join((self.start, *self.moves))


class _Candidate(NamedTuple):
    start: str
    moves: tuple[str, ...]
    position: Position
    values: list[int]
    plies_in: int  # 1 if the values are those of the move that led here, and 0 if its own.
    least_plies: int  # How long a win of unknown length is known to take.
    entry: Entry | None

    def opening(self) -> Opening:
        seat = self.position.seat
        score, proved, plies = describe(self.values, seat).values()
        if plies is not None:
            score, plies = score + self.plies_in * (1 if score > 0 else -1), plies - self.plies_in
        return Opening(self.start, self.moves, self.position.text, seat, score, proved, plies)

    @property
    def is_decided(self) -> bool:
        seats = range(1, len(self.values) + 1)
        return any(describe(self.values, seat)["proved"] in ("win", "loss") for seat in seats)

    def rank(self) -> tuple[int, int, int]:
        """The sort key.

        Even positions come first, and then decided ones, with the longest and most costly wins
        first.
        """
        if not self.is_decided:
            seats = range(1, self.position.seats + 1)
            scores = [describe(self.values, seat)["score"] for seat in seats]
            return 0, max(scores) - min(scores), 0
        nodes = self.entry.nodes if self.entry else 0
        return 1, -(self.opening().plies or self.least_plies), -nodes


def opening_suite(
    book: Book, count: int = DEFAULT_COUNT, plies: int | None = None, choice: str = "auto"
) -> list[Opening]:
    """Picks up to `count` openings, the best first.

    With "auto", decided positions are used only if there are too few others.
    """
    if choice not in get_args(Choice):
        raise InputError(f"unknown choice {choice!r:.60}: choose {', '.join(get_args(Choice))}")
    if count < 1 or (plies is not None and not 0 <= plies <= 1_000):
        raise InputError("the count must be at least 1, and the plies from 0 to 1,000")
    first, last = (0, _DEEPEST) if plies is None else (plies, plies)
    chosen: list[_Candidate] = []
    best_merit = (0, 0)
    for level in islice(_levels(book), first, last + 1):
        if choice == "balanced":
            level = [it for it in level if not it.is_decided]
        elif choice == "hardest":  # Among three seats, one can be lost with no win proved.
            level = [it for it in level if winner(it.values)]
        # Twice as many open positions as are wanted leave some room to choose the even ones.
        open_ones = min(sum(not it.is_decided for it in level), 2 * count)
        merit = (min(len(level), count), open_ones)
        if merit > best_merit:
            chosen, best_merit = level, merit
        if open_ones == 2 * count or (len(level) >= count and not open_ones):
            break
    if not chosen:
        kind = {"auto": "", "balanced": "undecided ", "hardest": "won "}[choice]
        where = "" if plies is None else f" {plies} plies from a root"
        raise InputError(f"{book.name} has no {kind}position{where} to make an opening of")
    return [it.opening() for it in sorted(chosen, key=_Candidate.rank)[:count]]


def _levels(book: Book) -> Iterator[list[_Candidate]]:
    """Yields the book's unfinished positions, grouped by their distance from a root."""
    is_chess = ChessFiles.of(book.game).has_chess_files()  # Its keys also cover the FEN's counters.
    level = []
    for root in book.roots():
        if entry := book.entry(position_key(root)):
            level.append(_Candidate(root.text, (), root, entry.value(), 0, entry.horizon, entry))
    while level:
        yield level
        following: dict[Hashable, _Candidate] = {}
        for parent in level:
            for key, candidate in _children(book, parent):
                following.setdefault(
                    candidate.position.repetition_key if is_chess else key, candidate
                )
        level = list(following.values())


def _children(book: Book, parent: _Candidate) -> Iterator[tuple[int, _Candidate]]:
    entry = parent.entry
    if entry is None or book.best_move(parent.position) is None:
        return
    orient = parent.position.canonical().from_canonical
    for index, (move, key) in enumerate(zip(map(orient, entry.moves), entry.children, strict=True)):
        if key != GAME_OVER:
            line, after = (*parent.moves, move), parent.position.after(move)
            values, child = [row[index] for row in entry.values], book.entry(key)
            yield key, _Candidate(parent.start, line, after, values, 1, entry.horizon, child)


def json_lines(book: Book) -> Iterator[bytes]:
    return (json.dumps(document).encode() + b"\n" for document in entry_documents(book))


def entry_documents(book: Book) -> Iterator[dict[str, Any]]:
    about = {"format": _LINE_FORMAT, "game": book.game.name, **book.game.describe()}
    about["fingerprint"] = book.fingerprint
    for entry in book.entries():
        moves = describe_moves(entry)
        yield about | {
            "position": entry.position,
            "seat": entry.seat,
            "best_move": moves[0]["move"],
            **describe(entry.value(), entry.seat),
            "depth": entry.depth,
            "nodes": entry.nodes,
            "budget": entry.budget._asdict(),
            "moves": moves,
        }


def opening_lines(book: Book, suite: Iterable[Opening]) -> Iterator[bytes]:
    """Writes a suite that tournaments, `analyse --file` and `book build --file` can read."""
    yield f"# Openings for {name_variant(book.game)}. Values are for the seat to move.\n".encode()
    yield f"# {fingerprint_line(book.fingerprint)}\n".encode()
    for opening in suite:
        value = opening.proved or f"{opening.score:+}"
        distance = f" in {opening.plies}" if opening.plies else ""
        yield f"{opening.line}  # {value}{distance}\n".encode()


def epd_lines(suite: Iterable[Opening]) -> Iterator[bytes]:
    """A chess suite as other programs read it. `ce` is the score for the side to move."""
    for opening in suite:
        position, clock, number = opening.position.rsplit(" ", 2)
        score = "" if abs(opening.score) > LARGEST_ESTIMATE else f" ce {opening.score};"
        yield f"{position}{score} fmvn {number}; hmvc {clock};\n".encode()


def text_lines(lines: Iterable[str]) -> Iterator[bytes]:
    return in_pieces(f"{line}\n" for line in lines)
