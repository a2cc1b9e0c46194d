"""Checks a tournament, and works out who meets whom."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from plyworks.inputs.where import Where
from plyworks.kinds.tournament.contestants import enter, tables_of, title_of
from plyworks.kinds.tournament.openings import Starts, open_where, random_plies_of, read_starts
from plyworks.kinds.tournament.settings import Participants, assemble
from plyworks.kinds.tournament.specification import (
    DEFAULT_EXTRA_PAIRS,
    DEFAULT_PAIRS,
    MAX_CONTESTANTS,
    Entrant,
    SprtSpecification,
    TournamentSpecification,
)
from plyworks.players.specification import require_willing
from plyworks.store.jobs import JobStore, Submission
from plyworks_engine.api.capabilities import Armies
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import titles
from plyworks_workers.queue.members import Members
from plyworks_workers.tournaments.schedule import Schedule

PairUp = Callable[[str, int, int], tuple[list[list[int]], int]]


def prepare(spec: TournamentSpecification, pair_up: PairUp = tables_of) -> Submission:
    game, where = open_where(spec)
    entrants = _entrants(spec)
    if any(entrant.army is not None for entrant in entrants):
        starts = Starts(spec.seats or Armies.of(game).seats_for_army(entrants[0].army or ""), [])
        armies = _own_armies(spec, game, where, entrants, starts.seats)
    else:
        starts, armies = read_starts(spec, game, where, default="random-setups"), None
    names = armies if armies and isinstance(spec.armies, list) else [it.name for it in entrants]
    require_distinct(names, "armies" if isinstance(spec.armies, list) else "players")

    tables, table_count = pair_up(spec.format, len(names), starts.seats)
    swiss_rounds = spec.rounds or math.ceil(math.log(len(names), 2))
    field = Participants(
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
    if spec.format == "knockout":
        extra_pairs = DEFAULT_EXTRA_PAIRS if spec.extra_pairs is None else spec.extra_pairs
        field["knockout"] = {"seeds": list(range(len(names))), "extra_pairs": extra_pairs}
        field["rounds"] = len(names) - 1  # Its ties, which take their turns at one table.
    files: dict[str, bytes] = {}
    options = spec.options()
    for index, entrant in enumerate(entrants):
        with placed("players", index):
            player, described, inputs = enter(entrant, options, game, starts.seats)
        field["players"].append(player)
        field["described"].append(described)
        files |= inputs

    random_plies = random_plies_of(spec, game, where, starts.seats, spec.random_plies)
    noun = "armies" if isinstance(spec.armies, list) else "players"
    typed = [" ".join(it.split()) for it in spec.armies] if isinstance(spec.armies, list) else names
    title = title_of(game, spec.format, typed, spec.match, noun)
    job = assemble("tournament", title, spec, game, field, starts, random_plies, files)
    # Results show the armies as typed. The idempotency key uses their standard notation.
    return replace(job, settings=job.settings | {"names": typed})


def admit(store: JobStore, submission: Submission) -> None:
    settings, workers = submission.settings, Members(store.redis).alive()
    if any("version" in player for player in settings["described"]):
        require_willing(workers)
    hosts = {it.host for it in workers if it.role == "worker"}
    if hosts and hosts <= set(settings.get("without_hosts", ())):
        message = "that leaves out every host that has workers: start one elsewhere first"
        raise InputError(message).at("without_hosts")
    if job_id := settings["options"].get("seeding"):
        settings["knockout"]["seeds"] = seeds_from(store, job_id, settings["names"])


def _entrants(spec: TournamentSpecification) -> list[Entrant]:
    if not isinstance(spec.armies, list):
        return spec.players
    if not 2 <= len(spec.armies) <= MAX_CONTESTANTS:
        raise InputError(f"armies: list from 2 to {MAX_CONTESTANTS}, not {len(spec.armies)}").at(
            "armies"
        )
    if len(spec.players) > 1 or any(player.army for player in spec.players):
        raise InputError(
            "armies: when the armies are the contestants, one player plays them all: keep one "
            "player, or give each player its own army instead of this list"
        ).at("armies")
    (player,) = spec.players or [Entrant.check({"name": "engine"})]
    return [player.model_copy(update={"army": army}) for army in spec.armies]


def _own_armies(
    spec: TournamentSpecification, game: Game, where: Where, entrants: list[Entrant], seats: int
) -> list[str]:
    if game.example_armies is None:
        others = titles(lambda it: it.example_armies)
        raise InputError(f"armies are for {others}: {game.title} has none").at("armies")
    if where.armies or where.position or where.moves or spec.listed_openings is not None:
        raise InputError(
            "the contestants bring their own armies, so the games cannot also begin from given "
            "armies, a position, moves or a list of openings: use random_plies for variety"
        ).at(spec.start_key if spec.listed_openings is None else "openings")
    armies = []
    for index, entrant in enumerate(entrants):
        is_listed = isinstance(spec.armies, list)
        place = "armies" if is_listed else f"player {index + 1}"
        key: tuple[str | int, ...] = ("armies",) if is_listed else ("players", index, "army")
        if entrant.army is None:
            raise InputError(f"{place}: army is missing: give every player an army, or none").at(
                *key
            )
        if "/" in entrant.army:
            raise InputError(
                f"{place}: {entrant.army!r:.60} is more than one army: a contestant has one, such "
                f"as {game.example_armies.partition('/')[0]}, and whole setups belong in openings"
            ).at(*key)
        try:
            armies.append(Armies.of(game).read_army(entrant.army, seats))
        except InputError as error:
            raise InputError(f"{place}: {error}").at(*key) from None
    return armies


def require_distinct(names: list[str], key: str) -> None:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            message = f"{key}: {name!r} comes twice: every contestant needs its own name"
            raise InputError(message).at(key, index, "name")
        seen.add(name)


def seeds_from(store: JobStore, job_id: str, names: Sequence[str]) -> list[int]:
    """Players are matched by name. Those who were not in that job come last, in their own order."""
    from plyworks.kinds.tournament.report import report

    try:
        job = store.read(job_id.strip().lower())
        if job.kind != "tournament":
            raise InputError(f"job {job.id} is of kind {job.kind}, and has no standings")
        if job.state != "done":
            raise InputError(f"job {job.id} is {job.state}, so its standings are not final")
        places = {it["name"]: n for n, it in enumerate(report(store, job)["standings"])}
        if places.keys().isdisjoint(names):
            raise InputError(f"none of these players is in job {job.id}: their names must match")
    except InputError as error:
        raise error.reworded(f"seeding: {error}").at("seeding") from None
    return sorted(range(len(names)), key=lambda it: places.get(names[it], len(places)))
