"""Alpha-beta to a fixed depth, for one seat against all the others.

The depth ends every line, and no value depends on the path, so repetitions need no care.
"""

from collections.abc import Sequence
from typing import NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.plain.budget import Budget
from plyworks_engine.scores import (
    INFINITY,
    PROVED,
    WIN,
    final_score,
    one_ply_earlier,
    one_ply_later,
)


class _Entry(NamedTuple):
    lower: int
    upper: int
    move: str


class AlphaBeta:
    def __init__(self, seat: int, budget: Budget, most_entries: int) -> None:
        self._seat = seat
        self._budget = budget
        self._most_entries = most_entries
        self._table: dict[str, _Entry] = {}  # The latest, whatever its depth.
        # A position that repeats comes at many depths, which must not push each other out.
        self._by_depth: dict[tuple[str, int], _Entry] = {}
        self._history: dict[tuple[int, str], int] = {}

    def best(
        self, position: Position, moves: Sequence[str], depth: int, alpha: int, beta: int
    ) -> tuple[int, str]:
        """The fail-soft value of these moves, tried in order, and the one that has it."""
        sign = 1 if position.seat == self._seat else -1
        best, chosen = -sign * INFINITY, moves[0]
        for move in moves:
            window = one_ply_later(alpha), one_ply_later(beta)
            value = one_ply_earlier(self._value(position.after(move), depth - 1, *window))
            if sign * value > sign * best:
                best, chosen = value, move
                alpha, beta = (max(alpha, best), beta) if sign > 0 else (alpha, min(beta, best))
            if alpha >= beta:
                key = position.seat, move
                self._history[key] = self._history.get(key, 0) + depth * depth
                break
        return best, chosen

    def estimate(self, position: Position) -> int:
        return max(1 - PROVED, min(round(position.estimate(self._seat)), PROVED - 1))

    def likely_line(self, position: Position, move: str, plies: int) -> list[str]:
        line = [move]
        while len(line) < plies:
            position = position.after(line[-1])
            if (entry := self._table.get(position.text)) is None:
                break
            line.append(entry.move)
        return line

    def exact_line(self, position: Position, move: str, score: int) -> list[str]:
        """The line of a win or loss whose distance is exact, and that `move` begins."""
        line = [move]
        for left in range(WIN - abs(score) - 1, 0, -1):
            position, score = position.after(line[-1]), one_ply_later(score)
            window = (score - 1, score) if position.seat == self._seat else (score, score + 1)
            line.append(self.best(position, self._ordered(position), left, *window)[1])
        return line

    def _value(self, position: Position, depth: int, alpha: int, beta: int) -> int:
        self._budget.count_node()
        if (final := final_score(position, self._seat)) is not None:
            return final
        if depth == 0:
            return self.estimate(position)
        text, lower, upper = position.text, 1 - WIN, WIN - 1
        if entry := self._by_depth.get((text, depth)):
            lower, upper = entry.lower, entry.upper
        elif entry := self._table.get(text):
            # A win or a loss holds at every depth that reaches it.
            lower = entry.lower if entry.lower >= WIN - depth else lower
            upper = entry.upper if entry.upper <= depth - WIN else upper
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper

        value, move = self.best(position, self._ordered(position), depth, alpha, beta)
        if len(self._by_depth) >= self._most_entries:
            self._table.clear()
            self._by_depth.clear()
        lower, upper = value if value > alpha else lower, value if value < beta else upper
        self._table[text] = self._by_depth[text, depth] = _Entry(lower, upper, move)
        return value

    def _ordered(self, position: Position) -> list[str]:
        entry, seat, history = self._table.get(position.text), position.seat, self._history
        hint = entry and entry.move
        return sorted(
            position.legal_moves(), key=lambda move: (move != hint, -history.get((seat, move), 0))
        )
