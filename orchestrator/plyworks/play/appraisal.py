"""The value of every legal move of a position, improved a short search at a time."""

import time
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Finding, Limits, Mode
from plyworks_engine.values.move_values import MoveValue, move_value, position_value, value_document

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

LONGEST_SEARCH = 1.6  # Seconds. A move that needs more is left to a job on the cluster.

_FIRST_TRY = LONGEST_SEARCH / 16
_GLANCE = Limits(depth=4, seconds=_FIRST_TRY)
_DEEPEST = 16


class Appraisal:
    def __init__(self, engine: "Engine", position: Position) -> None:
        self._engine = engine
        self._seat = position.seat
        self._after = {move: position.after(move) for move in position.legal_moves()}
        self._found: dict[str, MoveValue] = {}
        self._full_width = position.game.full_width
        self._steps = self._solve() if self._full_width else self._deepen()
        self._is_settled = False

    @staticmethod
    def blank(position: Position) -> dict[str, Any]:
        legal = len(position.legal_moves())
        return {"moves": [], "value": None, "legal": legal, "depth": None, "settled": False}

    def work(self, seconds: float) -> None:
        """Starts searches for this long, so it can take `LONGEST_SEARCH` more."""
        deadline = time.monotonic() + seconds
        for _ in self._steps:
            if time.monotonic() >= deadline:
                return
        self._is_settled = True

    def document(self) -> dict[str, Any]:
        """Best first, from the side of the seat to move, with the move itself counted."""
        ranked = self._ranked()
        estimates = [it.depth for it in ranked if not it.proved]
        is_complete = len(self._found) == len(self._after)
        best = position_value(list(self._found.values())) if is_complete else None
        return {
            "moves": [{"move": it.pv[0], **value_document(it)} for it in ranked],
            "value": {"move": best.pv[0], **value_document(best)} if best else None,
            "legal": len(self._after),
            "depth": min(estimates, default=None),
            "settled": self._is_settled,
        }

    def _solve(self) -> Iterator[None]:
        """A glance at every move, then who wins after each, then in how many plies."""
        for move in self._after:
            self._found[move] = self._search(move, "score", _GLANCE)
            yield
        yield from self._settle("prove", [it.pv[0] for it in self._ranked() if not it.proved])
        inexact = [it.pv[0] for it in self._ranked() if it.proved and it.plies is None]
        yield from self._settle("solve", inexact)

    def _ranked(self) -> list[Finding]:
        return sorted((it.finding for it in self._found.values()), key=lambda it: -it.score)

    def _settle(self, mode: Mode, moves: list[str]) -> Iterator[None]:
        tries = deque((move, _FIRST_TRY) for move in moves)
        while tries:
            move, seconds = tries.popleft()
            found = self._search(move, mode, Limits(seconds=seconds))
            if found.finding.finished:
                # What the glance ruled out still holds.
                horizon = max(found.horizon, self._found[move].horizon)
                self._found[move] = found._replace(horizon=horizon)
            elif seconds < LONGEST_SEARCH:
                tries.append((move, 4 * seconds))
            yield

    def _deepen(self) -> Iterator[None]:
        """Estimates are shown a whole depth at a time, since two depths' do not compare."""
        open_moves = list(self._after)
        for depth in range(_DEEPEST):
            layer = {}
            for move in open_moves:
                found = self._search(move, "score", Limits(depth, seconds=LONGEST_SEARCH))
                if not found.finding.finished:
                    return
                layer[move] = found
                yield
            self._found |= layer
            open_moves = [move for move in open_moves if not layer[move].finding.proved]

    def _search(self, move: str, mode: Mode, limits: Limits) -> MoveValue:
        after = self._engine.analyse(self._after[move], mode, limits, seat=self._seat)
        return move_value(move, after, mode, self._full_width)
