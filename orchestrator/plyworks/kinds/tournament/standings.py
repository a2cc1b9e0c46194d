"""Standings, the crosstable and ratings, from the counts of a tournament's games."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby
from typing import Any

from plyworks.kinds.tournament.bracket import Bracket, rounds_survived
from plyworks.kinds.tournament.stored import Outputs, Pairs, as_points
from plyworks.kinds.tournament.swiss import bye_points, count_byes
from plyworks.kinds.tournament.tie_breaks import (
    USUAL_TIE_BREAKS,
    Figure,
    Meeting,
    buchholz,
    sonneborn_berger,
    split,
)
from plyworks.results import CrosstableCell, Standing
from plyworks.stats.pairs import Estimate, estimate
from plyworks.stats.ratings import Ratings, Row, fit
from plyworks_workers.tournaments.stored import sixths

Results = dict[
    tuple[int, int], list[int]
]  # One contestant's wins, draws and losses against another.


def _duels(pairs: Pairs) -> Iterator[tuple[int, int, int]]:
    """Each game as results between two: the earlier mover, the later, and its lead of 1, 0 or -1.

    With three seats, equal points make a draw.
    """
    for contestants, scorers in pairs.games:
        for early, late in combinations(range(len(contestants)), 2):
            lead = (scorers >> early & 1) - (scorers >> late & 1)
            yield contestants[early], contestants[late], lead


def rows_of(pairs: Pairs) -> list[Row]:
    """Those of one such pair."""
    return [Row(first, second, 1, (1 + lead) / 2) for first, second, lead in _duels(pairs)]


def results_by_seat(outputs: Outputs) -> Results:
    """Those of whoever moved first, for each first and second."""
    results: Results = defaultdict(lambda: [0, 0, 0])
    for pairs in outputs.pairs:
        for first, second, lead in _duels(pairs):
            results[first, second][1 - lead] += pairs.times
    return dict(sorted(results.items()))


def rate(outputs: Outputs) -> tuple[list[int], Ratings | None]:
    """The contestants that have played, and their ratings in that order."""
    rated = sorted({it for pairs in outputs.pairs for it in pairs.games[0][0]})
    places = {contestant: place for place, contestant in enumerate(rated)}
    clusters = [
        ([Row(places[a], places[b], n, points) for a, b, n, points in rows_of(it)], it.times)
        for it in outputs.pairs
    ]
    rows = [Row(a, b, times, p * times) for members, times in clusters for a, b, _, p in members]
    names = [outputs.settings["names"][it] for it in rated]
    if not rated:
        return rated, None
    ratings, share = fit(names, rows, clusters), outputs.distinct_share()
    ratings = ratings._replace(
        elo_95=[it / share**0.5 for it in ratings.elo_95],
        covariance=None if ratings.covariance is None else ratings.covariance / share,
    )
    duel = head_to_head(outputs)
    if duel and outputs.settings.get("sprt"):
        # A test is about the Elo of its pairs. The fit's is wider where moving first matters.
        ratings = ratings._replace(elo=[duel.elo / 2, -duel.elo / 2], elo_95=[duel.elo_95 / 2] * 2)
    elif duel and 0 < abs(duel.elo) <= duel.elo_95 and ratings.elo_95[0] < abs(ratings.elo[0]):
        # The fit's error bar is an approximation, and must not show a lead that the pairs do not.
        ratings = ratings._replace(elo_95=[abs(ratings.elo[0] / duel.elo) * duel.elo_95] * 2)
    return rated, ratings


def head_to_head(outputs: Outputs) -> Estimate | None:
    """The first player's lead, if there are only two."""
    if len(outputs.settings["names"]) != 2 or not (counts := pair_counts(outputs).get((0, 1))):
        return None
    return estimate([it * outputs.distinct_share() for it in counts])


