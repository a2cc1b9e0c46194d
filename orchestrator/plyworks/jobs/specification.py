"""What the specifications of all jobs share: how an option is declared, and how it is refused.

A field that is declared with `option` is thereby a command's option, a key in TOML and over HTTP,
a keyword in Python, a field on the page and a row in the docs.
"""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, TypedDict, Unpack

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from plyworks.inputs.where import WHERE_HELP, Where
from plyworks.jobs.refusals import refusal
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import MAX_DEPTH

# What other tools call our keys. The closest spelling would be another key, or none.
_OTHER_NAMES = {
    "pairs": ("games", "max_games", "max_pairs", "cap"),
    "clock": ("tc", "time_control", "base", "increment", "inc"),
    "time": ("st", "seconds"),
    "openings": ("book",),
    "command": ("cmd", "args", "path", "program"),
    "cwd": ("dir", "directory", "folder"),
    "address": ("host", "port"),
    "table_mb": ("hash",),
    "elo0": ("bounds",),
}
FILLED_IN_BY_US = ("book_data", "source_data", "commit", "origin", "source_notes", "subscribed")


class Traits(TypedDict, total=False):
    """What an option has beyond JSON Schema. The schema holds each with "x-" before its name."""

    metavar: str  # What stands for its value in a command's help.
    group: str  # Its heading there.
    usual: float | str  # What applies without it, where that is not simply its default.
    suggested: float  # What the page offers, where it has no default.
    # It holds a file, whose path its owner may give.
    file: Literal["text", "lines", "base64", "players"]
    path_as: str  # That path's own name, if it has one.
    local: bool  # It reaches a machine's programs, files or network, so HTTP refuses it.
    players: str  # The kinds of player that take it.


def option(text: str, default: object = None, **traits: Unpack[Traits]) -> Any:
    """A model's field. With `...` as its default it is required."""
    extra: dict[str, Any] = {f"x-{name}": it for name, it in traits.items()}
    return Field(default, description=text, json_schema_extra=extra)


def _text_or_texts(given: Any) -> Any:
    texts = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError(f"must be a text or a list of texts, in quotes, not {given!r:.60}")
    return texts if isinstance(given, tuple) else given


Depth = Annotated[int, Field(ge=1, le=MAX_DEPTH)]
Nodes = Annotated[int, Field(ge=1, le=10**15)]
Seconds = Annotated[float, Field(gt=0, le=366 * 86_400)]
TableMegabytes = Annotated[int, Field(ge=1, le=65_536)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Texts = Annotated[str | list[str], BeforeValidator(_text_or_texts)]


class Specification(BaseModel):
    """One form for the command line, files, Python and HTTP. It never holds a path."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)

    @classmethod
    def check(cls, fields: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(dict(fields))
        except ValidationError as error:
            raise refusal(error.errors()[0]) from None

    @classmethod
    def having(cls, trait: str) -> dict[str, Any]:
        """The fields that have one of `Traits`, each with its value."""
        extras = {name: it.json_schema_extra for name, it in cls.model_fields.items()}
        return {
            name: extra[f"x-{trait}"]
            for name, extra in extras.items()
            if isinstance(extra, dict) and f"x-{trait}" in extra
        }

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, fields: Any) -> Any:
        if isinstance(fields, Mapping):
            require_known_keys(fields, cls.model_fields)
        return fields

    def gives(self, name: str) -> bool:
        value = getattr(self, name)
        return value is not None and value is not False


class Queueing(Specification):
    """How a job waits its turn, whatever it does."""

    priority: Annotated[int, Field(ge=-100, le=100)] = option("Higher goes first.", 0, group="Job")
    key: Annotated[str, Field(min_length=1, max_length=200)] | None = option(
        "Submitting again with the same key gives the same job.", group="Job"
    )
    guests: bool = option(
        "Let guest workers take its tasks, and see their inputs.", True, group="Job"
    )


def _where(name: str, **traits: Unpack[Traits]) -> Any:
    traits["metavar"], text = WHERE_HELP[name]
    traits["group"] = "Where"
    return option(text, **traits)


class GameSpecification(Specification):
    game: str = option("The game's name.", ..., group="Where")
    rules: str | None = _where("rules")
    position: str | None = _where("position")
    moves: Texts | None = _where("moves")
    armies: str | None = _where("armies")
    roster: str | None = _where("roster", file="text")

    def where(self) -> Where:
        moves = " ".join(self.moves) if isinstance(self.moves, list) else self.moves
        return Where(self.game, self.rules, self.roster, self.armies, self.position, moves)

    @property
    def start_key(self) -> str:
        """The key to blame for the position that the job starts from."""
        return next((it for it in ("moves", "position", "armies") if getattr(self, it)), "game")

    def options(self) -> dict[str, Any]:
        """What a job's settings keep of this: all but its places and files, which are its input."""
        laid_out = {*Where._fields, *self.having("file")}
        return self.model_dump(exclude=laid_out, exclude_defaults=True)

    @classmethod
    def restore(cls, settings: Mapping[str, Any]) -> Self:
        """The specification of a stored job, without its positions and files."""
        variant = dict(zip(Where._fields, settings["variant"], strict=False))
        return cls.check(variant | settings["options"])


def require_known_keys(given: Iterable[object], known: Iterable[str]) -> None:
    """Before any other check, since a misspelt key would otherwise be reported as missing."""
    known = list(known)
    for key in given:
        if key not in known:
            offered = [it for it in known if it not in FILLED_IN_BY_US]
            meant = meant_key(key, offered)
            hint = f"did you mean {meant!r}?" if meant else f"the keys are {', '.join(offered)}"
            raise InputError(f"unknown key {key!r:.60}: {hint}").at(str(key)[:60])


def meant_key(key: object, known: list[str]) -> str | None:
    word = str(key)[:60].lower().replace("-", "_")
    renamed = [it for it in known if word in _OTHER_NAMES.get(it, ())]
    return next(iter(renamed or get_close_matches(word, known, n=1)), None)
