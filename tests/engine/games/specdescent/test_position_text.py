import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyworks_engine.errors import ImpossiblePositionError, InputError, UnreadablePositionError
from tests.engine.games.specdescent.samples import GAME, fuzz, play, random_positions

TWO_SEATS = "R2@b4+R+N1/M3@c5+N+S3 b12/- 1 4"
THREE_SEATS = "R1@a8+N@c3/out/B1@h2+S a12c4/-/- 3 0 1w1/0/2"


def test_every_position_of_random_play_comes_back_from_its_text():
    for position in random_positions(games=2):
        assert position.game.parse_position(position.text) == position
        assert re.fullmatch(r"[A-Za-z][A-Za-z0-9@+/ -]*", position.text)


def test_the_text_shows_pieces_trails_seat_and_count():
    position = play("R2RN1/M3NS3", "R2@b1 M3@c5 b1b2 c5d6 b2b4")
    assert position.text == "R2@b4+R+N1/M3@d6+N+S3 b12/c5 2 5"


@pytest.mark.parametrize(
    "typed", [TWO_SEATS.lower(), "  N1 + R + R2 @ B4 / M3@c5+N+S3\tb2b14 / - 1  4\r\n"]
)
def test_case_order_and_stray_spaces_do_not_matter(typed):
    assert GAME.parse_position(typed).text == TWO_SEATS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "two or three seats"),
        ("obpkyrgn/8/8/8/8/8/8/NGRYKPBO 1 -", "two or three seats"),
        ("R@a1/R@h8", "needs 4 fields"),
        ("R@a1/R@h8/S -/-/- 1 0", "needs 5 fields .*Supers left"),
        ("R@a1/R@h8 - 1 0", "the trails need one part for each of 2 seats"),
        ("R@a9/R@h8 -/- 1 0", "seat 1: 'r@a9' is not a piece"),
        ("R@a1/R@h8 -/a 1 0", "seat 2: 'a' is not a trail"),
        ("R@a1/R@h8 -/- w 0", "the seat to move is 'w'"),
        ("R@a1/R@h8 -/- 1 -1", "not a whole number"),
        ("R/R/R -/-/- 1 0 2/x/2", "seat 2: 'x' is not a count of Supers"),
        pytest.param("R/R -/- 1 " + "0" * 5_000, "longer than 1,000", id="too long"),
    ],
)
def test_an_unreadable_text_is_refused_with_the_cause_and_an_example(text, cause):
    with pytest.raises(UnreadablePositionError, match=cause) as refusal:
        GAME.parse_position(text)
    example = re.search("An example is '(.*)'", str(refusal.value))[1]
    assert GAME.parse_position(example).text == example


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("R@a1/S@a1 -/- 1 0", "2 pieces stand on a1"),
        ("X@a1/S -/- 1 0", "seat 1: unknown piece 'X'"),
        ("S/Q+Q -/- 1 0", "seat 2: it costs 18"),
        ("S+S+S+S/S -/- 1 0", "it has 4 pieces"),
        ("S1+S2/S -/- 1 0", "only one piece of a type"),
        ("S+S+S/S a1/- 1 0", "whole army is still in hand"),
        ("out/out -/- 1 0", "every seat is out"),
        ("S/S -/- 3 0", "there are 2 seats"),
        ("out/S/S -/-/- 1 0 0/2/2", "seat 1 is to move, but it is out"),
        ("out/S/S a1/-/- 2 0 0/2/2", "it is out, so write '-'"),
        ("S/S -/- 1 129", "drawn after 128"),
        ("S/S/S -/-/- 1 0 3/2/2", "at most 2 Supers"),
        ("S/S/S -/-/- 1 0 2w1/2/2", "only between its two Supers"),
        ("S/S/S -/-/- 1 0 1w3/2/2", "at most 2 moves"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(text, cause):
    with pytest.raises(ImpossiblePositionError, match=cause):
        GAME.parse_position(text)


@pytest.mark.parametrize(
    ("line", "start", "moves"),
    [
        ("RRN/MNS", "R+R+N/M+N+S -/- 1 0", []),
        ("RRN / MNS, 1. R@a1, M@h8", "R+R+N/M+N+S -/- 1 0", ["R@a1", "M@h8"]),
        (TWO_SEATS, TWO_SEATS, []),
        (f"{TWO_SEATS} 3. b4 b7", TWO_SEATS, ["b4 b7"]),
        (f"{THREE_SEATS}; S@a1", THREE_SEATS, ["S@a1"]),
        ("R@a1 M@h8", None, ["R@a1", "M@h8"]),
    ],
)
def test_a_line_is_split_into_its_start_and_its_moves(line, start, moves):
    position, rest = GAME.split_line(line)
    assert (position and position.text, GAME.split_moves(rest)) == (start, moves)


@fuzz
@given(
    st.sampled_from([TWO_SEATS, THREE_SEATS, "R2RN1/M3NS3"]),
    st.integers(0, len(THREE_SEATS)),
    st.integers(0, 3),
    st.text(max_size=2) | st.text("RSahw0189@+/- ", max_size=3),
)
def test_a_damaged_text_is_refused_or_read_as_a_sound_position(text, start, length, patch):
    try:
        position, _ = GAME.split_line(text[:start] + patch + text[start + length :])
    except InputError:
        return
    if position is not None:
        assert GAME.parse_position(position.text) == position
        assert bool(position.legal_moves()) == (position.outcome is None)
