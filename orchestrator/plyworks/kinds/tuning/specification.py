"""A tune's keys, and the mistakes that can be seen in them alone."""

from collections.abc import Mapping
from copy import copy
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from plyworks.jobs.specification import Specification, option
from plyworks.kinds.tournament.specification import (
    AdjudicationSpecification,
    Entrant,
    GamesSpecification,
    TournamentSpecification,
    choose,
    require_in_place,
)
from plyworks.players.specification import MAX_OPTIONS, Clock, RandomPlies
from plyworks_engine.errors import InputError

MAX_PARAMETERS = MAX_OPTIONS  # So that a player can be given the result.

_Value = Annotated[float, Field(ge=-1e15, le=1e15)]
_NARROWEST = 1e-9
_TYPES = {"integer": "int", "spin": "int", "double": "float"}


def _as_in_a_tournament(name: str) -> Any:
    return copy(TournamentSpecification.model_fields[name])


class ParameterSpecification(Specification):
    name: Annotated[str, Field(max_length=100)] = option("The option's name.", ...)
    start: _Value = option("The value to start from.", ...)
    min: _Value = option("The lowest value to try.", ...)
    max: _Value = option("The highest value to try.", ...)
    type: Literal["int", "float"] | None = option(
        "Whether the value is a whole number.",
        usual="int, unless start, min or max has a decimal point",
    )
    c_end: Annotated[float, Field(ge=0, le=1e15)] | None = option(
        "SPSA's final perturbation: how far each side of the last pair is from the current value.",
        usual="15% of the range",
    )
    r_end: Annotated[float, Field(ge=0, le=100)] | None = option(
        "SPSA's final learning rate: the step for a win in the last pair, as a share of c_end.",
        usual="2/√pairs, at most 0.2",
    )

    @model_validator(mode="before")
    @classmethod
    def _read_type_from_spelling(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping) or fields.get("type") is not None:
            return fields
        has_point = any(type(fields.get(key)) is float for key in ("start", "min", "max"))
        return {**fields, "type": "float" if has_point else "int"}

    @field_validator("type", mode="before")
    @classmethod
    def _check_type(cls, given: Any) -> str:
        return choose(_TYPES.get(str(given).lower(), given), ("int", "float"))

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not name.strip() or not name.isprintable():
            raise ValueError(f"{name!r} cannot be a name: use printable characters on one line")
        return " ".join(name.split())

    @model_validator(mode="after")
    def _has_a_start_within_a_range(self) -> Self:
        name, span = repr(self.name), f"{self.min:.15g} to {self.max:.15g}"
        if self.max - self.min < _NARROWEST and not self.min == self.start == self.max:
            raise InputError(f"{name} has the range {span}: min must be below max").at("min")
        if not self.min <= self.start <= self.max:
            message = f"{name} has the start {self.start:.15g}, outside its range {span}"
            raise InputError(message).at("start")
        for key in ("min", "max"):
            if self.type == "int" and not getattr(self, key).is_integer():
                raise InputError(f"{name} is an int, so its {key} must be whole").at(key)
        return self


class TuneSpecification(GamesSpecification):
    pairs: Annotated[int, Field(ge=1, le=10**8)] = option(
        "The budget: openings, each played from every seat.", 1000
    )
    closing_pairs: Annotated[int, Field(ge=0, le=10**7)] = option(
        "So many more, of the tuned values against the start.", 0
    )
    random_plies: RandomPlies | None = _as_in_a_tournament("random_plies")
    clock: Clock | None = _as_in_a_tournament("clock")
    scale_clocks: bool = _as_in_a_tournament("scale_clocks")
    adjudication: AdjudicationSpecification | None = _as_in_a_tournament("adjudication")
    log: bool = _as_in_a_tournament("log")
    players: list[Entrant] = option(
        "One table: our engine, a UGI or UCI bot, or a Python player.", []
    )
    parameters: Annotated[list[ParameterSpecification], Field(max_length=MAX_PARAMETERS)] = option(
        "A table for each option to tune.", []
    )
    openbench: Annotated[str, Field(max_length=2**20)] | None = option(
        "More parameters, as OpenBench's lines: name, type, start, min, max, c_end, r_end. "
        "Fishtest's have no type.",
        file="text",
    )

    @classmethod
    def check(cls, fields: Mapping[str, Any]) -> Self:
        for key in fields:
            if key in TournamentSpecification.model_fields and key not in cls.model_fields:
                raise InputError(f"{key} is for a tournament: leave it out of a tune").at(key)
        fields, known = dict(fields), [it for it in cls.model_fields if it != "armies"]
        for key, model in (("players", Entrant), ("parameters", ParameterSpecification)):
            tables = fields.get(key, [])
            if not isinstance(tables, list | tuple) or not all(type(it) is dict for it in tables):
                hint = ", or give OpenBench's lines as openbench" * (key == "parameters")
                message = f"{key} must be a list of tables: begin each with [[{key}]]{hint}"
                raise InputError(message).at(key)
            fields[key] = list(tables)
            for index, table in enumerate(tables):
                require_in_place(table, model.model_fields, known, "the first table", key, index)
        return super().check(fields)
