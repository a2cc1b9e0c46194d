"""What is kept of a game, and how to go through it again."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, get_args

from plyworks_engine.game import Position
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.games.kamisado.towers import REFILLS
from plyworks_engine.games.specdescent.position import SpecDescentPosition

FaultReason = Literal["time", "crash", "flood", "illegal move", "unreadable move", "resignation"]
FORFEIT_REASONS: tuple[FaultReason, ...] = get_args(FaultReason)

MATCH_WON = "match"


class Value(NamedTuple):
    """What the mover thought of the position, from its own side."""

    score: int
    depth: int
    nodes: int


class Fault(NamedTuple):
    ply: int  # How many moves had been played.
    seat: int
    reason: FaultReason
    detail: str
    stderr: str  # The end of what the bot wrote there.


class GameRecord(NamedTuple):
    moves: list[str]  # In a match, each refill stands between its rounds as "left" or "right".
    winner: int | None
    reason: str
    drawn_seats: tuple[int, ...]
    forfeits: list[Fault]  # With three seats, the game goes on after the first.
    faults: list[Fault]  # Lives lost, other than a player's last.
    points: tuple[int, ...] | None  # Only for a match.
    values: list[Value | None] | None  # Only on request.


def replay(
    start: Position, moves: Sequence[str], forfeits: Sequence[Sequence[Any]] = ()
) -> Iterator[tuple[Position, str]]:
    """Each move of a record, with the position in which it was played."""
    return zip(_positions(start, moves, forfeits), moves, strict=False)


def final_position(
    start: Position, moves: Sequence[str], forfeits: Sequence[Sequence[Any]] = ()
) -> Position:
    *_, last = _positions(start, moves, forfeits)
    return last


def _positions(
    position: Position, moves: Sequence[str], forfeits: Sequence[Sequence[Any]]
) -> Iterator[Position]:
    for ply in range(len(moves) + 1):
        for when, seat, *_ in forfeits:
            if when == ply and can_go_on_without_a_seat(position):
                assert isinstance(position, SpecDescentPosition)
                position = position.after_forfeit(seat)
        yield position
        if ply < len(moves):
            position = _after(position, moves[ply])


def _after(position: Position, move: str) -> Position:
    if move in REFILLS and isinstance(position, KamisadoPosition):
        return position.next_round(move)
    return position.after(move)


def can_go_on_without_a_seat(position: Position) -> bool:
    return isinstance(position, SpecDescentPosition) and len(position.seats_left) > 2
