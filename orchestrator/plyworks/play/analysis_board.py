"""The engine behind the analysis board, which values a position's moves and reviews a game."""

import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from plyworks.inputs.where import Line
from plyworks.play.boards import history_of
from plyworks.play.engines import EngineLoader, new_engine
from plyworks.play.session import BusyError
from plyworks_engine.api.game import Position
from plyworks_engine.api.repetition import played_on
from plyworks_engine.values.findings import Finding, Limits, Mode
from plyworks_engine.values.move_values import (
    MoveValue,
    move_value,
    one_move_earlier,
    position_value,
    threw_win,
    value_document,
)

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine


LONGEST_SEARCH = 1.6  # Seconds. A move that needs more is left to a job on the cluster.

_FIRST_TRY = LONGEST_SEARCH / 16
_SHALLOW = Limits(depth=4, seconds=_FIRST_TRY)
_DEEPEST = 16

_PROOF = Limits(seconds=0.6)
_DISTANCE = Limits(seconds=0.2)
_ESTIMATE = Limits(nodes=200_000, seconds=0.3)
_SLIP = 300  # In score: about the worth of a small piece.

MOST_WAITING = 4  # Requests, with the one that is being worked on.

_SLICE_SECONDS = 0.3


class MoveValuation:
    def __init__(
        self, engine: "Engine", position: Position, history: Sequence[Position] = ()
    ) -> None:
        self._engine = engine
        self._history = (*history, position)  # Of the positions after its moves.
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
        """Starts searches for this long. The last one may run for `LONGEST_SEARCH` more."""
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
        """Searches every move shallowly, then proves who wins, and then finds the distance."""
        for move in self._after:
            self._found[move] = self._search(move, "score", _SHALLOW)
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
                # The shallow search's bounds still hold.
                horizon = max(found.horizon, self._found[move].horizon)
                self._found[move] = found._replace(horizon=horizon)
            elif seconds < LONGEST_SEARCH:
                tries.append((move, 4 * seconds))
            yield

    def _deepen(self) -> Iterator[None]:
        """Estimates are shown a whole depth at a time, since depths do not compare."""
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
        after = self._engine.analyse(
            self._after[move], mode, limits, seat=self._seat, history=self._history
        )
        return move_value(move, after, mode, self._full_width)


def review_moves(engine: "Engine", line: Line, skip: int = 0) -> Iterator[dict[str, Any]]:
    """An entry for each move after the first `skip`, with values from its mover's side."""
    for ply in range(skip, len(line.moves)):
        before, move = line.positions[ply], line.moves[ply]
        entry: dict[str, Any] = {"number": ply + 1, "seat": before.seat, "move": move}
        if before.outcome is not None:  # A refill between two rounds.
            yield entry | {"played": None, "best": None, "fault": None, "undecided": False}
            continue
        history = played_on(before, history_of(line, ply))
        best = _judge(engine, before, before.seat, history)
        played = _judge(engine, before.after(move), before.seat, [*history, before])
        is_forced = len(before.legal_moves()) == 1
        yield entry | {
            "played": value_document(one_move_earlier(move, played)),
            "best": value_document(best),
            "fault": None if best.pv[:1] == (move,) else _fault(best, played),
            "undecided": not is_forced and threw_win(move, best, played) is None,
        }


def _judge(engine: "Engine", position: Position, seat: int, history: Sequence[Position]) -> Finding:
    if position.game.full_width:
        proof = engine.analyse(position, "prove", _PROOF, seat=seat, history=history)
        if proof.proved:
            solution = engine.analyse(position, "solve", _DISTANCE, seat=seat, history=history)
            return solution if solution.finished else proof
    return engine.analyse(position, "score", _ESTIMATE, seat=seat, history=history)


def _fault(best: Finding, played: Finding) -> str | None:
    """Only "threw_win" rests on two proofs. The other faults rest on estimates."""
    if best.proved == "win" and played.proved != "win":
        return "threw_win" if played.proved else "missed_win"
    if played.proved == "loss":
        return None if best.proved == "loss" else "allowed_loss"
    is_estimate = not (best.proved or played.proved)
    return "lost_ground" if is_estimate and best.score - played.score >= _SLIP else None


class BoardAnalyst:
    def __init__(self, loader: EngineLoader) -> None:
        self._loader = loader
        self._places = threading.Semaphore(MOST_WAITING)
        self._turn = threading.Lock()
        self._engine: Engine | None = None
        self._appraisal = lru_cache(maxsize=128)(MoveValuation)

    def values(self, line: Line) -> dict[str, Any]:
        """Of the line's last position. Asking again goes on from where the last answer stopped."""
        position = line.positions[-1]
        if note := self._loader.obstacle(position.game.name):
            return MoveValuation.blank(position) | {"note": note}
        with self._using_engine() as engine:
            appraisal = self._appraisal(engine, position, tuple(history_of(line)))
            appraisal.work(_SLICE_SECONDS)
            return appraisal.document() | {"note": None}

    def review(self, line: Line, skip: int) -> dict[str, Any]:
        """As many moves after the first `skip` as a slice of time allows."""
        entries: list[dict[str, Any]] = []
        note = self._loader.obstacle(line.positions[0].game.name)
        if note is None:
            with self._using_engine() as engine:
                deadline = time.monotonic() + _SLICE_SECONDS
                for entry in review_moves(engine, line, skip):
                    entries.append(entry)
                    if time.monotonic() >= deadline:
                        break
        return {"moves": entries, "finished": skip + len(entries) >= len(line.moves), "note": note}

    def stop(self) -> None:
        if self._engine:
            self._engine.stop()

    @contextmanager
    def _using_engine(self) -> Iterator["Engine"]:
        if not self._places.acquire(blocking=False):
            raise BusyError(f"the server's engine takes {MOST_WAITING} requests at a time")
        try:
            with self._turn:
                self._engine = self._engine or new_engine()
                yield self._engine
        finally:
            self._places.release()
