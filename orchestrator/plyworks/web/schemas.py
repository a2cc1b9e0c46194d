"""The API's documents, for OpenAPI. Later releases may add keys to any of them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Verdict = Literal["win", "loss", "draw"]


class _Document(BaseModel):
    model_config = ConfigDict(extra="allow")


class _Result(_Document):
    game: str
    nodes: int
    cpu_seconds: float = Field(description="The process CPU time of all its tasks.")
    wall_seconds: float
    tasks: int
    fingerprint: str | None = Field(
        description="Hashes of the rules and of the weights or bots that made its values."
    )


class _Valued(_Document):
    proved: Verdict | None
    plies: int | None = Field(description="The exact distance to the end, if it is known.")
    score: int | None = Field(description="From the side of the seat to move.")
    pv: list[str] = Field(description="The best line.")


class MoveValue(_Valued):
    move: str


class PositionValue(_Valued):
    position: str
    seat: int
    best_move: str | None
    depth: int
    pending: bool
    moves: list[MoveValue] | None = Field(None, description="With all_moves, the best first.")
    played: MoveValue | None = Field(None, description="With review, the game's own move.")


class AnalysisResult(_Result):
    positions: list[PositionValue]
    skipped_positions: int | None = Field(None, description="With `skip` or `limit`.")
    total_positions: int | None = Field(None, description="With `skip` or `limit`.")


class Standing(_Document):
    name: str
    games: int
    points: float
    elo: float | None
    elo_95: float | None


class SprtResult(_Document):
    verdict: str | None = Field(description="H1, H0 or inconclusive. Null while it runs.")
    llr: float
    pairs: int


class TournamentResult(_Result):
    games: int
    standings: list[Standing]
    crosstable: list[dict[str, Any]]
    sprt: SprtResult | None = None


class SelfplayResult(_Result):
    games: int
    positions: int
    seat_wins: list[int]
    draws: int


class TuneResult(_Result):
    parameters: dict[str, float]
    options: str = Field(description="Those, as a player's line of TOML.")
    pairs: int
    paths: list[dict[str, Any]]
    closing_match: dict[str, Any] | None


class BookResult(_Result):
    type: str
    positions: int
    proved_positions: int
    roots: dict[str, Any]


class TrainingRound(_Document):
    games: int
    elo: float = Field(description="Of its new weights, over the best until then.")
    elo_95: float
    kept: bool


class TrainingResult(_Result):
    games: int
    seats: int
    rounds: list[TrainingRound]


class ReplayResult(_Document):
    job: str
    index: int
    identical: bool | None
    shared_plies: int | None


class Progress(_Document):
    done: int
    total: int
    detail: str


class Job(_Document):
    id: str
    kind: str
    title: str
    state: Literal["queued", "running", "paused", "done", "failed", "cancelled"]
    progress: Progress
    note: str | None = Field(description="What keeps the job from moving, if anything does.")
    priority: int
    created: str = Field(description="Like the other times, in ISO 8601.")
    started: str | None
    ended: str | None
    estimated_finish: str | None
    result: (
        AnalysisResult
        | TournamentResult
        | SelfplayResult
        | BookResult
        | ReplayResult
        | TuneResult
        | TrainingResult
        | None
    )
    error: str | None


class JobPage(_Document):
    jobs: list[Job] = Field(description="The newest first, without their results.")
    total: int
    next: str | None = Field(description="The `cursor` of the next page, if there is one.")


class Download(_Document):
    name: str
    media_type: str


class Member(_Document):
    host: str
    pid: int
    release: str
    note: str | None


class Orchestrator(Member):
    leads: bool


class Worker(Member):
    job: str | None = Field(description="The job whose task it is running.")
    games: dict[str, str] = Field(description="The version of each game that it can run.")
    broken_games: dict[str, str] = Field(description="What is wrong with its other games.")
    bots: list[str] | None = Field(description="The names in its list of bots, if it can read it.")


class RedisServer(_Document):
    url: str
    pid: int | None
    server: str = Field(description="Redis or Valkey.")
    version: str | None
    used_bytes: int | None
    problem: str | None
    warning: str | None


class Cluster(_Document):
    backend: str | None
    redis: RedisServer
    orchestrators: list[Orchestrator]
    workers: list[Worker]
    wanted_workers: int = Field(description="How many the open jobs could keep busy.")
    waiting_workers: list[Member]


def described(model: object, status: int = 200) -> dict[str, Any]:
    """Arguments for the decorator of a route that makes its own response."""
    return {"status_code": status, "responses": {status: {"model": model}}}
