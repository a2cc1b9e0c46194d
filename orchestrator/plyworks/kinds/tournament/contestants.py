"""Turns a tournament's players into stored contestants, and lists the pairings between them."""

import json
import math
from collections.abc import Mapping
from hashlib import sha256
from itertools import combinations
from pathlib import Path
from typing import Any, cast

from plyworks.jobs.submission import with_fingerprint
from plyworks.kinds.tournament.settings import game_title, program_of
from plyworks.kinds.tournament.specification import Entrant
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError
from plyworks_workers.players.outside.permission import read_bots
from plyworks_workers.players.settings import Player
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.schedule import SETUP

MAX_TABLES = 20_000


def enter(
    entrant: Entrant, options: Mapping[str, Any], game: Game, seats: int | None = None
) -> tuple[Player, dict[str, Any], dict[str, bytes]]:
    """Returns a player's settings for the workers, its description, and its input files."""
    limits = {key: options[key] for key in ("depth", "nodes", "time", "clock") if key in options}
    checked = entrant.player(limits).for_game(game)
    player, inputs = checked.to_player(game, "match" in options, seats)
    if options.get("on_failure") == "forfeit" and player["kind"] == "bot":
        player["forfeits_if_absent"] = True
    more: dict[str, Any] = {"version": player["version"]} if "version" in player else {}
    if player["kind"] == "engine":
        more |= {"weights": player["weights"][:16]} if "weights" in player else {}
        more |= {"options": player["options"]} if "options" in player else {}
    return player, checked.describe() | more, inputs


def tables_of(form: str, count: int, seats: int) -> tuple[list[list[int]], int]:
    """Returns the pairings if they are known beforehand, and how many there are."""
    if form == "sprt" and (count, seats) != (2, 2):
        raise InputError(
            "players: an SPRT compares exactly two, in games of two seats, with the new one "
            f"first; this has {count} in games of {seats}"
        ).at("players")
    require_enough(count, seats)
    if form == "knockout":
        if seats != 2:
            message = f"format: a knockout needs games of two seats, and these have {seats}"
            raise InputError(message).at("format")
        return [], 1
    if form == "swiss":
        return [], count // seats
    fixed = [0] if form == "gauntlet" else []
    others, places = range(len(fixed), count), seats - len(fixed)
    if (tables := math.comb(len(others), places)) > MAX_TABLES:
        raise InputError(
            f"format: a {form} of {count} has {tables:,} pairings, and the limit is "
            f'{MAX_TABLES:,}: use "swiss"'
        ).at("format")
    return [[*fixed, *chosen] for chosen in combinations(others, places)], tables


def require_enough(count: int, seats: int) -> None:
    if count < seats:
        raise InputError(
            f"players: games of {seats} seats need at least {seats}, and this has {count}: begin "
            "each with [[players]]",
            code="too_few_players",
            seats=seats,
            players=count,
        ).at("players")


def title_of(
    game: Game, form: str, names: list[str], match: str | None, noun: str = "players"
) -> str:
    kind = {"sprt": "SPRT", "swiss": "Swiss"}.get(form, form.replace("-", " "))
    field = " against ".join(names) if len(names) == 2 else f"{len(names)} {noun}"
    return game_title(game.variant, [kind, field, *([f"{match} matches"] * bool(match))])


def note_listed_bots(submission: Submission, path: Path) -> None:
    """Adds the named bots to the job's fingerprint. Refuses any that has since changed."""
    players = records.unpack(submission.inputs[SETUP])["players"]
    if not (names := sorted({it["bot"] for it in players if "bot" in it})) or not path.exists():
        return
    listed, settings = read_bots(path), submission.settings
    now = {name: _identity(listed[name]) for name in names if name in listed}
    for name, before in settings.get("listed_bots", {}).items():
        if now.get(name) != before and "league" in settings:
            raise InputError(
                f"the bot {name!r} of {path} has changed since it joined the league. Restore it, "
                "or take its entrants out of play with `plyworks league retire`"
            )
        if now.get(name) != before:
            raise InputError(
                f"job {settings['extends']} cannot be extended, since the bot {name!r} of {path} "
                "has changed. Restore it, or submit a new job"
            )
    settings["listed_bots"] = now
    with_fingerprint(submission)


def _identity(entry: dict[str, Any]) -> str:
    version = program_of(cast(Player, entry | {"kind": "outside"}))
    variables = {name: it for name, it in entry["env"].items() if name != "PATH"}
    parts = [version, variables, *map(entry.get, ("command", "address", "options"))]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
