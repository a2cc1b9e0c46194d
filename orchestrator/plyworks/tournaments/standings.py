"""Standings, the crosstable and ratings, from the counts of a tournament's games."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from plyworks.tournaments.outputs import Outputs, Pairs
from plyworks.tournaments.stats.ratings import Ratings, Row, fit
from plyworks.tournaments.stored_games import as_points
from plyworks.tournaments.swiss import bye_points, count_byes
from plyworks_workers.tournaments.stored import sixths

_OUTCOMES = {1: "wins", 0.5: "draws", 0: "losses"}


def duels(pairs: Pairs) -> Iterator[Row]:
    """Each game as results between two. With three seats, equal points make a draw."""
    for contestants, scorers in pairs.games:
        for early, late in combinations(range(len(contestants)), 2):
            lead = (scorers >> early & 1) - (scorers >> late & 1)
            yield Row(contestants[early], contestants[late], 1, (1 + lead) / 2)


def results_by_seat(outputs: Outputs) -> dict[tuple[int, int], Counter[str]]:
    """The wins, draws and losses of whoever moved first, for each first and second."""
    results: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for pairs in outputs.pairs:
        for duel in duels(pairs):
            results[duel.first, duel.second][_OUTCOMES[duel.points]] += pairs.times
    return dict(sorted(results.items()))


def rate(outputs: Outputs) -> tuple[list[int], Ratings | None]:
    """The contestants that have played, and their ratings in that order."""
    rated = sorted({it for pairs in outputs.pairs for it in pairs.games[0][0]})
    places = {contestant: place for place, contestant in enumerate(rated)}
    clusters = [
        ([Row(places[a], places[b], *rest) for a, b, *rest in duels(pairs)], pairs.times)
        for pairs in outputs.pairs
    ]
    rows = [Row(a, b, times, p * times) for members, times in clusters for a, b, _, p in members]
    names = [outputs.settings["names"][it] for it in rated]
    return rated, fit(names, rows, clusters) if rated else None


def standings(outputs: Outputs, rated: list[int], ratings: Ratings | None) -> list[dict[str, Any]]:
    settings, totals = outputs.settings, outputs.totals
    records: dict[int, Counter[str]] = defaultdict(Counter)
    for pairs in outputs.pairs:
        for contestants, scorers in pairs.games:
            for seat, contestant in enumerate(contestants, start=1):
                outcome = {6: "wins", 0: "losses"}.get(sixths(scorers, seat), "draws")
                records[contestant][outcome] += pairs.times
    elo = dict(zip(rated, ratings.elo, strict=True)) if ratings else {}
    elo_95 = dict(zip(rated, ratings.elo_95, strict=True)) if ratings else {}
    byes = count_byes(outputs.rounds)

    lines = []
    for number, name in enumerate(settings["names"]):
        games, points = records[number].total(), as_points(totals["sixths"][number])
        lines.append(
            {
                "name": name,
                "games": games,
                "points": points,
                **{outcome: records[number][outcome] for outcome in _OUTCOMES.values()},
                "score": points / games if games else None,
                "elo": elo.get(number),
                "elo_95": elo_95.get(number),
                "forfeits": sum(totals["forfeits"].get(str(number), {}).values()),
                **({"army": settings["armies"][number]} if settings["armies"] else {}),
                **({"byes": byes[number]} if settings["format"] == "swiss" else {}),
            }
        )

    seats, games_a_pair, _ = settings["schedule"]
    bye = bye_points(settings["pairs"], games_a_pair, seats)

    def merit(line: dict[str, Any]) -> tuple[float, ...]:
        # In a gauntlet the first player has the most games, so points would always rank it first.
        points = 0 if settings["format"] == "gauntlet" else line["points"]
        return line["games"] > 0, points + bye * line.get("byes", 0), round(line["elo"] or 0, 3)

    lines.sort(key=merit, reverse=True)
    merits = [merit(line) for line in lines]
    return [{"rank": merits.index(merit(line)) + 1, **line} for line in lines]


def crosstable(outputs: Outputs) -> list[dict[str, Any]]:
    results: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for (first, second), counts in results_by_seat(outputs).items():
        results[first, second] += counts
        results[second, first].update(
            wins=counts["losses"], draws=counts["draws"], losses=counts["wins"]
        )
    counted = pair_counts(outputs)
    names = outputs.settings["names"]
    return [
        {
            "name": names[one],
            "opponent": names[other],
            "games": counts.total(),
            "points": as_points(6 * counts["wins"] + 3 * counts["draws"]),
            **{outcome: counts[outcome] for outcome in _OUTCOMES.values()},
            "pairs": counted.get((one, other)),
        }
        for (one, other), counts in sorted(results.items())
    ]


def pair_counts(outputs: Outputs) -> dict[tuple[int, int], list[int]]:
    """How many complete pairs gave 0, ½, 1, 1½ and 2 points. Only games of two seats have them."""
    counts: dict[tuple[int, int], list[int]] = {}
    for pairs in outputs.pairs:
        if pairs.is_complete and len(pairs.games) == 2:
            ((one, other), home), (_, away) = pairs.games
            half_points = (sixths(home, 1) + sixths(away, 2)) // 3
            counts.setdefault((one, other), [0] * 5)[half_points] += pairs.times
            counts.setdefault((other, one), [0] * 5)[4 - half_points] += pairs.times
    return counts
