"""Changing one's mind at a table, and the words that a table uses."""

from random import Random

import pytest

from plyworks.play.lobby.movement import movement_words
from plyworks.play.lobby.view import result_sentence
from plyworks.play.session import UntimelyError
from plyworks_engine.errors import InputError
from plyworks_engine.games.specdescent.betza import BetzaError, parse_pattern
from tests.play.helpers import in_play, seated

RIDES = "and may repeat the same leap from each empty square"


def test_an_army_with_a_piece_put_back_is_not_locked_in_but_stands_when_the_time_is_up():
    table = seated()
    me, rival = table.players
    table.choose_army(me, "RRN", 1)
    with pytest.raises(InputError, match="exactly 3 pieces"):
        table.choose_army(me, "RR", 2)
    table.choose_army(me, "RR", 2, is_ready=False)
    table.choose_army(rival, "QSS", 3)
    assert (table.phase, me.is_ready) == ("armies", False)
    table.advance(table.phase_ends)
    assert (table.phase, me.army, me.is_army_dealt) == ("supers", "RRN", False)


def test_a_late_change_is_told_what_was_locked_in():
    table = in_play("R2RN/QSS")
    me = table.players[0]
    with pytest.raises(UntimelyError, match="too late to change your army: R2RN is locked in"):
        table.choose_army(me, "RR", 1, is_ready=False)
    with pytest.raises(UntimelyError, match="too late to change your Supers: R2RN is locked in"):
        table.give_supers(me, "RRN", False, 1)


@pytest.mark.parametrize(("armies", "plies"), [("RRN/RRN", 128), ("RS/RS/RS", 192)])
def test_a_draw_without_captures_is_told_in_plies(armies, plies):
    table = in_play(armies)
    fields = table.game.text.split()
    table.game.text = " ".join([*fields[:3], str(plies), *fields[4:]])
    assert result_sentence(table) == f"A draw: {plies} plies have passed without a capture."


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("FfW", "steps one square forward or diagonally"),
        ("Q", "slides any distance in any direction"),
        ("WfR3", "steps one square back or sideways; slides up to 3 squares forward"),
        ("BN", "slides any distance diagonally; leaps like a knight in any direction"),
        ("NN", f"leaps like a knight in any direction, {RIDES}"),
        ("fD2", f"leaps 2 squares forward, {RIDES}, up to 2 leaps in all"),
        ("flFbFrW", "steps one square right, diagonally back or forward-left"),
        ("ffN", "leaps 2 forward and 1 to either side"),
        ("llC", "leaps 1 forward and 3 left, or 1 back and 3 left"),
        ("Z", "leaps 3 squares and 2 across in any direction"),
    ],
)
def test_a_pattern_in_words(pattern, words):
    assert movement_words(parse_pattern(pattern)) == words


def test_patterns_that_differ_never_read_alike():
    random, patterns = Random(1), set()
    while len(patterns) < 2_000:
        terms = [
            "".join(random.choices("fblrsv", k=random.randrange(3)))
            + random.choice("WFDNAHCZGKRBQ")
            + random.choice(["", "", "0", "2", "3", "6"])
            for _ in range(random.randint(1, 3))
        ]
        try:
            patterns.add(parse_pattern(" ".join(terms)))
        except BetzaError:
            continue
    assert len(set(map(movement_words, patterns))) == len(patterns)
