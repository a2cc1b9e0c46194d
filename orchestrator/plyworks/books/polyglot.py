"""Exports a chess book in the Polyglot format, which engines and chess programs read."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from plyworks.books.scratch import DiskMap
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.file import Book
from plyworks_workers.books.lookup import describe_moves
from plyworks_workers.protocol.mate_claims import LARGEST_ESTIMATE

_ROW = struct.Struct(">QHHI")  # The key, the move, its weight, and a field that nobody uses.
_BEST_WEIGHT = 100
_MARGIN = 30  # Centipawns. A move's weight falls to nothing so far behind the best.


class Polyglot(NamedTuple):
    positions: int
    pieces: Iterator[bytes]


def require_chess(game: Game) -> None:
    if not ChessFiles.of(game).has_chess_files():
        raise InputError(
            f"Polyglot books hold only chess positions, and this book is for {game.title}: "
            "export it as JSON Lines instead"
        )


def polyglot(book: Book) -> Polyglot:
    """Positions that differ only in their move counters have one key.

    The one that the book has studied most speaks for them all, since it may have refuted a move
    that the others still like.
    """
    require_chess(book.game)
    files = ChessFiles.of(book.game)
    chosen: DiskMap[tuple[list[int], bytes]] = DiskMap()
    for entry in book.entries():
        position = book.game.parse_position(entry.position)
        key, study = files.polyglot_key(position), [len(entry.links), entry.depth, entry.nodes]
        place = key - 2**63  # Signed, and in the same order.
        if place not in chosen or study > chosen[place][0]:
            rows = (
                _ROW.pack(key, files.polyglot_move(position, move), weight, 0)
                for move, weight in _weights(entry)
            )
            chosen[place] = study, b"".join(rows)
    return Polyglot(len(chosen), (rows for _, rows in chosen.values()))


def _weights(entry: Entry) -> Iterator[tuple[str, int]]:
    """The book's own move is the heaviest. Where the game is decided, it is the only one."""
    best, *others = describe_moves(entry)
    yield best["move"], _BEST_WEIGHT
    for other in others if abs(best["score"]) <= LARGEST_ESTIMATE else ():
        if "bound" in other:
            continue
        if (behind := max(best["score"] - other["score"], 0)) < _MARGIN:
            yield other["move"], (_BEST_WEIGHT - 1) * (_MARGIN - behind) // _MARGIN
