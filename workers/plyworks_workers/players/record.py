"""What is kept of a game."""

from typing import Literal, NamedTuple, get_args

FaultReason = Literal["time", "crash", "flood", "illegal move", "unreadable move", "resignation"]
FORFEIT_REASONS: tuple[FaultReason, ...] = get_args(FaultReason)

MATCH_WON = "match"
# Draws by the cluster's own rules.
REPETITION = "repetition"
TOO_LONG = "move limit"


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
    moves: list[str]  # In a match, the choice between two rounds stands between their moves.
    winner: int | None
    reason: str
    drawn_seats: tuple[int, ...]
    forfeits: list[Fault]  # With three seats, the game goes on after the first.
    faults: list[Fault]  # Lives lost, other than a player's last.
    points: tuple[int, ...] | None  # Only for a match.
    values: list[Value | None] | None  # Only on request.
