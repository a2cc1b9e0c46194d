"""The record of a game: its moves, values and faults, and the transcript of its bots."""

import time
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

Stream = Literal["in", "out", "err", "note"]  # As the bot sees it. A note is the referee's.
Listener = Callable[[Stream, str], None]

MAX_CHARACTERS = 2**19

_LONGEST_LINE = 4_000
_LINE_OVERHEAD = 20


FaultReason = Literal[
    "time", "crash", "flood", "illegal move", "unreadable move", "resignation", "over limit"
]
FORFEIT_REASONS: tuple[FaultReason, ...] = get_args(FaultReason)

MATCH_WON = "match"
# Draws by the cluster's own rules.
REPETITION = "repetition"
TOO_LONG = "move limit"
# Adjudications, which a job may ask for.
BY_SCORE, BY_LENGTH, BY_PROOF = ADJUDICATIONS = (
    "adjudicated by score",
    "adjudicated by length",
    "adjudicated by proof",
)


class LogLine(NamedTuple):
    time: float  # Seconds into the game.
    seat: int | None
    stream: Stream
    text: str


class Transcript:
    """A game's log. If it grows too long, it keeps its start and end, where most causes show."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._head: list[LogLine] = []
        self._tail: deque[LogLine] = deque()
        self._head_size = self._tail_size = self._left_out = 0
        self._unfinished: dict[int | None, str] = {}  # Each seat's last line of standard error.

    def add(self, seat: int | None, stream: Stream, text: str) -> None:
        """Logs text. Standard error may arrive in any pieces, and other streams in whole lines."""
        if stream == "err":
            text, _, rest = (self._unfinished.get(seat, "") + text).rpartition("\n")
            self._unfinished[seat] = rest[:_LONGEST_LINE]
        self._add_lines(seat, stream, text)

    def _add_lines(self, seat: int | None, stream: Stream, text: str) -> None:
        seconds = round(time.monotonic() - self._started, 3)
        for part in text.encode(errors="replace").decode().splitlines():
            line = LogLine(seconds, seat, stream, part[:_LONGEST_LINE])
            if self._head_size < MAX_CHARACTERS // 2:
                self._head.append(line)
                self._head_size += _size(line)
                continue
            self._tail.append(line)
            self._tail_size += _size(line)
            while self._tail_size > MAX_CHARACTERS // 2:
                self._tail_size -= _size(self._tail.popleft())
                self._left_out += 1

    def lines(self) -> list[LogLine]:
        while self._unfinished:
            seat, rest = self._unfinished.popitem()
            self._add_lines(seat, "err", rest)
        if not self._left_out:
            return [*self._head, *self._tail]
        gap = LogLine(self._head[-1].time, None, "note", f"{self._left_out:,} lines are left out")
        return [*self._head, gap, *self._tail]


def _size(line: LogLine) -> int:
    return len(line.text) + _LINE_OVERHEAD


class Value(NamedTuple):
    """What the mover thought of the position, from its own side."""

    score: int
    depth: int
    nodes: int
    # The best moves with their scores, best first. Empty if that is just the move played.
    lines: tuple[tuple[str, int], ...] = ()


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