def standings(outputs: Outputs, rated: list[int], ratings: Ratings | None) -> list[Standing]:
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

    lines: list[Standing] = []
    for number, name in enumerate(settings["names"]):
        games, points = records[number].total(), as_points(totals["sixths"][number])
        lines.append(
            {
                "rank": 0,  # Known once every line is.
                "name": name,
                "games": games,
                "points": points,
                "wins": records[number]["wins"],
                "draws": records[number]["draws"],
                "losses": records[number]["losses"],
                "score": points / games if games else None,
                "elo": elo.get(number),
                "elo_95": elo_95.get(number),
                "forfeits": sum(totals["forfeits"].get(str(number), {}).values()),
            }
        )
        if settings["armies"]:
            lines[-1]["army"] = settings["armies"][number]
        if settings["format"] == "swiss":
            lines[-1]["byes"] = byes[number]

    groups = _by_progress(outputs.bracket, lines) if outputs.bracket else _by_merit(outputs, lines)
    ranked: list[Standing] = []
    for group in groups:
        rank = len(ranked) + 1
        ranked += [{**lines[it], "rank": rank} for it in group]
    return ranked


def tie_breaks_of(settings: Mapping[str, Any]) -> Sequence[str]:
    usual = USUAL_TIE_BREAKS.get(settings["format"], ())
    chosen: Sequence[str] = settings["options"].get("tie_breaks", usual)
    return chosen


def _by_progress(bracket: Bracket, lines: list[Standing]) -> Iterator[list[int]]:
    """Those who went out in one round share a rank."""
    for seed, contestant in enumerate(bracket["seeds"], start=1):
        lines[contestant]["seed"] = seed
    survived = rounds_survived(bracket)
    ordered = sorted(bracket["seeds"], key=lambda it: -survived[it])
    return (list(group) for _, group in groupby(ordered, survived.__getitem__))


def _by_merit(outputs: Outputs, lines: list[Standing]) -> Iterator[list[int]]:
    """The groups that share a rank. Their lines gain the figures of the tie-breaks."""
    settings, rules = outputs.settings, tie_breaks_of(outputs.settings)
    seats, games_a_pair, _ = settings["schedule"]
    byes, bye = count_byes(outputs.rounds), bye_points(settings["pairs"], games_a_pair, seats)
    points = [it + 6 * bye * byes[n] for n, it in enumerate(outputs.totals["sixths"])]
    games = settings["pairs"] * games_a_pair
    meetings = _meetings(outputs)
    # A bye counts as an even result against players with its own total.
    faced = [
        own | {n: Meeting(*[byes[n] * games * (seats - 1)] * 2)} for n, own in enumerate(meetings)
    ]
    figures: dict[str, Sequence[Figure]] = {
        "sonneborn-berger": [sonneborn_berger(own, points) for own in faced],
        "buchholz": [buchholz(own, points, games) for own in faced],
        "wins": [it["wins"] for it in lines],
        "elo": [round(it["elo"] or 0, 3) for it in lines],
    }

    def merit(contestant: int) -> tuple[bool, Figure]:
        # In a gauntlet the first player has the most games, so points would always rank it first.
        by = figures["elo"] if settings["format"] == "gauntlet" else points
        return lines[contestant]["games"] > 0, by[contestant]

    for _, level in groupby(sorted(range(len(lines)), key=merit, reverse=True), merit):
        for group, rule in split(list(level), rules, figures, meetings):
            for it in group if settings["format"] in USUAL_TIE_BREAKS else ():
                lines[it]["sonneborn_berger"] = float(figures["sonneborn-berger"][it])
                lines[it]["buchholz"] = float(figures["buchholz"][it])
                lines[it]["tie_break"] = rule
            yield group


def _meetings(outputs: Outputs) -> list[dict[int, Meeting]]:
    meetings: list[dict[int, Meeting]] = [{} for _ in outputs.settings["names"]]
    for (one, other), (wins, draws, losses) in _results_both_ways(outputs).items():
        meetings[one][other] = Meeting(wins + draws + losses, 2 * wins + draws)
    return meetings


def _results_both_ways(outputs: Outputs) -> Results:
    results: Results = defaultdict(lambda: [0, 0, 0])
    for pairs in outputs.pairs:
        for first, second, lead in _duels(pairs):
            results[first, second][1 - lead] += pairs.times
            results[second, first][1 + lead] += pairs.times
    return results


def crosstable(outputs: Outputs) -> list[CrosstableCell]:
    results, counted = _results_both_ways(outputs), pair_counts(outputs)
    names = outputs.settings["names"]
    return [
        {
            "name": names[one],
            "opponent": names[other],
            "games": wins + draws + losses,
            "points": as_points(6 * wins + 3 * draws),
            "wins": wins,
            "draws": draws,
            "losses": losses,
            "pairs": counted.get((one, other)),
        }
        for (one, other), (wins, draws, losses) in sorted(results.items())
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
