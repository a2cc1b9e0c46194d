"""The referee's check of a game that the compiled loop has played."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from plyworks_engine.api.game import Outcome, Position
from plyworks_engine.errors import IllegalMoveError, UnreadableMoveError
from plyworks_workers.players.record import Value
from plyworks_workers.players.referee import RepetitionCounter
from plyworks_workers.protocol.context import Context

if TYPE_CHECKING:
    from plyworks_engine.whole_games import Player

_FREE_NODES = 2_000
_SHARE_OF_NODES = 0.005


class Disagreement(Exception):
    """The kernel has played a game that the referee would not have."""


def refereed(
    position: Position, opening: Sequence[str], moves: Sequence[str]
) -> tuple[list[Position], Outcome]:
    """The position before each of the moves, and how the game ends. It must end with them."""
    for move in opening:
        position = _after(position, move)
    positions, visits = [], RepetitionCounter()
    for move in moves:
        if visits.outcome(position):
            raise Disagreement(f"the kernel plays on in {position.text!r}, where it has ended")
        positions.append(position)
        position = _after(position, move)
    if (outcome := visits.outcome(position)) is None:
        raise Disagreement(f"the kernel ends it in {position.text!r}, where it goes on")
    return positions, outcome


def _after(position: Position, move: str) -> Position:
    try:
        return position.after(position.parse_move(move))
    except (IllegalMoveError, UnreadableMoveError):
        raise Disagreement(f"the kernel plays the illegal {move} in {position.text!r}") from None


class SearchCheck:
    """Repeats searches as the referee's players run them, with a small share of a task's nodes."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._credit: float = _FREE_NODES

    def earn(self, nodes: int) -> None:
        self._credit += nodes * _SHARE_OF_NODES

    def repeat(self, position: Position, player: Player, move: str, value: Value) -> None:
        if value.nodes > self._credit:
            return
        self._credit -= value.nodes
        engine = self._context.engine()
        engine.tune(player.tuning)
        found = engine.analyse(position, "score", player.limits, keep_tables=False)
        self._context.raise_if_stopped()
        due = Value(found.score, found.depth, found.nodes)
        if (found.pv[0], due) != (move, value):
            raise Disagreement(
                f"in {position.text!r} the kernel plays {_describe(move, value)}, and a search "
                f"of that position alone finds {_describe(found.pv[0], due)}"
            )


def _describe(move: str, value: Value) -> str:
    return f"{move} (score {value.score}, depth {value.depth}, {value.nodes:,} nodes)"
