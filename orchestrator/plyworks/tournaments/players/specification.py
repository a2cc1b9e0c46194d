"""One `[[players]]` entry of a tournament, and the plain form that tasks hold."""

import base64
import shlex
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, cast

from pydantic import AfterValidator, Field, field_validator, model_validator

from plyworks.jobs.specification import Specification
from plyworks.tournaments.players.known_keys import require_known_keys
from plyworks_engine.errors import InputError
from plyworks_engine.game import Game
from plyworks_engine.questions import MAX_DEPTH
from plyworks_engine.scores import PROVED
from plyworks_workers.books.file import Book
from plyworks_workers.players.addresses import Address
from plyworks_workers.players.clocks import MAX_SECONDS, parse_clock
from plyworks_workers.players.outside.permission import as_texts
from plyworks_workers.players.settings import Kind, Player
from plyworks_workers.queue.files import file_inputs

# These reach a machine's programs, files or network, so only its owner may give them.
LOCAL_KEYS = ("command", "address", "cwd", "env", "runner_port", "options", "book")

_LIMITS = ("depth", "nodes", "time", "clock")
_ENGINE_KEYS = ("table_mb", "book_data", "variety", "random_plies")
_BOT_KEYS = ("time", "clock", "margin", "start_timeout")
_STARTING_KEYS = ("command", "cwd", "env")
_UGI_KEYS = (*_BOT_KEYS, "depth", "nodes", "timeout")
_PI2C_KEYS = (*_BOT_KEYS, "lives", "address", "runner_port", "subscribed")
_KEYS_OF = {
    "our engine": (*_LIMITS, *_ENGINE_KEYS),
    "the random mover": _LIMITS,  # It has no use for them, but they do no harm.
    "a UGI bot": (*_UGI_KEYS, *_STARTING_KEYS, "options"),
    "a PI2C bot": (*_PI2C_KEYS, *_STARTING_KEYS),
    "a bot that the workers name": (*_UGI_KEYS, "lives", "bot"),
}
_NAMING_KEYS = {"name", "type", "protocol", "random"}


