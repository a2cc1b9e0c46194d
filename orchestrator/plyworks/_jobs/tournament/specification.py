"""A tournament's keys, and the mistakes that can be seen in them alone."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from plyworks._jobs.specification import GameSpecification, Specification
from plyworks._players.specification import PlayerSpecification
from plyworks_engine.errors import InputError
from plyworks_engine.kamisado.match import LENGTHS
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
        has_limit = self.depth or self.nodes or self.time or self.clock
        is_pi2c = self.describe()["type"] == "pi2c"
        counted = {} if has_limit or is_pi2c else defaults
        return PlayerSpecification.check({**counted, **self._given()})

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
        require_known_keys(fields, [*cls.model_fields, *SprtSpecification.model_fields])
        if isinstance(fields.get("sprt"), Mapping):
            require_known_keys(fields["sprt"], SprtSpecification.model_fields, "sprt: ")
        players = fields.get("players", [])
        if not isinstance(players, list | tuple) or not all(isinstance(p, dict) for p in players):
            raise InputError("players must be a list of tables: begin each with [[players]]")
        for number, entry in enumerate(players, start=1):
            for key in entry.keys() & cls.model_fields.keys() - Entrant.model_fields.keys():
                if key != "armies":
                    raise InputError(
                        f"player {number}: {key!r} is a key of the tournament: move it above the "
                        "first [[players]]"
                    )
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


def require_known_keys(given: Iterable[object], known: Iterable[str], place: str = "") -> None:
    """Before any other check, since a misspelt key would otherwise be reported as missing."""
    known = list(known)
    for key in given:
        if key not in known:
            close = get_close_matches(str(key).lower(), known, n=1)
            close = ["pairs"] if key == "games" else close
            hint = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            raise InputError(f"{place}unknown key {key!r:.60}: {hint}")


def choose(given: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    word = re.sub(r"[\s_]+", "-", given.strip().lower()) if isinstance(given, str) else ""
    if word in choices:
        return word
    close = get_close_matches(word[:60], choices, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    raise ValueError(f"{given!r:.60} is not one of {', '.join(choices)}{hint}")
