"""A tournament that goes on from another: more pairs, more players, or without some hosts."""

import json
from collections.abc import Iterator
from typing import Any

from plyworks.kinds.tournament.contestants import enter, tables_of, title_of
from plyworks.kinds.tournament.provenance import Provenance
from plyworks.kinds.tournament.settings import count_games, program_of
from plyworks.kinds.tournament.specification import MAX_CONTESTANTS, Entrant, TournamentExtension
from plyworks.kinds.tournament.stored import read_stored
from plyworks.store.jobs import ENDED_STATES, JobRecord, JobStore, Submission
from plyworks_engine.api.capabilities import Armies, Trainable
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import is_built_in, open_game
from plyworks_workers.players.settings import is_outside
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.tournaments import stored
from plyworks_workers.tournaments.schedule import SETUP, Schedule, Setup
from plyworks_workers.tournaments.stored import StoredGame

MAX_INHERITED_GAMES = 1_000_000

# What leaves each format's earlier games as they would have been.
_CHANGES = {
    "round-robin": ("pairs", "add", "without_hosts"),
    "gauntlet": ("pairs", "add", "without_hosts"),
    "sprt": ("pairs", "without_hosts"),
    "swiss": ("rounds",),
}


def extension_keys(store: JobStore, job: JobRecord) -> list[str]:
    _require_extendable(job)
    setup: Setup = store.read_part(job.id, "input", SETUP)
    _require_known_bots(store, job, setup)
    _can_keep_games(job, setup)
    changes = _CHANGES[job.settings["format"]]
    return [it for it in changes if it == "without_hosts" or not _final_verdict(store, job)]


def extend(store: JobStore, job: JobRecord, extension: TournamentExtension) -> Submission:
    settings = job.settings
    _require_sense(store, job, extension)
    setup: Setup = store.read_part(job.id, "input", SETUP)
    _require_known_bots(store, job, setup)
    before, old_tables = Schedule(*setup["schedule"]), setup["tables"]
    found = store.redis.hscan_iter(keys.job(job.id, "input"), count=10)
    inputs = {name.decode(): it for name, it in sorted(found)}
    inputs = {
        name: it for name, it in inputs.items() if not name.startswith(stored.INHERITED_PREFIX)
    }

    sizes = extension.model_dump(include={"pairs", "rounds"}, exclude_none=True)
    settings |= sizes | {"options": settings["options"] | sizes, "extends": job.id}
    if settings["different_openings"]:
        settings["different_openings"] = settings.get(
            "all_openings", settings["different_openings"]
        )
    if hosts := {*settings.get("without_hosts", ()), *_hosts(store, job, extension)}:
        settings["without_hosts"] = sorted(hosts)
    keeps_games = _can_keep_games(job, setup)
    title = job.title
    if extension.add:
        game = open_game(Variant(*settings["variant"]))
        inputs |= _add_players(extension.add, game, settings, setup)
        title = settings["title"] or title_of(
            game, settings["format"], settings["names"], settings["match"]
        )
    after = Schedule(*setup["schedule"])
    total = count_games(after, settings["pairs"] * settings["rounds"])
    places = {tuple(table): place for place, table in enumerate(setup["tables"])}

    def renumbered() -> Iterator[tuple[int, StoredGame]]:
        for index, played in read_stored(store, job.id):
            _, opening, table, seating = before.fixture(index)
            table = places[tuple(old_tables[table])] if old_tables else table
            if played.extras.get("host") not in hosts:
                yield (opening * after.tables + table) * after.games_a_pair + seating, played

    setup["inherited"], games = stored.inherited_inputs(renumbered() if keeps_games else ())
    inputs |= games | {SETUP: records.pack(setup)}
    kept = settings["programs"]
    settings["programs"] = [*kept, *map(program_of, setup["players"][len(kept) :])]
    notes = [note for it in extension.add or () for note in it.source_notes or ()]
    if not keeps_games:
        notes.append(f"Job {job.id} does not record what made its games, so they are played again.")
    # The new job has guests' games too, which may have to be replaced one day.
    shares = {
        guest: it | {"replaced": 0}
        for guest, it in job.guest_work.items()
        if it["items"] and stored.guest_host(guest) not in hosts
    }
    fields = {"guest_work": json.dumps(shares)} if shares else {}
    return Submission("tournament", title, total, settings, inputs, fields).noting(notes)


def _require_known_bots(store: JobStore, job: JobRecord, setup: Setup) -> None:
    """Otherwise a joined machine could learn the hash of any file on this one."""
    for player in setup["players"]:
        if not store.approvals.allow_hashing(player):
            raise InputError(
                f"job {job.id} cannot be extended here, since its bot {player['name']!r} was not "
                "submitted on this machine: extend it where it was submitted, or submit a new job"
            )


