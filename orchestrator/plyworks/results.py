"""The types of results. At run time each is a plain dictionary, to which releases may add keys."""

from typing import Any, Literal, NotRequired, TypedDict

__all__ = [
    "AnalysedPosition",
    "AnalysisResult",
    "BookResult",
    "GameRecord",
    "MatchState",
    "MoveValue",
    "Outcome",
    "PlayedMove",
    "Probe",
    "SelfPlayResult",
    "Sprt",
    "Standing",
    "TournamentResult",
    "TrainingResult",
    "TrainingRound",
    "TuneResult",
]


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


class _Value(TypedDict):
    proved: Literal["win", "loss", "draw"] | None
    plies: int | None
    score: int | None
    points: NotRequired[int | None]  # These three come in a match.
    tower: NotRequired[str | None]
    points_pv: NotRequired[list[str] | None]
    pv_words: NotRequired[list[str]]


class MoveValue(_Value):
    move: str
    pv: NotRequired[list[str]]  # A book gives `in_book` instead.
    in_book: NotRequired[bool]
    push: NotRequired[bool]
    words: NotRequired[str]


class PlayedMove(MoveValue):
    number: int
    seat: int
    threw_win: bool
    undecided: bool
    lost_points: NotRequired[int | None]


class _ValuedPosition(_Value):
    position: str
    seat: int
    outcome: Outcome | None
    best_move: str | None
    pv: list[str]
    match: NotRequired[MatchState]


class AnalysedPosition(_ValuedPosition):
    line: int | None
    depth: int
    pending: bool
    moves: NotRequired[list[MoveValue]]
    lines: NotRequired[list[MoveValue]]
    fills: NotRequired[list[MoveValue]]
    played: NotRequired[PlayedMove]
    workers: NotRequired[int]
    nodes_per_second: NotRequired[int]


class _OfAGame(TypedDict):
    game: str
    rules: NotRequired[str]
    roster: NotRequired[dict[str, str]]
    roster_text: NotRequired[str]


class Totals(TypedDict):
    nodes: int
    tasks: int
    cpu_seconds: float
    wall_seconds: float
    fingerprint: str | None
    input_notes: NotRequired[list[str]]


class _Result(_OfAGame, Totals):
    pass


class AnalysisResult(_Result):
    search: Literal["score", "prove", "solve"]
    positions: list[AnalysedPosition]
    thrown_wins: NotRequired[list[dict[str, Any]]]
    undecided: NotRequired[list[dict[str, Any]]]
    notation: NotRequired[str]


class Probe(_ValuedPosition, _OfAGame):
    in_book: bool
    fingerprint: str | None
    depth: int | None
    nodes: int
    budget: dict[str, int | None] | None
    moves: list[MoveValue]


class _GamesResult(_Result):
    games: int
    seats: int
    seed: int
    seat_wins: list[int]
    draws: int
    reasons: dict[str, int]
    mean_plies: float | None
    warnings: list[str]
    match: NotRequired[str]


class SelfPlayResult(_GamesResult):
    player: dict[str, Any]
    positions: int


class TuneResult(_GamesResult):
    player: dict[str, Any]
    pairs: int
    budget: int
    parameters: dict[str, float]
    options: str
    openbench: list[str]
    path_pairs: list[float]
    paths: list[dict[str, Any]]
    closing_match: dict[str, Any] | None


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
    verdict: str | None
    llr: float
    pairs: int
    counts: list[int]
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


class TournamentResult(_GamesResult):
    format: str
    pairs: int
    players: list[dict[str, Any]]
    standings: list[Standing]
    crosstable: list[dict[str, Any]]
    first_move_advantage: float | None
    notes: list[str]
    head_to_head: NotRequired[dict[str, Any]]
    sprt: NotRequired[Sprt]
    tie_breaks: NotRequired[list[str]]
    rounds: NotRequired[list[dict[str, Any]]]
    bracket: NotRequired[Any]
    extends: NotRequired[str]
    worth: NotRequired[dict[str, Any]]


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


class GameRecord(_OfAGame):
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
    elo: float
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
