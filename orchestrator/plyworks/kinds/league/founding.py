"""A league's first job. It holds the league's terms, and rates the players after the anchor."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from plyworks.jobs.submission import with_fingerprint
from plyworks.kinds.league.builds import Build, notes_on, require_keepable
from plyworks.kinds.league.pool import Task
from plyworks.kinds.league.specification import ONLY_FOR_TOURNAMENTS, Aim
from plyworks.kinds.tournament import submission as tournament
from plyworks.kinds.tournament.contestants import require_enough
from plyworks.kinds.tournament.specification import MAX_OPENINGS, TournamentSpecification
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games import open_game
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP


def prepare(name: str, fields: Mapping[str, Any]) -> Submission:
    """`fields` are a tournament's, and those of `Aim`."""
    aim = Aim.check({key: it for key, it in fields.items() if key in Aim.model_fields})
    apart = (*ONLY_FOR_TOURNAMENTS, *Aim.model_fields)
    terms = {key: it for key, it in fields.items() if key not in apart}
    # A gauntlet's standings are in the order of their ratings, as a league's are.
    spec = TournamentSpecification.check(terms | {"format": "gauntlet", "pairs": MAX_OPENINGS})
    require_keepable(spec.players)
    job = tournament.prepare(spec, _no_tables)
    settings, setup = job.settings, records.unpack(job.inputs[SETUP])
    job.inputs[SETUP] = records.pack(setup | {"is_league": True})

    game, builds = open_game(Variant(*settings["variant"])), []
    for index, player in enumerate(setup["players"]):
        army = setup["armies"][index] if setup["armies"] else None
        with placed("players", index):
            own_name, described = settings["names"][index], settings["described"][index]
            builds.append(Build.of(game, own_name, player, army, described))
    settings["league"] = Task(
        name=name,
        founder=None,
        builds=[it.digest for it in builds],
        engines=[it.engine for it in builds],
        brought=list(range(len(builds))),
        first_goal=1,
        precision=aim.precision,
        max_games=aim.max_games,
    )
    notes = [*settings.get("input_notes", ()), *notes_on(builds)]
    if unused := [key for key in ONLY_FOR_TOURNAMENTS if key in fields]:
        notes.append(f"A league chooses its own games, so it does not use {', '.join(unused)}.")
    title = f"{name}: {listed(settings['names'])}"
    total = aim.max_games * (len(builds) - 1)
    return with_fingerprint(replace(job, kind="league", title=title, total=total).noting(notes))


def listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 3 else f"{len(names)} entrants"


def _no_tables(form: str, count: int, seats: int) -> tuple[list[list[int]], int]:
    """Each task brings its own table. An anchor alone plays no games, so it needs no company."""
    if not count:
        raise InputError(
            "players: a league needs at least its anchor: begin it with [[players]]"
        ).at("players")
    if count > 1:
        require_enough(count, seats)
    return [], 1
