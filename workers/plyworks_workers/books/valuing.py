"""Makes a position's entry, by searching each of its moves."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Finding, Limits, Mode
from plyworks_engine.values.scores import PROVED, WIN, one_ply_earlier
from plyworks_workers.books import values
from plyworks_workers.books.entry import GAME_OVER, Budget, Entry, key_of
from plyworks_workers.protocol.mate_claims import one_ply_longer

if TYPE_CHECKING:
    from plyworks_workers.teams.escalation import EscalatingEngine


class Valued(NamedTuple):
    """A move, or all the moves that lead to one position or its mirror images."""

    key: int
    values: list[int]  # For each viewing seat.
    depths: list[int]
    nodes: int


class Valuer(ABC):
    """Every search starts with cleared tables, so an entry is the same on any worker."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._limits = Limits(None if budget.depth is None else budget.depth - 1, budget.nodes)
        self._nodes = 0
        self._depths: list[int] = []

    def value_part(self, position: Position, part: int, parts: int) -> list[Valued]:
        """One of so many shares of the work on a position's moves."""
        children = (position.after(move).canonical().position for move in position.legal_moves())
        distinct = list({child.text: child for child in children}.values())
        return [self._valued(child) for child in distinct[part::parts]]

    def entry(self, position: Position, effort: Mode, valued: Sequence[Valued] = ()) -> Entry:
        """The entry of a canonical position whose game is not over.

        `effort` is what to try on the whole position, if the searches of its moves leave that open.
        """
        seats, moves = values.viewing_seats(position), position.legal_moves()
        children = array("q")
        searched = [array("h") for _ in seats]
        known = {it.key: it for it in valued}
        for move in moves:
            child = position.after(move).canonical().position
            key = key_of(child.text)
            if key not in known:
                known[key] = self._valued(child)
            children.append(key if child.outcome is None else GAME_OVER)
            for row, value in zip(searched, known[key].values, strict=True):
                row.append(value)

        self._nodes = sum(it.nodes for it in known.values())
        depth = min((depth for it in known.values() for depth in it.depths), default=0) + 1
        entry = Entry(
            position.text,
            position.seat,
            " ".join(moves),
            children,
            searched,
            values=searched,
            links=[],
            own=[-WIN if position.is_out(seat) else None for seat in seats],
            depth=depth,
            horizon=0,
            partial=False,
            budget=self._budget,
            nodes=0,
        )
        self._complete(entry, position, effort)
        entry.unlink()
        entry.nodes = self._nodes
        return entry

    def _valued(self, child: Position) -> Valued:
        self._nodes, self._depths = 0, []
        found = [self._value_of_move(child, seat) for seat in values.viewing_seats(child)]
        return Valued(key_of(child.text), found, self._depths, self._nodes)

    def _value_of_move(self, child: Position, seat: int) -> int:
        if (final := values.by_the_rules(child, seat)) is not None:
            return final
        return self._searched_value(child, seat)

    @abstractmethod
    def _searched_value(self, child: Position, seat: int) -> int:
        """The value of the move that led to the child. It counts its nodes and its depth."""

    def _complete(self, entry: Entry, position: Position, effort: Mode) -> None:  # noqa: B027
        """Adds what can be proved of the position as a whole."""


class OutsideValuer(Valuer):
    """An outside engine gives only estimates, so its book proves only what the rules show."""

    def __init__(self, search: Callable[[Position, int, Limits], Finding], budget: Budget) -> None:
        super().__init__(budget)
        self._search = search

    def _searched_value(self, child: Position, seat: int) -> int:
        finding = self._search(child, seat, self._limits)
        self._nodes += finding.nodes
        self._depths.append(finding.depth)
        estimate = finding._replace(score=one_ply_longer(finding.score), proved=None)
        return values.from_finding(estimate)


class OwnValuer(Valuer):
    """A proof that calls for help has the same result, but may name another of its best moves."""

    def __init__(self, engine: EscalatingEngine, budget: Budget, mode: Mode) -> None:
        super().__init__(budget)
        self._engine = engine
        self._mode = mode
        self._proof_limits = Limits(nodes=budget.proof_nodes)

    def _complete(self, entry: Entry, position: Position, effort: Mode) -> None:
        entry.horizon = entry.depth if position.game.full_width else 0
        if effort != "score":
            for seat, value in zip(values.viewing_seats(position), entry.value(), strict=True):
                if values.certainty(value) < (2 if effort == "solve" else 1):
                    self._settle(entry, position, seat, with_distance=effort == "solve")

    def _searched_value(self, child: Position, seat: int) -> int:
        finding = self._search(child, "score", self._limits, seat)
        if finding.plies is None:
            self._depths.append(finding.depth)
        if finding.proved is None and self._limits.depth is not None:
            finding = finding._replace(score=self._mean_over_turns(child, seat, finding))
        value = values.from_finding(finding)
        with_distance = self._mode == "solve"
        if self._mode != "score" and values.certainty(value) < 1 + with_distance:
            proof = self._prove(child, seat, with_distance)
            value = value if proof.proved is None else values.from_finding(proof)
        return one_ply_earlier(value)

    def _mean_over_turns(self, child: Position, seat: int, deepest: Finding) -> int:
        """The mean score over one round of turns.

        A fixed depth flatters whoever moves last. Each expansion would then seem to refute its
        move, or to confirm it, and the book's shape would follow the parity of its depth.
        """
        scores = [deepest.score]
        for depth in range(max(deepest.depth + 1 - child.seats, 0), deepest.depth):
            finding = self._search(child, "score", Limits(depth), seat)
            scores += [finding.score] if finding.proved is None else []
        return round(sum(scores) / len(scores))

    def _settle(self, entry: Entry, position: Position, seat: int, with_distance: bool) -> None:
        proof = self._prove(position, seat, with_distance)
        if proof.proved is None:
            return
        value = entry.own[seat - 1] = values.from_finding(proof)
        row = entry.searched[seat - 1]
        sign = 1 if position.seat == seat else -1
        if sign * value <= -PROVED:
            for index, old in enumerate(row):
                row[index] = values.firmer(old, -sign * PROVED)
        if proof.pv:
            best = entry.moves.index(proof.pv[0])
            row[best] = values.firmer(row[best], value)

    def _prove(self, position: Position, seat: int, with_distance: bool) -> Finding:
        proof = self._search(position, "prove", self._proof_limits, seat)
        if with_distance and proof.proved in ("win", "loss"):
            solution = self._search(position, "solve", self._proof_limits, seat)
            return proof if solution.plies is None else solution
        return proof

    def _search(self, position: Position, mode: Mode, limits: Limits, seat: int) -> Finding:
        finding = self._engine.analyse(position, mode, limits, seat=seat, keep_tables=False)
        self._nodes += finding.nodes
        return finding
