"""Makes a position's entry, by searching each of its moves or by a survey."""

from __future__ import annotations

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Finding, Limits, Mode
from plyworks_engine.values.scores import PROVED, WIN, one_ply_earlier
from plyworks_workers.books import values
from plyworks_workers.books.entry import GAME_OVER, Budget, Entry, Survey, key_of
from plyworks_workers.books.surveying import can_survey, survey
from plyworks_workers.protocol.mate_claims import one_ply_longer

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine
    from plyworks_workers.teams.escalation import EscalatingEngine

# What has been proved of each position before, for its seat to move.
Recall = Callable[[Sequence[Position]], Sequence[Finding | None]]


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
        children = {
            move: position.after(move).canonical().position for move in position.legal_moves()
        }
        entry = self._searched(position, children, valued)
        self._nodes = entry.nodes
        self._complete(entry, position, list(children.values()), effort)
        entry.unlink()
        entry.nodes = self._nodes
        return entry

    def _searched(
        self, position: Position, children: dict[str, Position], valued: Sequence[Valued]
    ) -> Entry:
        known = {it.key: it for it in valued}
        found = []
        for child in children.values():
            if (key := key_of(child.text)) not in known:
                known[key] = self._valued(child)
            found.append(known[key].values)
        depth = min((depth for it in known.values() for depth in it.depths), default=0) + 1
        nodes = sum(it.nodes for it in known.values())
        return _entry(position, children, zip(*found, strict=True), depth, self._budget, nodes)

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

    def _complete(  # noqa: B027
        self, entry: Entry, position: Position, children: list[Position], effort: Mode
    ) -> None:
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

    def __init__(
        self, engine: EscalatingEngine, budget: Budget, mode: Mode, recall: Recall
    ) -> None:
        super().__init__(budget)
        self._engine = engine
        self._recall = recall
        self._mode = mode
        self._proof_limits = Limits(nodes=budget.proof_nodes)

    def _complete(
        self, entry: Entry, position: Position, children: list[Position], effort: Mode
    ) -> None:
        entry.horizon = entry.depth if position.game.full_width else 0
        self._take_up_proofs(entry, position, children)
        if effort != "score":
            for seat, value in zip(values.viewing_seats(position), entry.value(), strict=True):
                if values.certainty(value) < (2 if effort == "solve" else 1):
                    self._settle(entry, position, seat, with_distance=effort == "solve")

    def _take_up_proofs(self, entry: Entry, position: Position, children: list[Position]) -> None:
        """Takes what the cluster has proved before, of the position and of those after it."""
        own, *later = self._recall([position, *children])
        for index, (child, proved) in enumerate(zip(children, later, strict=True)):
            if proved and child.outcome is None:
                view, value = values.as_viewed(proved, child.seat, len(entry.own))
                row = entry.searched[view]
                row[index] = values.firmer(row[index], one_ply_earlier(value))
        if own:
            entry.take_finding(own)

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
        entry.take_proof(seat - 1, values.from_finding(proof), proof.pv[0] if proof.pv else None)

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


class SurveyingValuer(OwnValuer):
    """Searches a position once, and each of its moves only where it cannot be surveyed."""

    def __init__(
        self, engine: EscalatingEngine, budget: Budget, recall: Recall, alone: Engine, nodes: int
    ) -> None:
        super().__init__(engine, budget, "score", recall)
        self._alone = alone
        self._position_nodes = nodes

    def value_part(self, position: Position, part: int, parts: int) -> list[Valued]:
        return [] if can_survey(position) else super().value_part(position, part, parts)

    def _searched(
        self, position: Position, children: dict[str, Position], valued: Sequence[Valued]
    ) -> Entry:
        if not can_survey(position):
            return super()._searched(position, children, valued)
        first_to: dict[str, str] = {}  # The move that stands for all those to one position.
        stand_ins = [first_to.setdefault(child.text, move) for move, child in children.items()]
        found = survey(self._alone, position, list(first_to.values()), self._position_nodes)
        row = []
        for move, child in zip(stand_ins, children.values(), strict=True):
            final = values.by_the_rules(child, 1)
            row.append(
                values.for_first_seat(found.values[move], position.seat) if final is None else final
            )
        budget = Budget(self._position_nodes, None, self._budget.proof_nodes)
        entry = _entry(position, children, [row], found.depth, budget, found.nodes)
        entry.survey = Survey(
            [index for best in found.valued for index, it in enumerate(stand_ins) if it == best],
            bytes(found.drops[move] for move in stand_ins),
        )
        # The bounded moves lose no later than the best, though they do not say when.
        best = row[entry.survey.valued[0]]
        if found.values[found.valued[0]] < -PROVED and entry.value() != [best]:
            entry.own[0] = best
        return entry


def _entry(
    position: Position,
    children: dict[str, Position],
    rows: Iterable[Sequence[int]],
    depth: int,
    budget: Budget,
    nodes: int,
) -> Entry:
    searched = [array("h", row) for row in rows]
    return Entry(
        position.text,
        position.seat,
        " ".join(children),
        array("q", [GAME_OVER if it.outcome else key_of(it.text) for it in children.values()]),
        searched,
        values=searched,
        links=[],
        own=[-WIN if position.is_out(seat) else None for seat in values.viewing_seats(position)],
        depth=depth,
        horizon=0,
        partial=False,
        budget=budget,
        nodes=nodes,
    )
