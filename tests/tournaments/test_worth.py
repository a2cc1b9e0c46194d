"""Pieces' worth from armies' ratings, and what else a summary says of armies and of a test."""

import numpy as np
import pytest
from rich.console import Console

from plyworks import kinds
from plyworks.kinds.tournament.view import present
from plyworks.kinds.tournament.worth import worth
from plyworks.present.terminal import draw
from plyworks.stats.pairs import expected_score
from plyworks.stats.ratings import Ratings, Row, fit
from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from tests.players.company import ugi_bot
from tests.tournaments.stage import engines, movers, tournament

# 100 Elo for each point of price, but the Bishop is worth one more than it costs.
TRUTH = {"S": 0, "N": 100, "B": 200, "R": 300, "1": 30, "3": 120}
ARMIES = ["R3N3S3", "R3N3B3", "R3RN3", "R3B3S3", "B3N3S3", "RNB", "R1N1B1", "B3BN3"]
ELO = np.array([sum(TRUTH[it] for it in army) for army in ARMIES], float)


def worth_of(armies, ratings):
    settings = {"armies": armies, "variant": ["specdescent"]}
    found = worth(settings, [{}] * len(armies), list(range(len(armies))), ratings)
    lines = {it["letter"]: it for it in found["pieces"]}
    return lines | {str(it["level"]): it for it in found["supers"]}


def exactly(elo):
    return Ratings(list(elo - elo.mean()), [], 0, [], 25 * np.eye(len(elo)))


def test_known_worths_are_found_again():
    found = worth_of(ARMIES, exactly(ELO))
    assert {name: it["elo"] for name, it in found.items()} == TRUTH
    assert (found["B"]["price"], found["B"]["fair_price"]) == (3, 4)


def test_a_piece_without_a_super_is_judged_without_one():
    armies = [it.replace("B3", "B").replace("B1", "B") for it in ARMIES]
    elo = np.array([sum(TRUTH[it] for it in army) for army in armies], float)
    bishop = worth_of(armies, exactly(elo))["B"]
    assert (bishop["elo"], bishop["played_elo"], bishop["fair_price"]) == (200, 80, 2.8)


def test_what_the_armies_cannot_tell_apart_is_left_open():
    found = worth_of(["R3N3S3", "R3N3B3"], exactly(np.array([0.0, 200.0])))
    assert {name: it["elo"] for name, it in found.items() if it["elo"] is not None} == {
        "S": 0,
        "B": 200,
    }


def test_the_intervals_hold_the_truth_about_nineteen_times_in_twenty():
    random, held = np.random.default_rng(1), []
    pairings = [(a, b) for a in range(len(ARMIES)) for b in range(len(ARMIES)) if a != b]
    for _ in range(100):
        chances = [expected_score(ELO[a] - ELO[b]) for a, b in pairings]
        rows = [
            Row(*it, 20, won)
            for it, won in zip(pairings, random.binomial(20, chances), strict=True)
        ]
        found = worth_of(ARMIES, fit(ARMIES, rows))
        held += [abs(found[it]["elo"] - TRUTH[it]) <= found[it]["elo_95"] for it in "NBR13"]
        held.append(abs(found["B"]["fair_price"] - 4) <= found["B"]["fair_price_95"])
    assert 0.92 < np.mean(held) < 0.99


def printed(result):
    console = Console(width=200, record=True, markup=False)
    with console.capture() as captured:
        console.print(*draw(present(result)))
    return captured.get()


def test_a_summary_keeps_typed_names_and_gives_endings_and_prices(stage):
    armies = ["NR2R", "m3ns3", "BBR"]
    specification = tournament(game="specdescent", armies=armies, pairs=1, players=movers(1))
    result = stage.play(specification).result
    assert {it["name"]: it["army"] for it in result["standings"]} == {
        "NR2R": "R2RN",
        "m3ns3": "M3NS3",
        "BBR": "RBB",
    }
    text = printed(result)
    assert all(f"{why} {count}" in text for why, count in result["reasons"].items())
    assert "M Mage" in text and "Super 3" in text


def test_a_key_stands_for_the_armies_however_they_are_typed():
    fields = {"game": "specdescent", "depth": 1}
    jobs = [kinds.prepare("tournament", fields | {"armies": [it, "RBB"]}) for it in ("NRR", "RRN")]
    assert jobs[0].digest() == jobs[1].digest()


def test_unequal_players_say_nothing_of_their_armies(stage):
    players = [it | {"army": army} for it, army in zip(movers(2), ("RRN", "RBB"), strict=True)]
    players[1] |= {"random": False, "depth": 1}
    assert (
        "worth" not in stage.play(tournament(game="specdescent", pairs=1, players=players)).result
    )


@pytest.mark.parametrize(("second", "has_worth"), [("good", True), ("resign", False)])
def test_bots_are_equal_only_with_one_command(stage, monkeypatch, second, has_worth):
    monkeypatch.setenv(OWNER_HOME_VARIABLE, "unused")
    players = [
        {"name": army, "army": army, "command": ugi_bot(conduct)["command"], "depth": 1}
        for army, conduct in (("RRN", "good"), ("RBB", second))
    ]
    terms = {"pairs": 1, "adjudication": {"max_plies": 6}}
    result = stage.play(tournament(game="specdescent", players=players, **terms)).result
    assert ("worth" in result) == has_worth


def test_an_sprt_has_one_elo(stage):
    played = stage.play(tournament(format="sprt", pairs=12, players=engines(3, 1)))
    result = played.result
    lead, elo = result["head_to_head"]["elo"], {it["name"]: it["elo"] for it in result["standings"]}
    assert elo["depth 3"] - elo["depth 1"] == pytest.approx(lead)
    text = printed(result)
    assert f"{lead:+.1f} ±" in text and "± 95%" not in text and "Moving first" not in text
    page = played.download("report.html").decode()
    assert f"{lead:+.1f} ±" in page and ">Elo</th>" not in page
