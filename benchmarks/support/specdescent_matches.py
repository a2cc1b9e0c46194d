"""Tournament jobs between two SpecDescent players, from armies that a player might choose."""

import random
from typing import Any

from plyworks import Client
from plyworks_engine.games.specdescent.armies import ARMY_PRICE, affordable_armies
from plyworks_engine.games.specdescent.game import open_game

_UNSPENT = 2  # An army leaves at most this much of the price limit unused.


def army_openings(count: int, seats: int, seed: int) -> list[str]:
    """Different start positions. Each set of armies comes once with each army moving first."""
    game = open_game(None, None)
    choices = [
        letters
        for letters in affordable_armies(game.roster, seats)
        if sum(game.roster.types[it].price for it in letters) >= ARMY_PRICE[seats] - _UNSPENT
    ]
    rng = random.Random(seed)
    openings: dict[str, None] = {}
    while len(openings) < count:
        armies = [_with_supers(rng.choice(choices), rng) for _ in range(seats)]
        for first in range(seats):
            openings["/".join(armies[first:] + armies[:first])] = None
    return list(openings)[:count]


def _with_supers(letters: tuple[str, ...], rng: random.Random) -> str:
    return "".join(
        letter + ("" if letter in letters[:place] else rng.choice(["", "1", "2", "3"]))
        for place, letter in enumerate(letters)
    )


def play(
    client: Client, players: list[dict[str, Any]], pairs: int, seed: int = 1
) -> dict[str, Any]:
    """The result of a tournament with a seat for each player, and every seating of each opening."""
    specification = {
        "kind": "tournament",
        "game": "specdescent",
        "seats": len(players),
        "pairs": pairs,
        "seed": seed,
        "openings": army_openings(pairs, len(players), seed),
        "players": players,
    }
    result: dict[str, Any] = client.submit(specification).result()
    if forfeits := sum(row["forfeits"] for row in result["standings"]):
        raise RuntimeError(f"{forfeits} games were forfeited: {result['reasons']}")
    return result


def standing(result: dict[str, Any], name: str) -> dict[str, Any]:
    row: dict[str, Any] = next(row for row in result["standings"] if row["name"] == name)
    return row
