"""Checks a tune, and enters its player once for each part that it plays."""

import math
from dataclasses import replace
from typing import Any

from plyworks.kinds.tournament.contestants import enter
from plyworks.kinds.tournament.openings import open_where, random_plies_of, read_starts
from plyworks.kinds.tournament.settings import Participants, assemble, game_title
from plyworks.kinds.tuning.openbench import read_lines
from plyworks.kinds.tuning.specification import (
    MAX_PARAMETERS,
    ParameterSpecification,
    TuneSpecification,
)
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError, placed
from plyworks_engine.weights.parameters import parameter_named, read_parameters
from plyworks_workers.players.settings import Player, folded
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP, Schedule
from plyworks_workers.tournaments.spsa import (
    CURRENT,
    LEAST_WHOLE_SHIFT,
    MINUS,
    PLUS,
    Parameter,
    Tuning,
)

_PARTS = ("+", "-", " tuned", " at the start", " so far", " at the start again")  # By contestant.

# Far bolder than OpenBench's habit, which is made for 10⁵ games. With these, chance alone moves a
# value by about half its range, and a budget of hundreds can cross it.
_C_END_OF_RANGE, _R_END_OF_ONE_PAIR, _MOST_R_END = 0.15, 2.0, 0.2


def prepare(spec: TuneSpecification) -> Submission:
    game, where = open_where(spec)
    starts = read_starts(spec, game, where, default="random-setups")
    player, described, files = _player(spec, game, starts.seats)
    parameters = _parameters(spec, game, player)
    if player["kind"] == "bot":
        player["ranges"] = {it.name: [it.min, it.max] for it in parameters}
    names = [player["name"] + it for it in _PARTS[: 2 * starts.seats]]
    field = Participants(
        format="tune",
        names=names,
        described=[described] * len(names),
        players=[player | {"name": name} for name in names],
        armies=None,
        tables=[[PLUS, MINUS, CURRENT][: starts.seats]],
        schedule=Schedule(starts.seats, math.factorial(starts.seats), tables=1),
        pairs=spec.pairs + spec.closing_pairs,
        rounds=1,
        sprt=None,
    )
    what = parameters[0].name if len(parameters) == 1 else f"{len(parameters):,} parameters"
    title = game_title(game.variant, [f"tuning {what} of {player['name']}"])
    plies = random_plies_of(spec, game, where, starts.seats, spec.random_plies)
    job = assemble("tune", title, spec, game, field, starts, plies, files)
    tuning = {"tuning": Tuning(parameters=parameters, pairs=spec.pairs)}
    setup = records.pack(records.unpack(job.inputs[SETUP]) | tuning)
    return replace(job, settings=job.settings | tuning, inputs=job.inputs | {SETUP: setup})


def _player(
    spec: TuneSpecification, game: Game, seats: int
) -> tuple[Player, dict[str, Any], dict[str, bytes]]:
    if len(spec.players) != 1:
        message = (
            f"players: a tune has one [[players]], which plays itself, not {len(spec.players)}"
        )
        raise InputError(message).at("players")
    with placed("players", 0):
        if spec.players[0].army is not None:
            raise InputError("a tuned player keeps no army: give armies instead").at("army")
        player, described, files = enter(spec.players[0], spec.options(), game, seats)
        if described["type"] in ("random", "pi2c"):
            raise InputError(
                f"{player['name']!r} has no options: tune our engine or a UGI or UCI bot"
            )
    return player, described, files


def _parameters(spec: TuneSpecification, game: Game, player: Player) -> list[Parameter]:
    found: dict[str, Parameter] = {}
    fixed = set(map(folded, player.get("options", {})))

    def add(given: ParameterSpecification) -> None:
        if len(found) == MAX_PARAMETERS:
            raise InputError(f"a tune has at most {MAX_PARAMETERS:,} parameters")
        if player["kind"] == "engine":
            given = _as_the_engine_has_it(given, game)
        if folded(given.name) in found:
            raise InputError(f"the parameter {given.name!r} comes twice: keep one").at("name")
        if folded(given.name) in fixed:
            message = f"{given.name!r} is also among the player's options: keep one"
            raise InputError(message).at("name")
        found[folded(given.name)] = _with_gains(given, spec.pairs)

    for index, table in enumerate(spec.parameters):
        with placed("parameters", index):
            add(table)
    with placed("openbench"):
        for number, line in read_lines(spec.openbench or ""):
            with placed(line=number):
                add(line)
        if spec.openbench is not None and len(found) == len(spec.parameters):
            raise InputError("openbench: there is no parameter on any of its lines")
    if not found:
        message = "parameters are missing: add one, with its name, start, min and max"
        raise InputError(message).at("parameters")
    return list(found.values())


def _as_the_engine_has_it(given: ParameterSpecification, game: Game) -> ParameterSpecification:
    with placed("name"):
        name = parameter_named(game, given.name).name
    for key in ("min", "max"):
        with placed(key):
            read_parameters(game, {name: f"{getattr(given, key):.15g}"})
    return given.model_copy(update={"name": name, "type": "int"})


def _with_gains(given: ParameterSpecification, pairs: int) -> Parameter:
    is_whole = given.type == "int"
    c_end = given.c_end or _C_END_OF_RANGE * (given.max - given.min)
    if given.c_end == 0 or given.min == given.max:
        c_end = 0.0
    elif is_whole and None in (given.c_end, given.r_end):
        c_end = max(c_end, LEAST_WHOLE_SHIFT)  # Our defaults are for the shift as played.
    usual = min(_R_END_OF_ONE_PAIR / math.sqrt(pairs), _MOST_R_END)
    r_end = usual if given.r_end is None else given.r_end
    return Parameter(given.name, given.start, given.min, given.max, is_whole, c_end, r_end)
