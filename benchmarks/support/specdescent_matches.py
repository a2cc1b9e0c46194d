"""Tournament jobs between SpecDescent players, from armies that a player might choose."""

import random
import statistics
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Figure
from plyworks import Client
from plyworks_engine.games.specdescent.armies import ARMY_PRICE, affordable_armies
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.roster import Roster

SECONDS_A_MOVE = 0.01

_UNSPENT = 2  # An army leaves at most this much of the price limit unused.


def army_openings(count: int, seats: int, seed: int, roster_file: Path | None = None) -> list[str]:
    """Different start positions. Each set of armies comes once with each army moving first."""
    roster = open_game(None, roster_file.read_text() if roster_file else None).roster
    choices = [
        letters
        for letters in affordable_armies(roster, seats)
        if sum(roster.types[it].price for it in letters) >= ARMY_PRICE[seats] - _UNSPENT
    ]
    rng = random.Random(seed)
    openings: dict[str, None] = {}
    while len(openings) < count:
        armies = [_with_supers(rng.choice(choices), roster, rng) for _ in range(seats)]
        for first in range(seats):
            openings["/".join(armies[first:] + armies[:first])] = None
    return list(openings)[:count]


def _with_supers(letters: tuple[str, ...], roster: Roster, rng: random.Random) -> str:
    def level(letter: str) -> str:
        return rng.choice(["", "1", "2", "3"][: len(roster.types[letter].supers) + 1])

    return "".join(it + ("" if it in letters[:at] else level(it)) for at, it in enumerate(letters))


def rival_player(engine: Path) -> dict[str, Any]:
    """Another version's `plyworks` command as a UGI bot, which keeps no time in reserve."""
    program = str(engine.absolute())
    # It compiles its searches now, and not in its first game.
    warm_up = [program, "perft", "specdescent", "1", "--armies", "RRN/MNS"]
    subprocess.run(warm_up, check=True, capture_output=True)
    return {
        "name": "rival",
        "time": SECONDS_A_MOVE,
        "command": [program, "engine", "specdescent"],
        "options": {"MoveOverhead": 0},
        "margin": 5,  # A late answer is a slow machine, and no sign of weakness.
        "start_timeout": 120,
    }


def play(
    client: Client,
    players: list[dict[str, Any]],
    pairs: int,
    seed: int = 1,
    roster: Path | None = None,
    **options: object,
) -> dict[str, Any]:
    """The result of a tournament with a seat for each player, and every seating of each opening."""
    specification = {
        "game": "specdescent",
        "seats": len(players),
        "pairs": pairs,
        "seed": seed,
        "openings": army_openings(pairs, len(players), seed, roster),
        "players": players,
    }
    if roster:
        specification["roster"] = roster
    job = client.tournament(specification | options)
    result: dict[str, Any] = {**job.result(), "records": list(job.games())}
    if forfeits := sum(row["forfeits"] for row in result["standings"]):
        raise RuntimeError(f"{forfeits} games were forfeited: {result['reasons']}")
    return result


def standing(result: dict[str, Any], name: str) -> dict[str, Any]:
    row: dict[str, Any] = next(row for row in result["standings"] if row["name"] == name)
    return row


def lead(result: dict[str, Any], name: str, label: str, target: float) -> Iterator[Figure]:
    row, duel = standing(result, name), result["head_to_head"]
    elo = duel["elo"] if duel["name"] == name else -duel["elo"]
    yield Figure(f"{label}, +{row['wins']} ={row['draws']} −{row['losses']}", elo, "Elo", target)
    yield Figure("  give or take, at 95%", duel["elo_95"])


def share_of_three(result: dict[str, Any], name: str, label: str) -> Iterator[Figure]:
    """An opening's games are not independent, so the interval is over openings."""
    points, games = Counter[int](), Counter[int]()
    for game in result["records"]:
        points[game["pair"]] += game["points"][game["players"].index(name)]
        games[game["pair"]] += 1
    shares = [100 * points[it] / games[it] for it in games]
    yield from mean_share(f"{label}, {result['games']} games", shares, 40)


def mean_share(label: str, shares: list[float], target: float | None = None) -> Iterator[Figure]:
    """From a percentage for each opening."""
    yield Figure(label, statistics.mean(shares), "%", target)
    yield Figure(
        "  give or take, at 95%", 1.96 * statistics.stdev(shares) / len(shares) ** 0.5, "%"
    )
