"""Standings from results that are given, against figures worked out by hand."""

import pytest

from plyworks.kinds.tournament.standings import rate, standings
from plyworks.kinds.tournament.stored import Outputs, Pairs
from plyworks.kinds.tournament.tally import no_totals
from tests.tournaments.stage import movers, tournament

WAYS = {">": (1, 2), "=": (1, 1)}  # Which seat scores at home and away.


def ranked(results, format="round-robin", byes="", **options):
    """`a>b` is a pair that a won 2–0, and `a=b` one that was split."""
    names = sorted(set(results) - set(">= "))
    totals, pairs = no_totals(len(names)), []
    for first, sign, second in results.split():
        table = [names.index(first), names.index(second)]
        pairs.append(Pairs(list(zip([table, table[::-1]], WAYS[sign], strict=True)), True, 1))
        totals["sixths"][table[0]] += 12 if sign == ">" else 6
        totals["sixths"][table[1]] += 0 if sign == ">" else 6
    settings = {"names": names, "format": format, "armies": None, "options": options}
    settings |= {"schedule": [2, 2, 1], "pairs": 1}
    rounds = [{"tables": [], "byes": [names.index(it)]} for it in byes]
    outputs = Outputs(**dict.fromkeys(Outputs._fields))._replace(
        settings=settings, totals=totals, pairs=pairs, rounds=rounds
    )
    return {it["name"]: it for it in standings(outputs, *rate(outputs))}


def column(lines, key):
    return {name: line[key] for name, line in lines.items()}


def test_the_winner_of_their_own_games_ranks_first():
    lines = ranked("b>a a>c a>d b>c d>b c>d")
    assert column(lines, "rank") == {"b": 1, "a": 2, "c": 3, "d": 4}
    assert set(column(lines, "tie_break").values()) == {"head-to-head"}


def test_a_bot_does_not_share_its_rank_with_two_that_beat_it():
    lines = ranked("b>a c>a b=c a>d a>e a>f b=d e>b b>f c=e d>c c>f d=e f>d f>e")
    assert [lines[it]["points"] for it in "abc"] == [6, 6, 6]
    assert [lines[it]["rank"] for it in "abc"] == [3, 1, 1]


def test_sonneborn_berger_decides_when_their_own_games_were_level():
    results = "a=b a=c a>d b>c b=d c>d"  # Points: 4, 4, 3 and 1.
    lines = ranked(results)
    assert column(lines, "sonneborn_berger") == {"b": 11, "a": 9, "c": 6, "d": 4}
    assert (lines["b"]["rank"], lines["b"]["tie_break"]) == (1, "sonneborn-berger")
    assert column(ranked(results, tie_breaks=[]), "rank") == {"a": 1, "b": 1, "c": 3, "d": 4}


def test_a_circle_of_wins_shares_its_rank():
    assert set(column(ranked("a>b b>c c>a"), "rank").values()) == {1}


def test_buchholz_orders_a_swiss_and_counts_a_bye_as_oneself():
    lines = ranked("a>b c>d a>c b=e", "swiss", byes="ed")  # With byes: 4, 1, 2, 1 and 2.
    assert column(lines, "buchholz") == {"a": 3, "c": 5, "e": 3, "b": 6, "d": 3}
    assert list(lines) == list("acebd")


@pytest.mark.parametrize("given", ["Wins, Sonneborn–Berger", ["wins", "sonneborn_berger"]])
def test_a_tournament_chooses_its_tie_breaks(stage, given):
    played = stage.play(tournament(players=movers(3), tie_breaks=given))
    assert played.result["tie_breaks"] == ["wins", "sonneborn-berger"]
    assert b"sonneborn_berger,buchholz,tie_break" in played.download("standings.csv")