def _can_keep_games(job: JobRecord, setup: Setup) -> bool:
    """Whether new games would be of the same rules and players. A changed bot is refused."""
    game = open_game(Variant(*job.settings["variant"]))
    now = list(map(program_of, setup["players"]))
    if not job.settings["programs"]:  # The job does not record them.
        has_own_files = any(is_outside(it) and "source" not in it for it in setup["players"])
        has_shipped_weights = None in now and Trainable.of(game).shipped_weights(
            setup["schedule"][0]
        )
        return is_built_in(game.name) and not has_own_files and not has_shipped_weights
    for name, before, after in zip(
        job.settings["names"], job.settings["programs"], now, strict=True
    ):
        if before and after and before != after:
            raise InputError(
                f"job {job.id} cannot be extended, since the bot {name!r} has changed: it was "
                f"{before}, and is now {after}. Restore it, or submit a new job"
            )
    return True


def _require_extendable(job: JobRecord) -> None:
    form = job.settings["format"]
    if job.state not in ENDED_STATES:
        raise InputError(f"job {job.id} is still {job.state}: wait for it, or cancel it first")
    if form not in _CHANGES:
        raise InputError(f"job {job.id} is a {form}, which cannot be extended")
    if job.done > MAX_INHERITED_GAMES:
        raise InputError(f"job {job.id} has more than the limit of {MAX_INHERITED_GAMES:,} games")


def _final_verdict(store: JobStore, job: JobRecord) -> str | None:
    verdict = (store.read_part(job.id, "output", "sprt") or {}).get("verdict")
    return verdict if job.state == "done" and verdict in ("H0", "H1") else None


def _require_sense(store: JobStore, job: JobRecord, extension: TournamentExtension) -> None:
    _require_extendable(job)
    settings, form = job.settings, job.settings["format"]
    given = [name for name, value in extension if value]
    takes = " or ".join(_CHANGES[form])
    if stray := next((it for it in given if it not in _CHANGES[form]), None):
        raise InputError(f"job {job.id} is of format {form}, which takes {takes}").at(stray)
    for name in ("pairs", "rounds"):
        if name in given and getattr(extension, name) < settings[name]:
            message = f"{name} is the new total, and job {job.id} has {settings[name]:,} already"
            raise InputError(message).at(name)
    if job.state != "done" or "without_hosts" in given:
        return
    if verdict := _final_verdict(store, job):
        raise InputError(f"job {job.id} has its verdict, {verdict}, which more pairs cannot change")
    is_longer = any(getattr(extension, name) != settings.get(name) for name in given)
    if not is_longer and not store.read_part(job.id, "output", "totals").get("left_out"):
        size = _CHANGES[form][0]
        others = " or add a player" if "add" in _CHANGES[form] else ""
        message = f"job {job.id} has played all those games: raise {size} above {settings[size]:,}"
        raise InputError(message + others).at(size)


def _hosts(store: JobStore, job: JobRecord, extension: TournamentExtension) -> set[str]:
    given = extension.without_hosts or []
    names = {it.strip() for it in (given.split(",") if isinstance(given, str) else given)} - {""}
    if not names:
        return names
    provenance = Provenance(store, job)
    known = [it["name"] for it in provenance.document()["hosts"]]
    if "flagged" in names and "flagged" not in known:
        if not provenance.flags:
            raise InputError(f"job {job.id} has flagged no host").at("without_hosts")
        names = (names - {"flagged"}) | provenance.flags.keys()
    if unknown := min(names.difference(known), default=None):
        message = f"no host {unknown!r:.60} has played in job {job.id}: it has {', '.join(known)}"
        raise InputError(message).at("without_hosts")
    return names


def _add_players(
    added: list[Entrant], game: Game, settings: dict[str, Any], setup: Setup
) -> dict[str, bytes]:
    """Changes the settings and the setup, and gives the players' entries for the input."""
    seats, games_a_pair, tables = setup["schedule"]
    if len(settings["names"]) + len(added) > MAX_CONTESTANTS:
        raise InputError(f"a job has at most {MAX_CONTESTANTS} contestants").at("add")
    files: dict[str, bytes] = {}
    for index, entrant in enumerate(added):
        with placed("add", index):
            player, described, inputs = enter(
                entrant, settings["options"], game, setup["schedule"][0]
            )
            if entrant.name in settings["names"]:
                raise InputError(f"{entrant.name!r} is playing already: choose another name").at(
                    "name"
                )
            if (entrant.army is None) != (setup["armies"] is None):
                raise InputError("give every player an army, or none").at("army")
            if entrant.army is not None and setup["armies"]:
                setup["armies"].append(Armies.of(game).read_army(entrant.army, seats))
        setup["players"].append(player)
        settings["names"].append(entrant.name)
        settings["described"].append(described)
        files |= inputs
    setup["tables"], count = tables_of(settings["format"], len(settings["names"]), seats)
    settings["schedule"] = setup["schedule"] = [seats, games_a_pair, count]
    settings["armies"] = setup["armies"]
    if tables == 1:  # With one table, the two ways of seeding games are the same.
        setup["seeds_by_table"] = True
    return files
