"""The API's documents other than results, for OpenAPI. Later releases may add keys to them."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class _Document(BaseModel):
    model_config = ConfigDict(extra="allow")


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
    result: dict[str, Any] | None  # `openapi` puts in the kinds' own types.
    error: str | None


class JobPage(_Document):
    jobs: list[Job] = Field(description="The newest first, without their results.")
    total: int
    next: str | None = Field(description="The `cursor` of the next page, if there is one.")


class Paging(_Document):
    at: int = Field(description="The index of the position that is shown in full.")
    first: int = Field(description="The index of the first position that is listed.")
    size: int = Field(description="The most positions on a page.")
    total: int


class Presentation(_Document):
    job: Job = Field(description="Without its result.")
    blocks: list[dict[str, Any]]
    paging: Paging | None = Field(description="Only an analysis has pages.")
    summary: dict[str, Any] = Field(description="The result's totals, such as `nodes`.")
    players: list[str] = Field(description="The names that the job's games can be filtered by.")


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
