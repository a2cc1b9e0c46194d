"""What a job of games keeps for its planner and its report, and how it is put together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NotRequired, TypedDict

from plyworks.kinds.tournament.openings import Starts
from plyworks.kinds.tournament.specification import MAX_GAMES, GamesSpecification
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.errors import InputError
from plyworks_workers.players.outside.program import Program
from plyworks_workers.players.settings import Player
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP, Schedule, Setup


class Participants(TypedDict):
    """Who plays, and whom."""

    format: str
    names: list[str]
    described: list[dict[str, Any]]  # The players, for results.
    players: list[Player]
    armies: list[str] | None
    tables: list[list[int]]
    schedule: Schedule
    pairs: int  # At each table, in each round.
    rounds: int
    sprt: dict[str, Any] | None
    knockout: NotRequired[dict[str, Any]]  # Its `seeds` and `extra_pairs`.


def assemble(
    kind: str,
    title: str,
    spec: GamesSpecification,
    game: Game,
    field: Participants,
    starts: Starts,
    random_plies: int,
    files: dict[str, bytes],
) -> Submission:
    schedule, openings_needed = field["schedule"], field["pairs"] * field["rounds"]
    total, used = count_games(schedule, openings_needed), starts.cut_to(openings_needed)
    setup = Setup(
        schedule=list(schedule),
        tables=field["tables"],
        players=field["players"],
        armies=field["armies"],
        seed=spec.seed,
        listed_openings=len(used.lines),
        random_plies=random_plies,
        target=game.match_lengths[spec.match] if spec.match else None,
        keeps_scores=kind == "selfplay",
    )
    is_varied = random_plies or not (starts.lines or field["armies"])
    settings = {
        **{key: value for key, value in field.items() if key not in ("players", "tables")},
        "variant": game.variant,
        "about": {"game": game.name, **game.describe()},
        "has_own_roster": spec.roster is not None,
        "title": spec.name,
        "options": spec.options(),
        "seed": spec.seed,
        "match": spec.match,
        "listed_openings": 0 if is_varied else len(used.lines),
        "different_openings": None if is_varied else max(used.different(), 1),
    }
    inputs = {SETUP: records.pack({**setup, **spec.terms()})} | used.inputs() | files
    job = Submission(kind, spec.name or title, total, settings, inputs)
    job = job.noting([*starts.notes, *spec.source_notes()])
    job = _extendable(job, starts) if kind == "tournament" else job
    job.settings["programs"] = list(map(program_of, field["players"]))
    return _with_new_defaults(job, schedule.seats == 3 and random_plies > 0)


def _with_new_defaults(job: Submission, is_fair_for_three: bool) -> Submission:
    """Its key still stands for the job that release 0.1.0 would have stored."""
    setup = records.unpack(job.inputs[SETUP]) | {"distinct_openings": True, "sandboxes": True}
    setup |= {"fair_for_three": True} if is_fair_for_three else {}
    if not setup["listed_openings"] and any(
        it.get("protocol") == "pi2c" for it in setup["players"]
    ):
        setup["pi2c_setups"] = True
    return replace(job, inputs=job.inputs | {SETUP: records.pack(setup)}, core=job.core or job)


def _extendable(job: Submission, starts: Starts) -> Submission:
    """It also holds what an extension needs. That does not make it another job for its key."""
    settings, inputs = dict(job.settings), dict(job.inputs)
    setup: Setup = records.unpack(inputs[SETUP])
    if len(setup["tables"]) > 1:
        setup["seeds_by_table"] = True
    if setup["listed_openings"] < len(starts.lines):
        setup["listed_openings"] = len(starts.lines)
        settings["listed_openings"] = len(starts.lines) if settings["listed_openings"] else 0
        settings["all_openings"] = starts.different()
        inputs |= starts.inputs()
    return replace(job, settings=settings, inputs=inputs | {SETUP: records.pack(setup)}, core=job)


def program_of(player: Player) -> str | None:
    """What chooses a player's moves, for the job's fingerprint. None is our engine as shipped."""
    if player["kind"] == "engine":
        return player.get("weights")
    if "command" in player and "version" not in player:
        return Program(player).version() or ""
    return player.get("version", "")


def count_games(schedule: Schedule, openings: int) -> int:
    total = openings * schedule.tables * schedule.games_a_pair
    if total > MAX_GAMES:
        raise InputError(
            f"pairs: that makes {total:,} games, and a job has at most {MAX_GAMES:,}"
        ).at("pairs")
    return total


def game_title(variant: Variant, words: Sequence[str]) -> str:
    game = variant.game if variant.rules is None else f"{variant.game} ({variant.rules})"
    return ", ".join([game, *words])
