"""Makes a large Kamisado book without a cluster or a search.

Its moves and links are real, and so are the values that the rules give. Its estimates are random.
"""

from heapq import heappop, heappush
from itertools import count
from pathlib import Path
from random import Random

from plyworks.books.contents import Contents, position_key
from plyworks.kinds.book.fetching import save_merged
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.games import open_game
from plyworks_engine.games.fingerprints import fingerprint_of
from plyworks_workers.books.entry import GAME_OVER, Budget, Entry
from plyworks_workers.books.valuing import Valuer

_SETTINGS = {"width": 0.5, "nodes": None, "depth": 1, "proof_nodes": 1_000, "mode": "score"}
_POINTS_FOR_A_PLY = 25
_LARGEST_ESTIMATE = 100


class _Guesser(Valuer):
    def __init__(self) -> None:
        super().__init__(Budget(None, 1, 1_000))
        self._random = Random(1)

    def _searched_value(self, child: Position, seat: int) -> int:
        return 1 + int(self._random.random() * _LARGEST_ESTIMATE)


def large_book(size: int) -> Contents:
    """It follows the better moves further, as a real one does."""
    game, guesser, turns = open_game(Variant("kamisado")), _Guesser(), count()
    start, entries = game.start(), dict[int, Entry]()
    waiting = [(0, next(turns), position_key(start), start, "")]
    while len(entries) < size:
        cost, _, key, before, move = heappop(waiting)
        if key in entries:
            continue
        position = (before.after(move) if move else before).canonical().position
        entry = entries[key] = guesser.entry(position, "score")
        values = entry.movers_values()
        best = max(values)
        for move, child, value in zip(entry.moves, entry.children, values, strict=True):
            if child != GAME_OVER:
                price = _POINTS_FOR_A_PLY + min(best - value, 4 * _LARGEST_ESTIMATE)
                heappush(waiting, (cost + price, next(turns), child, position, move))
    roots, fingerprint = {position_key(start): start.text}, str(fingerprint_of(game, None))
    contents = Contents(game, "drop-out", _SETTINGS, roots, entries, fingerprint)
    contents.link()
    return contents


def write_large_book(path: Path, size: int) -> None:
    save_merged(large_book(size), path, None)
