"""Enters players in a tournament, and works out who meets whom."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from plyworks.kinds.tournament.settings import game_title
from plyworks.kinds.tournament.specification import Entrant
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError
from plyworks_workers.players.settings import Player

MAX_TABLES = 20_000


def enter(
    entrant: Entrant, options: Mapping[str, Any], game: Game, seats: int | None = None
) -> tuple[Player, dict[str, Any], dict[str, bytes]]:
    """Under a tournament's options: its plain form, its description, and its part of the input."""
    limits = {key: options[key] for key in ("depth", "nodes", "time", "clock") if key in options}
    checked = entrant.player(limits)
    player, inputs = checked.to_player(game, "match" in options, seats)
    if options.get("on_failure") == "forfeit" and player["kind"] == "bot":
        player["forfeits_if_absent"] = True
    more: dict[str, Any] = {"version": player["version"]} if "version" in player else {}
    if player["kind"] == "engine":
        more |= {"weights": player["weights"][:16]} if "weights" in player else {}
        more |= {"options": player["options"]} if "options" in player else {}
    return player, checked.describe() | more, inputs


def tables_of(form: str, count: int, seats: int) -> tuple[list[list[int]], int]:
    """The tables if they are known beforehand, and how many there are."""
    if form == "sprt" and (count, seats) != (2, 2):
        raise InputError(
            "players: an SPRT compares exactly two, in games of two seats, with the new one "
            f"first; this has {count} in games of {seats}"
        ).at("players")
    if count < seats:
        raise InputError(
            f"players: games of {seats} seats need at least {seats}, and this has {count}: begin "
            "each with [[players]]"
        ).at("players")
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


def title_of(
    game: Game, form: str, names: list[str], match: str | None, noun: str = "players"
) -> str:
    kind = {"sprt": "SPRT", "swiss": "Swiss"}.get(form, form.replace("-", " "))
    field = " against ".join(names) if len(names) == 2 else f"{len(names)} {noun}"
    return game_title(game.variant, [kind, field, *([f"{match} matches"] * bool(match))])
