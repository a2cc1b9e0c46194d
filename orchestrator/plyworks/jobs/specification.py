"""The parts of a job's specification that every kind shares, and errors in the user's terms."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from plyworks.inputs.where import Where
from plyworks_engine.errors import InputError


class Specification(BaseModel):
    """One form for the command line, files, Python and HTTP. It never holds a path."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)

    @classmethod
    def check(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(dict(fields))
        except ValidationError as error:
            problem = error.errors()[0]
        name = ".".join(str(part) for part in problem["loc"])
        if problem["type"] == "extra_forbidden":
            close = get_close_matches(str(problem["loc"][-1]), list(cls.model_fields), n=1)
            hint = f": did you mean {close[0]!r}?" if close else ""
            raise InputError(f"unknown key {name!r}{hint}")
        if problem["type"] == "missing":
            raise InputError(f"{name} is missing")
        if problem["type"] == "value_error":
            message = str(problem["ctx"]["error"])
            raise InputError(f"{name}: {message}" if name else message)
        rule = problem["msg"].replace("Input should", "must", 1)
        raise InputError(f"{name} {rule[0].lower()}{rule[1:]}, not {problem['input']!r:.60}")


class Queueing(Specification):
    """How a job waits its turn, whatever it does."""

    priority: int = Field(0, ge=-100, le=100)
    key: str | None = Field(None, min_length=1, max_length=200)


class GameSpecification(Specification):
    game: str
    rules: str | None = None
    roster: str | None = None  # TOML text.
    armies: str | None = None
    position: str | None = None
    moves: str | list[str] | None = None

    def where(self) -> Where:
        moves = " ".join(self.moves) if isinstance(self.moves, list) else self.moves
        return Where(self.game, self.rules, self.roster, self.armies, self.position, moves)
