"""The documents that only the HTTP API has, for OpenAPI. Later releases may add keys."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from plyworks.gateway.gateway import Action
from plyworks.results import UserSummary
from plyworks.store.documents import Job


class _Document(BaseModel):
    model_config = ConfigDict(extra="allow")


class JobPage(_Document):
    jobs: list[Job] = Field(description="The newest first, without their results.")
    total: int = Field(description="How many jobs pass the filters.")
    next: str | None = Field(description="The `cursor` of the next page, if there is one.")
    controls: dict[str, list[Action]] = Field(description="By job, as in its `/actions`.")


class Actions(_Document):
    controls: list[Action] = Field(description="Each is a route of the job's.")
    delete: bool
    extend: list[str] = Field(description="The keys that it can be extended with, if any.")
    replay: list[str] = Field(description="A game between these players can be played again.")
    downloads: list[str] = Field(description="Without those that are known to have no content.")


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


class UserList(_Document):
    users: list[UserSummary]


def described(model: object, status: int = 200) -> dict[str, Any]:
    """Arguments for the decorator of a route that makes its own response."""
    return {"status_code": status, "responses": {status: {"model": model}}}
