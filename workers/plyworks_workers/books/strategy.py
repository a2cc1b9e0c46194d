"""Works out a winning strategy: of all that win as fast as possible, the smallest it can find."""

from __future__ import annotations

from array import array
from typing import TYPE_CHECKING, NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.errors import PlyworksError
from plyworks_engine.values.findings import Finding, Limits, Mode
from plyworks_engine.values.scores import PROVED, WIN
from plyworks_workers.books import values
from plyworks_workers.books.entry import GAME_OVER, Budget, Entry, key_of

if TYPE_CHECKING:
    from plyworks_workers.teams.escalation import EscalatingEngine

# Comparing the sizes of strategies may visit this many positions for one choice of move.
_COMPARED_POSITIONS = 60_000
_COMPARED_MOVES = 12
_UNLIMITED = 1 << 60


class OutOfReachError(PlyworksError):
    """A position inside a proved win could not be proved again within the budget."""


class _TooLarge(Exception):
    """The comparison has used up its positions or its nodes."""


class _Options(NamedTuple):
    value: int  # For the winner.
    moves: list[str]  # Those that win as fast as possible.
    nodes: int


class Strategist:
    """It takes canonical positions, and remembers what it has worked out about them."""

    def __init__(self, engine: EscalatingEngine, proof_nodes: int) -> None:
        self.nodes = 0
        self._engine = engine
        self._budget = Budget(None, None, proof_nodes)
        self._limits = Limits(nodes=proof_nodes)
        self._options: dict[str, _Options] = {}
        self._smallest: dict[str, tuple[int, str]] = {}
        self._at_least: dict[str, int] = {}
        self._visits_left = 0
        self._last_node = 0

    def decide(self, position: Position) -> list[int]:
        """The position's values, as far as proofs within the budget can tell."""
        seats = values.viewing_seats(position)
        found = dict.fromkeys(seats, values.EVEN)
        for seat in sorted(seats, key=lambda seat: seat != position.seat):
            proof = self._search(position, "prove", seat)
            if proof.proved is not None:
                found[seat] = values.from_finding(proof)
            if (winner := values.winner(list(found.values()))) is not None:
                solution = self._search(position, "solve", winner)
                value = PROVED if solution.plies is None else values.from_finding(solution)
                return _for_every_seat(position, winner, value)
        return list(found.values())

    def entry(self, position: Position, winner: int) -> tuple[Entry, list[Position]]:
        """The position's entry, and the unfinished positions that it leads to."""
        seats = values.viewing_seats(position)
        own: list[int | None] = [None] * len(seats)
        known, moves, nodes = _for_every_seat(position, winner, PROVED), position.legal_moves(), 0
        if position.seat == winner:
            options = self._winning_moves(position, winner)
            known, nodes = _for_every_seat(position, winner, options.value), options.nodes
            own, moves = list(known), [self._choose(position, winner, options.moves)]
        children = [position.after(move).canonical().position for move in moves]
        searched = [
            array("h", [values.by_the_rules(child, seat) or value for child in children])
            for seat, value in zip(seats, known, strict=True)
        ]
        entry = Entry(
            position.text,
            position.seat,
            " ".join(moves),
            array("q", [GAME_OVER if it.outcome else key_of(it.text) for it in children]),
            searched,
            values=[row[:] for row in searched],
            links=[],
            own=[-WIN if position.is_out(seat) else own[seat - 1] for seat in seats],
            depth=0,
            horizon=0,
            partial=position.seat == winner,
            budget=self._budget,
            nodes=nodes,
        )
        return entry, [child for child in children if child.outcome is None]

    def _choose(self, position: Position, winner: int, moves: list[str]) -> str:
        if len(moves) == 1:
            return moves[0]
        self._visits_left = _COMPARED_POSITIONS
        self._last_node = self.nodes + (self._limits.nodes or 0)
        try:
            self._size(position, winner, _UNLIMITED)
        except (_TooLarge, OutOfReachError, RecursionError):
            return min(moves, key=lambda move: self._known_size(position.after(move)))
        return self._smallest[position.text][1]

    def _known_size(self, position: Position) -> int:
        return self._smallest.get(position.canonical().position.text, (_UNLIMITED, ""))[0]

    def _size(self, position: Position, winner: int, limit: int) -> int:
        """The positions in the smallest strategy from here, or else some number from `limit` up."""
        if position.outcome is not None:
            return 0
        text = position.text
        if text in self._smallest:
            return self._smallest[text][0]
        if self._at_least.get(text, 1) >= limit:
            return limit
        self._visits_left -= 1
        if self._visits_left < 0 or self.nodes > self._last_node:
            raise _TooLarge

        chosen = ""
        if position.seat == winner:
            size = limit
            for move in self._winning_moves(position, winner).moves:
                child = position.after(move).canonical().position
                if (through := 1 + self._size(child, winner, size - 1)) < size:
                    size, chosen = through, move
        else:
            size = 1
            children = (position.after(it).canonical().position for it in position.legal_moves())
            for child in {child.text: child for child in children}.values():
                size += self._size(child, winner, limit - size)
                if size >= limit:
                    break
        if size < limit:
            self._smallest[text] = size, chosen
        else:
            self._at_least[text] = limit
        return size

    def _winning_moves(self, position: Position, winner: int) -> _Options:
        text = position.text
        if text not in self._options:
            before = self.nodes
            finding = self._search(position, "solve", winner)
            if finding.plies is None:
                if position.game.repeats:  # Only exact distances keep a strategy from circling.
                    raise OutOfReachError(text)
                finding = self._search(position, "prove", winner)
            if finding.proved != "win":
                raise OutOfReachError(text)
            moves = [finding.pv[0]]
            if finding.plies is not None and finding.plies > 1:
                moves += self._as_fast(position, finding)
            self._options[text] = _Options(values.from_finding(finding), moves, self.nodes - before)
        return self._options[text]

    def _as_fast(self, position: Position, best: Finding) -> list[str]:
        untried = [move for move in position.legal_moves() if move != best.pv[0]]
        found: list[str] = []
        while untried and len(found) + 1 < _COMPARED_MOVES:
            tried = self._engine.first_to_reach(position, untried, best.score, self._limits)
            self.nodes += tried.nodes
            if not tried.pv:
                break
            found.append(tried.pv[0])
            untried = untried[untried.index(tried.pv[0]) + 1 :]
        return found

    def _search(self, position: Position, mode: Mode, seat: int) -> Finding:
        finding = self._engine.analyse(position, mode, self._limits, seat=seat)
        self.nodes += finding.nodes
        return finding


def _for_every_seat(position: Position, winner: int, value: int) -> list[int]:
    """One of two losers may go out sooner than the winner wins, so its distance is unknown."""
    loss = -value if position.seats == 2 else -PROVED
    return [value if seat == winner else loss for seat in values.viewing_seats(position)]