def _without(characters: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        if any(character in text for character in characters):
            raise ValueError(f"{text!r:.60} cannot have {what}")
        return text

    return AfterValidator(check)


def refuse_clock_as_time(time: Any) -> Any:
    if isinstance(time, str):
        raise ValueError(
            f"{time!r:.40} is not a number of seconds for each move, such as 0.5, without quotes. "
            'For a base and an increment, write clock = "3+2"'
        )
    return time


_Seconds = Annotated[float, Field(ge=0.001, le=MAX_SECONDS)]
_Word = Annotated[str, Field(max_length=32_000), _without("\0", "a null character")]
_Line = Annotated[str, Field(max_length=4_000), _without("\0\r\n", "more than one line")]
_Variable = Annotated[str, Field(min_length=1, max_length=200), _without("=\0", "a = in its name")]


class PlayerSpecification(Specification):
    """Our engine, unless it has `random`, `command`, `address` or `bot`."""

    name: str = Field(min_length=1, max_length=60)
    type: Literal["engine", "random", "ugi", "pi2c"] | None = None  # The same as `protocol`.
    protocol: Literal["engine", "random", "ugi", "pi2c"] | None = None
    random: bool = False

    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    nodes: int | None = Field(None, ge=1, le=10**15)
    time: _Seconds | None = None
    clock: str | None = Field(None, max_length=100)

    table_mb: int | None = Field(None, ge=1, le=65_536)
    book: str | None = None  # A path, which the client replaces with `book_data`.
    book_data: str | None = Field(None, repr=False)  # The book's file in Base64.
    variety: int | None = Field(None, ge=0, le=PROVED)
    random_plies: int | None = Field(None, ge=0, le=1000)

    bot: str | None = Field(None, min_length=1, max_length=60)
    command: list[_Word] | None = Field(None, min_length=1, max_length=200)
    cwd: _Word | None = None
    env: dict[_Variable, _Word] | None = None
    address: str | None = None
    runner_port: int | None = Field(None, ge=1, le=65_535)
    subscribed: bool = False
    options: dict[_Line, _Line] | None = Field(None, max_length=200)
    margin: float | None = Field(None, ge=0, le=3600)
    lives: int | None = Field(None, ge=1, le=100)
    timeout: _Seconds | None = None
    start_timeout: _Seconds | None = None

    @model_validator(mode="before")
    @classmethod
    def _suggest_keys(cls, fields: Any) -> Any:
        if isinstance(fields, Mapping):
            require_known_keys(fields, cls.model_fields)
        return fields

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not name.strip() or not name.isprintable():
            raise ValueError(f"{name!r} cannot be a name: use printable characters on one line")
        return name.strip()

    @field_validator("type", "protocol", mode="before")
    @classmethod
    def _fold_case(cls, word: Any) -> Any:
        return word.strip().lower() if isinstance(word, str) else word

    @field_validator("time", mode="before")
    @classmethod
    def _check_time(cls, time: Any) -> Any:
        return refuse_clock_as_time(time)

    @field_validator("clock")
    @classmethod
    def _check_clock(cls, clock: str | None) -> str | None:
        return None if clock is None else str(parse_clock(clock))

    @field_validator("command", mode="before")
    @classmethod
    def _split_command(cls, command: Any) -> Any:
        if isinstance(command, str):
            return shlex.split(command)
        if isinstance(command, list):
            return [str(word) if type(word) is int else word for word in command]
        return command

    @field_validator("address", mode="before")
    @classmethod
    def _check_address(cls, address: Any) -> Any:
        return str(Address.parse(str(address))) if type(address) in (str, int) else address

    @field_validator("options", "env", mode="before")
    @classmethod
    def _write_values(cls, table: Any) -> Any:
        return as_texts(table) if isinstance(table, dict) else table

    @model_validator(mode="after")
    def _check_keys_belong_together(self) -> Self:
        said = {self.type, self.protocol, "random" if self.random else None} - {None}
        if len(said) > 1:
            raise ValueError(f"{self.name!r} cannot be both {' and '.join(sorted(map(str, said)))}")
        if self.book is not None:
            raise ValueError(f"{self.name!r}: a book's path works only in a file or from Python")
        for key in self._given():
            if key not in _NAMING_KEYS and key not in _KEYS_OF[self._nature]:
                key = key.removesuffix("_data")
                own = [it.removesuffix("_data") for it in _KEYS_OF[self._nature]]
                raise ValueError(
                    f"{self.name!r} is {self._nature}, which takes no {key!r}: its keys are "
                    f"{', '.join(it for it in own if it != 'subscribed')}"
                )
        if self.kind == "bot" and not (self.command or self.address or self.bot):
            needed = "a command or an address" if self._speaks == "pi2c" else "a command"
            raise ValueError(f"{self.name!r} is {self._nature}, and needs {needed}")
        if self.command and not self.command[0].strip():
            raise ValueError(f"{self.name!r} has a command that names no program")
        if self.time is not None and self.clock is not None:
            raise ValueError(f"{self.name!r} has both a time for each move and a clock: keep one")
        return self

    @property
    def kind(self) -> Kind:
        return "bot" if self._speaks in ("ugi", "pi2c", "named") else cast(Kind, self._speaks)

    def describe(self) -> dict[str, Any]:
        """For results, which others may read: nothing of the submitter's machine."""
        private = {*LOCAL_KEYS, "book_data", *_NAMING_KEYS}
        about = {"name": self.name, "type": "bot" if self._speaks == "named" else self._speaks}
        book = {"has_book": True} if self.book_data else {}
        return about | {k: v for k, v in self._given().items() if k not in private} | book

    def to_player(self, game: Game, match: bool = False) -> tuple[Player, dict[str, bytes]]:
        """The plain form, and its entries for the job's input."""
        if self.kind == "random":
            return {"name": self.name, "kind": "random"}, {}
        plain = {key: value for key, value in self._given().items() if key not in _NAMING_KEYS}
        if self.kind == "engine" and not plain.keys() & _LIMITS:
            raise InputError(
                f"player {self.name!r} needs a limit: give it a depth, nodes, a time or a clock "
                "(or `random = true`, or a bot's command)"
            )
        if self._speaks == "pi2c" and (match or game.identity != "kamisado/official"):
            raise InputError(
                f"player {self.name!r} speaks PI2C, which has only single rounds of Kamisado "
                'with rules = "official"'
            )
        if self._speaks in ("ugi", "pi2c"):
            plain["protocol"] = self._speaks
        if "clock" in plain:
            plain["clock"] = list(parse_clock(plain["clock"]))
        if plain.pop("subscribed", False):
            plain["has_played"] = True
        inputs: dict[str, bytes] = {}
        if "book_data" in plain:
            plain["book"], inputs = file_inputs(self._read_book(plain.pop("book_data"), game))
        return cast(Player, {"name": self.name, "kind": self.kind} | plain), inputs

    def _read_book(self, data: str, game: Game) -> bytes:
        try:
            content = base64.b64decode(data, validate=True)
        except ValueError:
            raise InputError(f"player {self.name!r}: book_data is not Base64") from None
        with Book.from_bytes(content, name=f"the book of player {self.name!r}") as book:
            book.require(game)
        return content

    def _given(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    @property
    def _speaks(self) -> str:
        if said := self.type or self.protocol or ("random" if self.random else None):
            return said
        if self.bot is not None:
            return "named"
        return "pi2c" if self.address else "ugi" if self.command else "engine"

    @property
    def _nature(self) -> str:
        if self.kind == "bot" and self.bot is not None:
            return "a bot that the workers name"
        names = {"engine": "our engine", "random": "the random mover", "ugi": "a UGI bot"}
        return names.get(self._speaks, "a PI2C bot")
