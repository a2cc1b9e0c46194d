"""The types of results. At run time each is a plain dictionary, to which releases may add keys.

This is their only description: the reports return these types, and the OpenAPI document is made
from them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict  # Pydantic cannot read Python 3.11's own.

__all__ = [
    "AnalysedPosition",
    "AnalysisResult",
    "BookResult",
    "GameRecord",
    "KeptBook",
    "Known",
    "MatchState",
    "MoveValue",
    "Outcome",
    "PlayedMove",
    "Probe",
    "Proof",
    "Queued",
    "ReplayResult",
    "SelfPlayResult",
    "Sprt",
    "Standing",
    "TournamentResult",
    "TrainingResult",
    "TrainingRound",
    "TuneResult",
]


@dataclass(frozen=True)
class Means:
    """A key's description in the OpenAPI document. Pydantic's `Field` would slow every command."""

    text: str

    def __get_pydantic_json_schema__(self, schema: Any, handler: Any) -> Any:
        return handler(schema) | {"description": self.text}


class Outcome(TypedDict):
    winner: int | None
    reason: str
    drawn_seats: NotRequired[list[int]]
    points: NotRequired[int]
    next_round: NotRequired[dict[str, str] | None]


class MatchState(TypedDict):
    length: str
    target: int
    round: int
    points: list[int]
    winner: int | None


class Value(TypedDict):
    proved: Literal["win", "loss", "draw"] | None
    plies: Annotated[int | None, Means("The exact distance to the end, if it is known.")]
    score: Annotated[int | None, Means("From the side of the seat to move.")]
    mate: NotRequired[
        Annotated[int | None, Means("An outside engine's claim of a mate in so many moves.")]
    ]
    points: NotRequired[int | None]  # These three come in a match.
    tower: NotRequired[str | None]
    points_pv: NotRequired[list[str] | None]
    pv_words: NotRequired[list[str]]


class MoveValue(Value):
    move: str
    pv: NotRequired[list[str]]  # A book gives `in_book` instead.
    in_book: NotRequired[bool]
    bound: NotRequired[Annotated[Literal["upper"], Means("The move is worth at most `score`.")]]
    push: NotRequired[bool]
    words: NotRequired[str]


class PlayedMove(MoveValue):
    number: int
    seat: int
    threw_win: bool
    undecided: bool
    lost_points: NotRequired[int | None]
    lost_score: NotRequired[Annotated[int, Means("By an outside engine's scores.")]]


class Known(TypedDict):
    """What the cluster had proved of a position, for the seat to move."""

    proved: Literal["win", "loss", "draw"]
    plies: int | None
    best_move: str | None


class _ValuedPosition(Value):
    position: str
    seat: int
    outcome: Outcome | None
    best_move: str | None
    pv: Annotated[list[str], Means("The best line.")]
    known: NotRequired[Known]
    match: NotRequired[MatchState]


class ProofMove(TypedDict):
    move: str
    state: Annotated[
        Literal["proved", "refuted", "searching", "open"],
        Means("Whether the goal is proved or refuted after this move, or else is being searched."),
    ]
    nodes: int


class Proof(TypedDict):
    """How far an unfinished proof has come."""

    goal: Annotated[Literal["win", "loss"], Means("What is to be proved, for the seat to move.")]
    within: Annotated[int | None, Means("The plies that the goal may take, if they are limited.")]
    share_done: Annotated[float, Means("A rough estimate, from 0 to 1.")]
    seconds_left: int | None
    moves: list[ProofMove]
    note: Annotated[str | None, Means("Says which limit of memory the proof has reached.")]


class AnalysedPosition(_ValuedPosition):
    line: int | None
    depth: int
    pending: bool
    moves: NotRequired[Annotated[list[MoveValue], Means("With all_moves, the best first.")]]
    lines: NotRequired[list[MoveValue]]
    fills: NotRequired[list[MoveValue]]
    played: NotRequired[Annotated[PlayedMove, Means("With review, the game's own move.")]]
    workers: NotRequired[int]
    nodes_per_second: NotRequired[int]
    proof: NotRequired[Proof]


class AboutTheGame(TypedDict):
    game: str
    rules: NotRequired[str]
    roster: NotRequired[dict[str, str]]
    roster_text: NotRequired[str]


class BookVersion(TypedDict):
    """A book in the cluster, as it stood when a job that uses it was submitted."""

    name: str
    job: str
    version: int
    positions: int
    fingerprint: str | None


class GuestShare(TypedDict):
    name: str
    results: Annotated[int, Means("How many of the job's games or searches are this guest's.")]
    replaced: Annotated[int, Means("How many more were, until others did them again.")]


class Totals(TypedDict):
    """What the result of every kind of job has."""

    nodes: int
    tasks: int
    cpu_seconds: Annotated[float, Means("The process CPU time of all its tasks.")]
    wall_seconds: float
    fingerprint: Annotated[str | None, Means("Hashes of the rules, and of the weights or bots.")]
    input_notes: NotRequired[list[str]]
    books: NotRequired[list[BookVersion]]
    guests: NotRequired[list[GuestShare]]


class _Result(AboutTheGame, Totals):
    pass


class AboutTheAnalyst(TypedDict):
    """The outside engine that searched in place of ours."""

    name: str
    id: NotRequired[Annotated[str | None, Means("What it calls itself.")]]
    version: NotRequired[str | None]
    warnings: NotRequired[list[str]]


class ThrownWin(TypedDict):
    line: int | None
    best_move: str | None
    number: int
    seat: int
    move: str
    position: str  # Before the move.


class UndecidedMoves(TypedDict):
    line: int | None
    round: NotRequired[int]
    numbers: list[int]


class ReviewedForfeit(TypedDict):
    line: int
    ply: Annotated[int, Means("The number of moves played before the seat left.")]
    seat: int
    player: str | None
    reason: str
    position: Annotated[str, Means("As the seat left it.")]


class AnalysisResult(_Result):
    search: Literal["score", "prove", "solve"]
    positions: list[AnalysedPosition]
    thrown_wins: NotRequired[list[ThrownWin]]
    undecided: NotRequired[list[UndecidedMoves]]
    forfeits: NotRequired[list[ReviewedForfeit]]
    skipped_positions: NotRequired[Annotated[int, Means("With `skip` or `limit`.")]]
    total_positions: NotRequired[Annotated[int, Means("With `skip` or `limit`.")]]
    notation: NotRequired[str]
    analyst: NotRequired[AboutTheAnalyst]


class Probe(_ValuedPosition, AboutTheGame):
    analyst: NotRequired[AboutTheAnalyst]
    in_book: bool
    fingerprint: str | None
    depth: int | None
    nodes: int
    budget: dict[str, int | None] | None
    moves: list[MoveValue]


class GamesOverview(AboutTheGame):
    """What tournaments, self-play and tunes all say of their games."""

    games: int
    seats: int
    seed: int
    seat_wins: list[int]
    draws: int
    reasons: dict[str, int]
    mean_plies: float | None
    match: NotRequired[str]


class _GamesResult(GamesOverview, Totals):
    warnings: list[str]


class Host(TypedDict):
    name: str
    games: int
    speed: float
    time_losses: int
    flag: Annotated[str | None, Means("Why its games stand out from those of other hosts.")]


class Bench(TypedDict):
    nodes: int
    host: Annotated[str, Means("The host that gave this count first.")]


class HostsAndVersions(TypedDict):
    benches: NotRequired[Annotated[Mapping[str, Bench], Means("By the name of a shipped bot.")]]
    hosts: list[Host]
    versions: Annotated[dict[str, dict[str, int]], Means("Games, by player and by version.")]


class SelfPlayResult(_GamesResult):
    player: dict[str, Any]
    positions: int


class ParameterPath(TypedDict):
    name: str
    start: float
    min: float
    max: float
    values: list[float]


class TuneMatch(TypedDict):
    pairs: int
    score: float
    score_95: float
    par: float
    elo: Annotated[float | None, Means("Only games of two seats have one.")]
    elo_95: float | None
    los: float | None
    note: str | None


class TuneResult(_GamesResult, HostsAndVersions):
    player: dict[str, Any]
    pairs: int
    budget: int
    parameters: dict[str, float]
    options: Annotated[str, Means("The parameters, as a player's line of TOML.")]
    openbench: list[str]
    path_pairs: list[float]
    paths: list[ParameterPath]
    closing_match: TuneMatch | None


class Standing(TypedDict):
    rank: int
    name: str
    games: int
    points: float
    wins: int
    draws: int
    losses: int
    forfeits: int
    score: float | None
    elo: float | None
    elo_95: float | None
    army: NotRequired[str]
    byes: NotRequired[int]
    seed: NotRequired[int]
    sonneborn_berger: NotRequired[float]
    buchholz: NotRequired[float]
    tie_break: NotRequired[str | None]


class Sprt(TypedDict):
    verdict: Annotated[str | None, Means("H1, H0 or inconclusive. Null while it runs.")]
    llr: float
    pairs: int
    counts: list[int]
    repeats: int
    lower: float
    upper: float
    elo0: float
    elo1: float
    alpha: float
    beta: float
    model: str
    cap: int
    explanation: str
    trace: list[list[float]]


class CrosstableCell(TypedDict):
    name: str
    opponent: str
    games: int
    points: float
    wins: int
    draws: int
    losses: int
    pairs: Annotated[list[int] | None, Means("How many pairs gave 0, ½, 1, 1½ and 2 points.")]


class HeadToHead(TypedDict):
    name: str
    opponent: str
    pairs: list[int]
    elo: float
    elo_95: float
    los: float
    note: str | None


class SwissRound(TypedDict):
    round: int
    tables: list[list[str]]
    byes: list[str]


class KnockoutTie(TypedDict):
    players: list[str]
    seeds: list[int]
    points: list[float]
    games: int
    winner: str | None
    decided_by: str | None


class KnockoutRound(TypedDict):
    round: int
    name: str
    ties: list[KnockoutTie]


class LeftOutGames(TypedDict):
    hosts: list[str]
    games: int


class TournamentResult(_GamesResult, HostsAndVersions):
    format: str
    pairs: int
    players: list[dict[str, Any]]
    standings: list[Standing]
    crosstable: list[CrosstableCell]
    first_move_advantage: float | None
    notes: list[str]
    head_to_head: NotRequired[HeadToHead]
    sprt: NotRequired[Sprt]
    tie_breaks: NotRequired[list[str]]
    rounds: NotRequired[list[SwissRound]]
    bracket: NotRequired[list[KnockoutRound]]
    winner: NotRequired[str | None]
    left_out: NotRequired[LeftOutGames]
    extends: NotRequired[str]
    worth: NotRequired[dict[str, Any]]


class KeptBook(TypedDict):
    """How a standing book stands."""

    name: str
    job: str
    owner: Annotated[str | None, Means("Null if it is the cluster's own.")]
    game: str
    state: Annotated[
        Literal["growing", "full", "complete", "paused", "cancelled", "failed", "outdated"],
        Means("A complete book has no line left to extend."),
    ]
    note: Annotated[str | None, Means("Why it does not grow, and what to do about that.")]
    positions: int
    max_positions: int
    queued: int
    bytes: Annotated[int, Means("About how much of Redis's memory it takes.")]
    max_bytes: int
    version: int


class Queued(TypedDict):
    added: Annotated[int, Means("How many of the positions have joined the queue.")]
    in_book: Annotated[int, Means("How many were in the book already.")]
    book: KeptBook
    input_notes: list[str]


class BookResult(_Result):
    type: str
    positions: int
    proved_positions: int
    complete: bool
    budget: dict[str, int | None]
    width: float | None
    roots: dict[str, Any]
    main_lines: list[dict[str, Any]]
    outdated: str | None
    base: dict[str, Any] | None
    standing: NotRequired[KeptBook]
    analyst: NotRequired[AboutTheAnalyst]


class GameRecord(AboutTheGame):
    format: int
    index: int
    players: list[str]
    start: str
    moves: list[str]
    opening_plies: int
    winner: int | None
    reason: str
    points: list[float]
    pair: int
    opening: int
    time_control: list[str | None]
    scores: NotRequired[list[int | None]]
    depths: NotRequired[list[int | None]]
    lines: NotRequired[list[list[tuple[str, int]] | None]]
    disputed_ply: NotRequired[int]
    forfeits: NotRequired[list[dict[str, Any]]]
    match: NotRequired[str]
    rounds: NotRequired[list[dict[str, Any]]]


class ReplayResult(Totals):
    job: str
    index: int
    identical: bool | None
    shared_plies: int | None
    stored: GameRecord | None
    replayed: GameRecord | None


class TrainingRound(TypedDict):
    games: int
    match_games: int
    score: float
    elo: Annotated[float, Means("Of its new weights, over the best until then.")]
    elo_95: float
    kept: bool
    total_elo: float


class TrainingResult(_Result):
    seats: int
    games: int
    positions: int
    rounds: list[TrainingRound]
    closing_match: dict[str, float] | None
    elo: float
    improved: bool
    weights: str


class UserSummary(TypedDict):
    """A user. A limit of null is no limit."""

    name: str
    role: Literal["viewer", "member", "admin", "worker"]
    may_ship_code: bool
    revoked: Annotated[str | None, Means("Why its token no longer works.")]
    created: str
    max_priority: int | None
    max_open_jobs: int | None
    max_storage_mb: int | None
    open_jobs: int
    storage_mb: Annotated[float, Means("About how much of Redis's memory its jobs take.")]


class UserWithToken(UserSummary):
    token: Annotated[str, Means("It is given only this once.")]


class RevokedUser(UserSummary):
    replaced_jobs: Annotated[list[str], Means("The jobs that compute this guest's results again.")]
