"""Checks a tournament, and works out who meets whom."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from plyworks.inputs.where import Where
from plyworks.store.jobs import Submission
from plyworks.tournaments.settings import Field, assemble, game_title
from plyworks.tournaments.specification import (
    MAX_CONTESTANTS,
    Entrant,
    SprtSpecification,
    TournamentSpecification,
)
from plyworks.tournaments.starts import Starts, open_where, read_starts, seats_for_army
from plyworks_engine.errors import InputError
from plyworks_engine.game import Game
from plyworks_engine.games.specdescent.armies import parse_armies
from plyworks_engine.games.specdescent.game import SpecDescent
from plyworks_workers.tournaments.schedule import Schedule

SPECIFICATION = TournamentSpecification

DEFAULT_PAIRS = {"round-robin": 10, "gauntlet": 10, "swiss": 1, "sprt": 20_000}
MAX_TABLES = 20_000


def prepare(fields: Mapping[str, Any]) -> Submission:
    spec = TournamentSpecification.check(fields)
    game, where = open_where(spec)
    entrants = _entrants(spec)
    if any(entrant.army is not None for entrant in entrants):
        starts = Starts(spec.seats or seats_for_army(entrants[0].army or ""), [])
        armies = _own_armies(spec, game, where, entrants, starts.seats)
    else:
        starts, armies = read_starts(spec, game, where, default="random-setups"), None
    names = armies if armies and isinstance(spec.armies, list) else [it.name for it in entrants]
    _require_distinct(names, "armies" if isinstance(spec.armies, list) else "players")

    tables, table_count = _tables(spec, len(names), starts.seats)
    swiss_rounds = spec.rounds or math.ceil(math.log(len(names), 2))
    field = Field(
        format=spec.format,
        names=names,
        described=[],
        players=[],
        armies=armies,
        tables=tables,
        schedule=Schedule(starts.seats, math.factorial(starts.seats), table_count),
        pairs=spec.pairs or DEFAULT_PAIRS[spec.format],
        rounds=swiss_rounds if spec.format == "swiss" else 1,
        sprt=(spec.sprt or SprtSpecification.check({})).model_dump()
        if spec.format == "sprt"
        else None,
    )
    files: dict[str, bytes] = {}
    limits = spec.model_dump(include={"depth", "nodes", "time", "clock"}, exclude_none=True)
    for entrant in entrants:
        checked = entrant.player(limits)
        player, inputs = checked.to_player(game, spec.match is not None)
        field["players"].append(player)
        field["described"].append(checked.describe())
        files |= inputs

    # SpecDescent's setups are only armies, so its random ones go on to a drop for each seat.
    is_random = spec.openings in (None, "random-setups") and not (where.position or where.moves)
    drops = starts.seats if is_random and isinstance(game, SpecDescent) else 0
    random_plies = drops if spec.random_plies is None else spec.random_plies
    return assemble(
        "tournament", _title(spec, game, names), spec, game, field, starts, random_plies, files
    )


def _entrants(spec: TournamentSpecification) -> list[Entrant]:
    if not isinstance(spec.armies, list):
        return spec.players
    if not 2 <= len(spec.armies) <= MAX_CONTESTANTS:
        raise InputError(f"armies: list from 2 to {MAX_CONTESTANTS}, not {len(spec.armies)}")
    if len(spec.players) > 1 or any(player.army for player in spec.players):
        raise InputError(
            "armies: when the armies are the contestants, one player plays them all: keep one "
            "[[players]], or give each player its own `army` instead of this list"
        )
    (player,) = spec.players or [Entrant.check({"name": "engine"})]
    return [player.model_copy(update={"army": army}) for army in spec.armies]


def _own_armies(
    spec: TournamentSpecification, game: Game, where: Where, entrants: list[Entrant], seats: int
) -> list[str]:
    if not isinstance(game, SpecDescent):
        raise InputError("armies are for SpecDescent: Kamisado has none")
    if where.armies or where.position or where.moves or isinstance(spec.openings, list):
        raise InputError(
            "the contestants bring their own armies, so the games cannot also begin from given "
            "armies, a position, moves or a list of openings: use random_plies for variety"
        )
    armies = []
    for number, entrant in enumerate(entrants, start=1):
        place = "armies" if isinstance(spec.armies, list) else f"player {number}"
        if entrant.army is None:
            raise InputError(f"{place}: army is missing: give every player an army, or none")
        if "/" in entrant.army:
            raise InputError(
                f"{place}: {entrant.army!r:.60} is more than one army: a contestant has one, such "
                "as R2RN1, and whole setups belong in openings"
            )
        try:
            pieces = parse_armies("/".join([entrant.army] * seats), game.roster)[0]
        except InputError as error:
            cause = str(error).removeprefix("seat 1's ")
            raise InputError(f"{place}: {cause}") from None
        armies.append("".join(piece.label for piece in pieces))
    return armies


def _require_distinct(names: list[str], key: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"{key}: {name!r} comes twice: every contestant needs its own name")
        seen.add(name)


def _tables(spec: TournamentSpecification, count: int, seats: int) -> tuple[list[list[int]], int]:
    """The tables if they are known beforehand, and how many there are."""
    if spec.format == "sprt" and (count, seats) != (2, 2):
        raise InputError(
            "players: an SPRT compares exactly two, in games of two seats, with the new one "
            f"first; this has {count} in games of {seats}"
        )
    if count < seats:
        raise InputError(
            f"players: games of {seats} seats need at least {seats}, and this has {count}: begin "
            "each with [[players]]"
        )
    if spec.format == "swiss":
        return [], count // seats
    fixed = [0] if spec.format == "gauntlet" else []
    others, places = range(len(fixed), count), seats - len(fixed)
    if (tables := math.comb(len(others), places)) > MAX_TABLES:
        raise InputError(
            f"format: a {spec.format} of {count} has {tables:,} pairings, and the limit is "
            f'{MAX_TABLES:,}: use "swiss"'
        )
    return [[*fixed, *chosen] for chosen in combinations(others, places)], tables


def _title(spec: TournamentSpecification, game: Game, names: list[str]) -> str:
    kind = {"sprt": "SPRT", "swiss": "Swiss"}.get(spec.format, spec.format.replace("-", " "))
    noun = "armies" if isinstance(spec.armies, list) else "players"
    field = " against ".join(names) if len(names) == 2 else f"{len(names)} {noun}"
    return game_title(game.variant, [kind, field, *([f"{spec.match} matches"] * bool(spec.match))])
