"""What a guest may say to a server. Its texts reach terminals and the page, so all are bounded."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from plyworks_workers.protocol.guests import (
    JOB_ID,
    LONGEST_NAME,
    LONGEST_NOTE,
    MOST_GAMES,
    MOST_JOBS,
    MOST_NAMES,
    TASK_NAME,
    one_line,
)
from plyworks_workers.protocol.store import JobPart

_MOST_CHUNKS = 4  # Of files in one read. Each has a megabyte.

_Line = Annotated[str, Field(max_length=LONGEST_NOTE), AfterValidator(one_line)]
_Word = Annotated[str, Field(max_length=100), AfterValidator(one_line)]
_JobId = Annotated[str, Field(pattern=f"^{JOB_ID}$")]
_ByGame = Annotated[dict[_Word, _Word], Field(max_length=MOST_GAMES)]


def _few_large_entries(names: list[str]) -> list[str]:
    if sum(not it.startswith("p:") for it in names) > _MOST_CHUNKS:
        raise ValueError(f"ask for at most {_MOST_CHUNKS} entries, unless they are positions")
    return names


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class GuestHeartbeat(_Message):
    cores: int = Field(ge=1, le=4096)
    note: _Line = ""
    games: _ByGame = Field({}, description="The version of each game that the worker has.")
    game_code: _ByGame = Field({}, description="The hash of each plug-in's code.")
    shipped_code: Literal["refuse", "sandbox"] = "refuse"
    task: str | None = Field(None, pattern=f"^{TASK_NAME}$", description="Its lease is renewed.")
    jobs: list[_JobId] = Field(
        [], max_length=MOST_JOBS, description="Those whose bots or builds the worker still keeps."
    )


class GuestEnding(_Message):
    cause: _Line = Field("", description="Why the task has failed, if it has.")


class GuestRead(_Message):
    job: _JobId
    part: JobPart
    names: Annotated[
        list[Annotated[str, Field(max_length=LONGEST_NAME)]],
        Field(max_length=MOST_NAMES),
        AfterValidator(_few_large_entries),
    ]
