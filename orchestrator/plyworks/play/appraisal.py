"""The value of every legal move of a position, improved a short search at a time."""

import time
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from plyworks_engine.game import Position
from plyworks_engine.questions import Finding, Limits, Mode
from plyworks_engine.scores import one_ply_earlier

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
        self._found: dict[str, Finding] = {}
        self._steps = self._solve() if position.game.full_width else self._deepen()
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
        ranked = sorted(self._found.items(), key=lambda pair: -pair[1].score)
        estimates = [found.depth + 1 for _, found in ranked if not found.proved]
        moves = [{"move": move, **move_value(move, found)} for move, found in ranked]
        return {
            "moves": moves,
            "value": position_value(moves) if moves and len(moves) == len(self._after) else None,
            "legal": len(self._after),
            "depth": min(estimates, default=None),
            "settled": self._is_settled,
        }

    def _solve(self) -> Iterator[None]:
        """A glance at every move, then who wins after each, then in how many plies."""
        for move in self._after:
            self._found[move] = self._search(move, "score", _GLANCE)
            yield
        promising = sorted(self._found, key=lambda move: -self._found[move].score)
        yield from self._settle("prove", [it for it in promising if not self._found[it].proved])
        promising.sort(key=lambda move: -self._found[move].score)
        proved = [it for it in promising if self._found[it].proved]
        yield from self._settle("solve", [it for it in proved if self._found[it].plies is None])

    def _settle(self, mode: Mode, moves: list[str]) -> Iterator[None]:
        tries = deque((move, _FIRST_TRY) for move in moves)
        while tries:
            move, seconds = tries.popleft()
            found = self._search(move, mode, Limits(seconds=seconds))
            if found.finished:
                self._found[move] = found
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
                if not found.finished:
                    return
                layer[move] = found
                yield
            self._found |= layer
            open_moves = [move for move in open_moves if not layer[move].proved]

    def _search(self, move: str, mode: Mode, limits: Limits) -> Finding:
        return self._engine.analyse(self._after[move], mode, limits, seat=self._seat)


def position_value(moves: list[dict[str, Any]]) -> dict[str, Any]:
    """The best move's value, claiming no more than the other moves' values bear out."""
    best, *others = moves
    if best["proved"] == "win":
        may_be_faster = (it["proved"] in ("win", None) and not it["plies"] for it in others)
        return best | {"plies": None} if best["plies"] != 1 and any(may_be_faster) else best
    if all(it["proved"] for it in moves):
        return best
    return best | {"proved": None, "plies": None}


def move_value(move: str, after: Finding) -> dict[str, Any]:
    """A finding about the position after a move, as the value of that move."""
    return {
        "proved": after.proved,
        "plies": None if after.plies is None else after.plies + 1,
        "score": one_ply_earlier(after.score),
        "pv": [move, *after.pv],
    }
