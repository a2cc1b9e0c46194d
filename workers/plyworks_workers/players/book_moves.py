"""When our engine plays a book's move: only if that rests on more than its own choice does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.repetition import drawn_after
from plyworks_engine.games.fingerprints import fingerprint_of
from plyworks_engine.search.monte_carlo import uses_playouts
from plyworks_engine.values.findings import Finding, Limits
from plyworks_workers.books.values import describe

if TYPE_CHECKING:
    from plyworks_engine.weights.tuning import Tuning
    from plyworks_workers.books.entry import Grounds
    from plyworks_workers.books.lookup import RootedLookup

Choice = tuple[str, Finding]


class BookMove(NamedTuple):
    position: Position
    finding: Finding
    grounds: Grounds | None  # None for a proof.

    @property
    def choice(self) -> Choice:
        return self.finding.pv[0], self.finding

    def spares(self, limits: Limits) -> bool:
        """Whether a search could see no more. It ends at its first limit, so one is enough."""
        if self.grounds is None:
            return True
        pairs = (limits.depth, self.grounds.depth), (limits.nodes, self.grounds.nodes)
        return any(limit and limit <= reached for limit, reached in pairs)

    def or_better(self, searched: Choice) -> Choice:
        """The better founded of this move and the player's own, which wins a tie."""
        own, (depth, nodes) = searched[1], self.grounds or (0, 0)
        sees_more = nodes > own.nodes if uses_playouts(self.position) else depth > own.depth
        if own.proved or not sees_more:
            return searched
        return self.finding.pv[0], self.finding._replace(nodes=own.nodes)


def book_move(
    book: RootedLookup, position: Position, history: Sequence[Position], tuning: Tuning
) -> BookMove | None:
    """None also once a repetition could draw the game, since a book's values know no history."""
    is_for_it = position.outcome is None and book.game.identity == position.game.identity
    found = book.find(position) if is_for_it and not drawn_after(position, history) else None
    if found is None:
        return None
    entry, grounds = found.entry, found.entry.grounds()
    if grounds and has_other_weights(book, position, tuning):
        return None
    if grounds and book.analyst:
        grounds = grounds._replace(nodes=0)  # Each engine counts nodes in its own way.
    score, proved, plies = describe(entry.value(), entry.seat).values()
    finding = Finding(score, (found.best_move,), entry.depth, proved, plies, 0, True)
    return BookMove(position, finding, grounds)


def has_other_weights(book: RootedLookup, position: Position, tuning: Tuning) -> bool:
    """If so, its deeper search need not be a better one, and only its proofs count."""
    weights = tuning.weights
    digest = weights.digest if weights and weights.about.seats == position.seats else None
    return not book.analyst and book.fingerprint != _fingerprint(position.game, digest)


@lru_cache(maxsize=16)
def _fingerprint(game: Game, weights: str | None) -> str:
    return str(fingerprint_of(game, weights))
