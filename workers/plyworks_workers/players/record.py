"""What is kept of a game."""

from typing import Literal, NamedTuple, get_args

from plyworks_workers.players.transcript import LogLine

FaultReason = Literal[
    "time", "crash", "flood", "illegal move", "unreadable move", "resignation", "over limit"
]
FORFEIT_REASONS: tuple[FaultReason, ...] = get_args(FaultReason)

MATCH_WON = "match"
# Draws by the cluster's own rules.
REPETITION = "repetition"
TOO_LONG = "move limit"
# By a job's own.
BY_SCORE, BY_LENGTH, BY_PROOF = ADJUDICATIONS = (
    "adjudicated by score",
    "adjudicated by length",
    "adjudicated by proof",
)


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
    times: list[float] | None = None  # Seconds for each move. Only on request.
    versions: list[str | None] | None = None  # By seat, if a bot has played.
    log: list[LogLine] | None = None  # Only on request.
    disputed_ply: int | None = None  # The first move whose claim contradicted another seat's.
