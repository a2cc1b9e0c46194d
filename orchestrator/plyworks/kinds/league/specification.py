"""The options of a job that rates some of a league's entrants."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from plyworks.inputs.league_names import read_league_name
from plyworks.jobs.specification import Depth, Nodes, Specification, Texts, option
from plyworks.kinds.tournament.specification import (
    MAX_CONTESTANTS,
    Entrant,
    SprtSpecification,
    require_in_place,
)
from plyworks.players.specification import Clock, MoveSeconds
from plyworks_engine.errors import InputError

MAX_ENTRANTS = MAX_CONTESTANTS
LIMITS = ("depth", "nodes", "time", "clock")

# A league chooses its own pairings. A bot that cannot start must not hand out rating points.
ONLY_FOR_TOURNAMENTS = (
    *("format", "pairs", "rounds", "tie_breaks", "seeding", "extra_pairs", "on_failure"),
    *("sprt", *SprtSpecification.model_fields),
)


class Aim(Specification):
    precision: Annotated[float, Field(ge=1, le=1000)] = option(
        "Play until each entrant's elo_95 is at most this.", 30, metavar="ELO"
    )
    max_games: Annotated[int, Field(ge=2, le=200_000)] = option(
        "Stop after this many games for each entrant, however precise.", 10_000
    )


class LeagueSpecification(Aim):
    league: str = option("The league's name.", ...)
    players: Annotated[list[Entrant], Field(max_length=MAX_ENTRANTS)] = option(
        "A table for each new entrant.", []
    )
    entrants: Texts | None = option("The names of earlier entrants to rate further.")
    game: str | None = option("If given, it must be the league's game.")
    rules: str | None = option("If given, it must be the league's rule set.")
    depth: Depth | None = option("Plies for each move, for players with no limit of their own.")
    nodes: Nodes | None = option("The same in nodes.")
    time: MoveSeconds | None = option("The same in seconds.", metavar="SECONDS")
    clock: Clock | None = option("The same as a clock, such as 3+2.")

    @classmethod
    def check(cls, fields: Mapping[str, Any]) -> Self:
        players = fields.get("players", [])
        if not isinstance(players, list) or not all(isinstance(it, dict) for it in players):
            message = "players must be a list of tables: begin each with [[players]]"
            raise InputError(message).at("players")
        for index, entry in enumerate(players):
            own, header = Entrant.model_fields, "the first [[players]]"
            require_in_place(entry, own, list(Aim.model_fields), header, "players", index)
        return super().check(fields)

    @field_validator("league")
    @classmethod
    def _check_league(cls, name: str) -> str:
        return read_league_name(name)

    @model_validator(mode="after")
    def _has_somebody(self) -> Self:
        if not (self.players or self.entrants):
            message = "there is nobody to rate: begin each new entrant with [[players]]"
            raise InputError(message).at("players")
        return self

    @property
    def named_entrants(self) -> list[str]:
        return [self.entrants] if isinstance(self.entrants, str) else self.entrants or []
