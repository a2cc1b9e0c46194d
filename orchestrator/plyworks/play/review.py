"""A game's moves judged one by one, to find the one that threw the win away."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from plyworks.inputs.where import Line
from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.move_values import one_move_earlier, threw_win, value_document

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_PROOF = Limits(seconds=0.6)
_DISTANCE = Limits(seconds=0.2)
_ESTIMATE = Limits(nodes=200_000, seconds=0.3)
_SLIP = 300  # In score: about the worth of a small piece.


def review_moves(engine: "Engine", line: Line, skip: int = 0) -> Iterator[dict[str, Any]]:
    """An entry for each move after the first `skip`, with values from its mover's side."""
    for ply in range(skip, len(line.moves)):
        before, move = line.positions[ply], line.moves[ply]
        entry: dict[str, Any] = {"number": ply + 1, "seat": before.seat, "move": move}
        if before.outcome is not None:  # A refill between two rounds.
            yield entry | {"played": None, "best": None, "fault": None, "undecided": False}
            continue
        best = _judge(engine, before, before.seat)
        played = _judge(engine, before.after(move), before.seat)
        is_forced = len(before.legal_moves()) == 1
        yield entry | {
            "played": value_document(one_move_earlier(move, played)),
            "best": value_document(best),
            "fault": None if best.pv[:1] == (move,) else _fault(best, played),
            "undecided": not is_forced and threw_win(move, best, played) is None,
        }


def _judge(engine: "Engine", position: Position, seat: int) -> Finding:
    if position.game.full_width:
        proof = engine.analyse(position, "prove", _PROOF, seat=seat)
        if proof.proved:
            solution = engine.analyse(position, "solve", _DISTANCE, seat=seat)
            return solution if solution.finished else proof
    return engine.analyse(position, "score", _ESTIMATE, seat=seat)


def _fault(best: Finding, played: Finding) -> str | None:
    """Only "threw_win" is proved on both sides. The others rest on estimates."""
    if best.proved == "win" and played.proved != "win":
        return "threw_win" if played.proved else "missed_win"
    if played.proved == "loss":
        return None if best.proved == "loss" else "allowed_loss"
    is_estimate = not (best.proved or played.proved)
    return "lost_ground" if is_estimate and best.score - played.score >= _SLIP else None
