"""A tournament's keys, and the mistakes that can be seen in them alone."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from plyworks.jobs.specification import GameSpecification, Specification
from plyworks.tournaments.players.known_keys import meant_key, require_known_keys
from plyworks.tournaments.players.specification import PlayerSpecification, refuse_clock_as_time
from plyworks_engine.errors import InputError
from plyworks_engine.games.kamisado.match import LENGTHS
from plyworks_engine.questions import MAX_DEPTH
from plyworks_workers.players.clocks import MAX_SECONDS, parse_clock

Format = Literal["round-robin", "gauntlet", "swiss", "sprt"]
NAMED_OPENINGS = ("random-setups", "start")

MAX_CONTESTANTS = 500
MAX_GAMES = 10**9


class GamesSpecification(GameSpecification):
    """What tournaments and self-play share."""

    name: str | None = Field(None, min_length=1, max_length=100)
    seed: int = Field(1, ge=0, lt=2**63)
    seats: int | None = Field(None, ge=2, le=3)
    openings: str | list[str] | None = None  # One of NAMED_OPENINGS, or the lines of a file.
    shuffle: bool = False
    random_plies: int | None = Field(None, ge=0, le=100)
    match: str | None = None
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    nodes: int | None = Field(None, ge=1, le=10**15)
    time: float | None = Field(None, ge=0.001, le=MAX_SECONDS)

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str | None) -> str | None:
        if name is not None and not name.isprintable():
            raise ValueError("use printable characters on one line")
        return name

    @field_validator("time", mode="before")
    @classmethod
    def _check_time(cls, time: Any) -> Any:
        return refuse_clock_as_time(time)

    @field_validator("openings", "moves", "armies", mode="before")
    @classmethod
    def _check_text_or_texts(cls, given: Any) -> Any:
        texts = list(given) if isinstance(given, list | tuple) else [given]
        if given is not None and not all(isinstance(text, str) for text in texts):
            raise ValueError(f"must be a text or a list of texts, in quotes, not {given!r:.60}")
        return texts if isinstance(given, tuple) else given

    @field_validator("openings")
    @classmethod
    def _check_named_openings(cls, given: Any) -> Any:
        return choose(given, NAMED_OPENINGS) if isinstance(given, str) else given

    @field_validator("match", mode="before")
    @classmethod
    def _check_match(cls, given: Any) -> Any:
        by_points = {str(points): length for length, points in LENGTHS.items()}
        return given if given is None else choose(by_points.get(str(given), given), LENGTHS)


class SprtSpecification(Specification):
    elo0: float = Field(0, ge=-2000, le=2000)
    elo1: float = Field(10, ge=-2000, le=2000)
    alpha: float = Field(0.05, ge=1e-9, lt=0.5)
    beta: float = Field(0.05, ge=1e-9, lt=0.5)
    model: Literal["logistic", "normalized"] = "logistic"

    @field_validator("model", mode="before")
    @classmethod
    def _check_model(cls, given: Any) -> str:
        return choose("normalized" if given == "normalised" else given, ("logistic", "normalized"))

    @model_validator(mode="after")
    def _has_bounds_in_order(self) -> Self:
        if self.elo0 >= self.elo1:
            raise ValueError(f"elo0 ({self.elo0:g}) must be less than elo1 ({self.elo1:g})")
        return self


class Entrant(PlayerSpecification):
    """A player, perhaps with an army that it keeps in every game."""

    army: str | None = Field(None, max_length=40)

    def player(self, defaults: Mapping[str, Any]) -> PlayerSpecification:
        """`defaults` are the limits for a player that has none of its own and can use them."""
        if self.depth or self.nodes or self.time or self.clock or self.kind == "random":
            defaults = {}
        elif self.describe()["type"] == "pi2c":
            defaults = {key: it for key, it in defaults.items() if key in ("time", "clock")}
        return PlayerSpecification.check({**defaults, **self._given()})

    def _given(self) -> dict[str, Any]:
        return {key: value for key, value in super()._given().items() if key != "army"}


class TournamentSpecification(GamesSpecification):
    # One text is a fixed start, such as "R2RN1/M3NS3". A list makes the armies the contestants.
    armies: str | list[str] | None = None  # type: ignore[assignment]
    format: Format = "round-robin"
    pairs: int | None = Field(None, ge=1, le=MAX_GAMES // 2)
    rounds: int | None = Field(None, ge=1, le=100)
    clock: str | None = Field(None, max_length=100)
    sprt: SprtSpecification | None = None
    players: list[Entrant] = Field(default_factory=list, max_length=MAX_CONTESTANTS)

    @classmethod
    def check(cls, fields: Mapping[str, Any]) -> Self:
        fields = dict(fields)
        # The SPRT's keys may also stand among the others.
        loose = {key: fields.pop(key) for key in SprtSpecification.model_fields if key in fields}
        if loose and isinstance(sprt := fields.get("sprt", {}), Mapping):
            if twice := loose.keys() & sprt.keys():
                raise InputError(f"{min(twice)} is given twice: keep the one in [sprt]")
            fields["sprt"] = {**loose, **sprt}
        known = [*cls.model_fields, *SprtSpecification.model_fields]
        require_known_keys(fields, known)
        if (sprt := fields.get("sprt")) is not None:
            if not isinstance(sprt, Mapping):
                raise InputError("sprt must be a table: write [sprt], then elo0 = 0 and elo1 = 10")
            _require_in_place(sprt, SprtSpecification.model_fields, known, "sprt", "[sprt]")
            require_known_keys(sprt, SprtSpecification.model_fields, "sprt: ")
        players = fields.get("players", [])
        if not isinstance(players, list | tuple) or not all(isinstance(p, dict) for p in players):
            raise InputError("players must be a list of tables: begin each with [[players]]")
        known.remove("armies")  # In a player, that is a misspelt `army`.
        for number, entry in enumerate(players, start=1):
            place = f"player {number}"
            _require_in_place(entry, Entrant.model_fields, known, place, "the first [[players]]")
        try:
            return super().check(fields | {"players": list(players)})
        except InputError as error:
            counted_from_1 = re.sub(
                r"^players\.(\d+)(?:\.|: )", lambda it: f"player {int(it[1]) + 1}: ", str(error)
            )
            raise InputError(counted_from_1) from None

    @field_validator("format", mode="before")
    @classmethod
    def _check_format(cls, given: Any) -> str:
        return choose(given, get_args(Format))

    @field_validator("clock")
    @classmethod
    def _check_clock(cls, clock: str | None) -> str | None:
        return None if clock is None else str(parse_clock(clock))

    @model_validator(mode="after")
    def _has_only_keys_of_its_format(self) -> Self:
        if self.sprt and self.format != "sprt":
            raise ValueError(f'sprt: its bounds need format = "sprt", and this is a {self.format}')
        if self.rounds and self.format != "swiss":
            raise ValueError(f"rounds is for a Swiss: the length of a {self.format} is its pairs")
        if self.time and self.clock:
            raise ValueError("time and clock cannot go together: keep one")
        return self


def _require_in_place(
    table: Mapping[str, Any], own: Iterable[str], outer: list[str], place: str, header: str
) -> None:
    """In TOML, a key that is added at the end of the file falls into the last table."""
    for key in table:
        meant = None if key in own else meant_key(key, [*own, *outer])
        if meant in outer and meant not in own:
            what = "is a key" if meant == key else f"may mean {meant!r}, a key"
            raise InputError(
                f"{place}: {key!r:.60} {what} of the tournament: move it above {header}"
            )


def choose(given: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    word = re.sub(r"[\s_]+", "-", given.strip().lower()) if isinstance(given, str) else ""
    if word in choices:
        return word
    close = get_close_matches(word[:60], choices, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    raise ValueError(f"{given!r:.60} is not one of {', '.join(choices)}{hint}")
