"""One position of a book, with the value of each of its moves."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, NamedTuple

from plyworks_engine.values.findings import Finding
from plyworks_engine.values.scores import PROVED, WIN, one_ply_earlier
from plyworks_workers.books.values import (
    DRAW,
    EVEN,
    as_viewed,
    backed_up,
    certainty,
    firmer,
    is_proved,
)

GAME_OVER = 0  # In place of a key, for a move that ends the game.
SURVEYED_LINES = 2  # The moves that a survey's search values.
# Estimates this close count as equal. Otherwise the book's move would change with the noise of
# every search below it, and each change would strand all that had been grown after the old move.
_TIE = 8
REFUTED = 30  # The book's move is in doubt once it lies so far below the bound on the others.


def key_of(canonical_text: str) -> int:
    digest = blake2b(canonical_text.encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True) or 1


class Budget(NamedTuple):
    nodes: int | None  # For the search of each move, or in a survey for that of the position.
    depth: int | None  # The same in plies, counting the move.
    proof_nodes: int | None  # For each attempt at a proof.


class Survey(NamedTuple):
    """One deep search valued the best few moves. Of the others it found only an upper bound."""

    valued: list[int]  # Their indices, the best first.
    drops: bytes  # For each move, how many points it lies behind the best in a shallow search.


class Grounds(NamedTuple):
    """A search for one best move sees no more than the book did, if it stays within either."""

    depth: int
    nodes: int


@dataclass(slots=True)
class Entry:
    """Moves are those of the canonical position. Values come in a row for each viewing seat.

    Arrays keep a position with 200 moves to a few kilobytes.
    """

    position: str
    seat: int
    move_text: str  # The moves, with spaces between them.
    children: array[int]  # The key of the position after each move.
    searched: list[array[int]]  # What each move's own search found.
    values: list[array[int]]  # The same, with what has been backed up through `links`.
    links: list[int]  # The indices of the moves that lead to another entry.
    own: list[int | None]  # What a proof of the whole position found.
    depth: int  # The least that a move was searched to, counting the move, or a survey's depth.
    horizon: int  # No move wins in fewer plies than this, unless its value says so.
    partial: bool  # Only a winning move is listed, as in a proof.
    budget: Budget
    nodes: int
    survey: Survey | None = None  # None if every move was searched alike.

    @property
    def key(self) -> int:
        return key_of(self.position)

    @property
    def moves(self) -> list[str]:
        return self.move_text.split()

    def value(self) -> list[int]:
        """The position's backed-up value, for each viewing seat."""
        return [
            # A seat that is out has lost already, and not after one more move.
            -WIN if own == -WIN else firmer(own, self.best_of_moves(view))
            for view, own in enumerate(self.own)
        ]

    def best_of_moves(self, view: int) -> int:
        """A seat takes its best move. Its rivals are held to play against it together."""
        values = self.values[view]
        sign = 1 if self.seat == view + 1 else -1
        if self.survey:
            best = values[self._best_surveyed(self.survey)]
        else:
            best = max(values) if sign > 0 else min(values)
        if best == DRAW and any(it != DRAW and sign * it > -PROVED for it in values):
            return EVEN
        plies = WIN - sign * best
        if sign * best > PROVED and plies > max(self.horizon, 1):
            could_be_faster = any(-PROVED < sign * it <= PROVED and it != DRAW for it in values)
            if could_be_faster or self.partial:
                return sign * PROVED
        return best

    @property
    def movers_view(self) -> int:
        return min(self.seat, len(self.values)) - 1

    def movers_values(self) -> Sequence[int]:
        """A number for each move that is larger when the move is better for the seat to move."""
        values = self.values[self.movers_view]
        return values if self.seat <= len(self.values) else [-value for value in values]

    def best_index(self) -> int:
        view = self.movers_view
        values, own = self.values[view], self.own[view]
        # An estimate or a loss of unknown length can look better than the move that is proved best.
        if own is not None and certainty(own) == 2 and own in values:
            return values.index(own)
        if self.survey:
            best = self._best_surveyed(self.survey)
            # Of losses whose lengths are not all known, the search's choice resists longest.
            return self.survey.valued[0] if self.movers_values()[best] == -PROVED else best
        return values.index(max(values) if self.seat == view + 1 else min(values))

    def grounds(self) -> Grounds | None:
        """What the book's move rests on, or None if that is a proof."""
        value = self.value()[self.movers_view]
        is_lost_sometime = value == (-PROVED if self.seat <= len(self.own) else PROVED)
        if is_proved(value) and not is_lost_sometime:
            return None
        if self.survey is None:
            # No search has chosen among moves that are only known to lose.
            return (
                Grounds(0, 0) if is_lost_sometime else Grounds(self.depth, self.budget.nodes or 0)
            )
        if self.is_in_doubt():
            return Grounds(0, 0)
        return Grounds(self.depth, (self.budget.nodes or 0) // SURVEYED_LINES)

    def is_in_doubt(self) -> bool:
        """Whether the valued moves have been refuted, so that a bounded one may be the best."""
        values, best = self.movers_values(), self.best_index()
        if self.survey is None or is_proved(values[best]):
            return False
        return self.is_bound(best) or max(values) - values[best] > REFUTED

    def is_bound(self, index: int) -> bool:
        """Whether the move's value is only the most that it is worth to the seat to move."""
        if self.survey is None or index in self.survey.valued:
            return False
        value = self.values[0][index]
        return value == self.searched[0][index] and not is_proved(value)

    def ranking(self) -> list[int]:
        """The book's move, then the other valued moves from the best, then the bounded ones."""
        values, best = self.movers_values(), self.best_index()
        if self.survey is None:
            others = sorted(range(len(values)), key=values.__getitem__, reverse=True)
            others.remove(best)
            return [best, *others]
        drops = self.survey.drops

        def rank(index: int) -> tuple[bool, bool, bool, int, int]:
            is_lost = values[index] <= -PROVED
            return index != best, is_lost, self.is_bound(index), -values[index], drops[index]

        return sorted(range(len(values)), key=rank)

    def _best_surveyed(self, survey: Survey) -> int:
        """A bounded move is the best only when all the others are lost."""
        values, searched = self.values[0], self.searched[0]
        sign = 1 if self.seat == 1 else -1
        others = [
            index
            for index, value in enumerate(values)
            if value != searched[index] or not -PROVED < value < PROVED or value == DRAW
        ]
        candidates = survey.valued + sorted(others, key=survey.drops.__getitem__)
        best = max(candidates, key=lambda index: sign * values[index])
        top = sign * values[best]
        if not is_proved(top):
            return next(
                it
                for it in candidates
                if top - sign * values[it] <= _TIE and not is_proved(values[it])
            )
        if top > -PROVED:
            return best
        return min(
            filter(self.is_bound, range(len(values))), key=survey.drops.__getitem__, default=best
        )

    def outweighs(self, child: Entry) -> bool:
        """Whether a move's own search here saw more than the entry that the move leads to did."""
        ours, theirs = self.budget, child.budget
        if ours.nodes and theirs.nodes:
            is_shallower = child.nodes < ours.nodes or child.depth + 1 < self.depth
            return theirs.nodes < ours.nodes and is_shallower
        if ours.depth and theirs.depth:
            return theirs.depth + 1 < ours.depth
        return ours[:2] != theirs[:2] and child.depth + 1 < self.depth

    def link(self, index: int, childs_value: list[int], child: Entry) -> bool:
        """Backs a child's value up into its move, and returns whether that changed anything."""
        if index not in self.links:
            self.links.append(index)
        changed, is_weaker = False, self.outweighs(child)
        for searched, values, value in zip(self.searched, self.values, childs_value, strict=True):
            value = backed_up(searched[index], one_ply_earlier(value), is_weaker)
            changed |= value != values[index]
            values[index] = value
        return changed

    def take_proof(self, view: int, value: int, move: str | None) -> None:
        """Records what was proved of the whole position, and the move that keeps that value."""
        self.own[view] = firmer(self.own[view], value)
        sign = 1 if self.seat == view + 1 else -1
        for row in (self.searched[view], self.values[view]):
            if sign * value <= -PROVED:
                for index, old in enumerate(row):
                    row[index] = firmer(old, -sign * PROVED)
            if move in self.moves:
                best = self.moves.index(move)
                row[best] = firmer(row[best], value)

    def take_finding(self, proved: Finding) -> None:
        """As `take_proof`, from a finding for the seat to move."""
        view, value = as_viewed(proved, self.seat, len(self.own))
        self.take_proof(view, value, proved.pv[0] if proved.pv else None)

    def unlink(self) -> None:
        self.values = [row[:] for row in self.searched]
        self.links = []

    def dump(self) -> list[Any]:
        return [
            self.position,
            self.seat,
            self.move_text,
            self.children.tobytes(),
            [row.tobytes() for row in self.searched],
            [row.tobytes() for row in self.values],
            self.links,
            self.own,
            self.depth,
            self.horizon,
            self.partial,
            self.budget,
            self.nodes,
            self.survey,
        ]

    @classmethod
    def load(cls, stored: Sequence[Any]) -> Entry:
        position, seat, moves, children, searched, values, links, own = stored[:8]
        depth, horizon, partial, budget, nodes = stored[8:13]
        survey = stored[13] if len(stored) > 13 else None  # Earlier releases stored none.
        return cls(
            position,
            seat,
            moves,
            array("q", children),
            [array("h", row) for row in searched],
            [array("h", row) for row in values],
            list(links),
            list(own),
            depth,
            horizon,
            partial,
            Budget(*budget),
            nodes,
            survey and Survey(list(survey[0]), survey[1]),
        )
