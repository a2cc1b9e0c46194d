"""Reading clocks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks_engine.errors import InputError
from plyworks_workers.players.clocks import (
    MAX_SECONDS,
    PRESETS,
    TimeControl,
    parse_clock,
    parse_players_clock,
    standard_clock,
    thinking_time,
)

seeded = settings(derandomize=True, deadline=None, max_examples=200)


@pytest.mark.parametrize(
    ("text", "base", "increment"),
    [
        ("3+2", 180, 2),
        ("3:2", 180, 2),
        ("3|2", 180, 2),
        (" 3 + 2 ", 180, 2),
        ("1,5:0", 90, 0),
        ("1.5+0", 90, 0),
        ("15+10", 900, 10),
        ("1:30+2", 90, 2),
        ("10s+0.1", 10, 0.1),
        ("10 S + 100 ms", 10, 0.1),
        ("2m+0,5s", 120, 0.5),
        ("5 min", 300, 0),
    ],
)
def test_a_clock_is_minutes_and_then_seconds_unless_it_has_units(text, base, increment):
    assert parse_clock(text) == TimeControl(base, increment)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1:30", r"ambiguous: write 1\+30 .* or 1:30\+0"),
        ("10+0.1", r"ambiguous: write 10s\+0.1 .* or 10m\+0.1"),
        ("5", r"ambiguous: write 5\+0 .* or 5s"),
        ("1,500s+0", "ambiguous: write 1500 or 1.500"),
        ("0+2", "no base"),
        ("25h+0", "24 hours"),
        ("", "cannot read"),
        ("-3+2", "cannot read"),
        ("40/60+1", "cannot read"),
        ("3 fortnights", "cannot read"),
    ],
)
def test_a_doubtful_clock_is_refused_with_its_readings(text, message):
    with pytest.raises(InputError, match=message):
        parse_clock(text)


def test_the_presets_are_specdescents_table():
    tables = {2: "2:0 2:1 3:0 3:2 4:0 4:2 5:0 5:3 6:0 7:0", 3: "1.5:0 2:0 2:1 3:0 3:2 4:0 4:2"}
    assert {n: tuple(map(parse_clock, row.split())) for n, row in tables.items()} == PRESETS


@seeded
@given(st.text() | st.text("0123456789.,+:| smh'", max_size=12))
def test_any_text_is_refused_or_is_a_clock_within_the_limits(text):
    try:
        control = parse_clock(text)
    except InputError:
        return
    assert 0 < control.base <= MAX_SECONDS and 0 <= control.increment <= MAX_SECONDS
    assert parse_clock(str(control)) == control


@seeded
@given(st.integers(1, 1000 * MAX_SECONDS), st.integers(0, 1000 * MAX_SECONDS))
def test_a_clock_reads_back_as_it_is_written(base, increment):
    control = TimeControl(base / 1000, increment / 1000)
    assert parse_clock(str(control)) == control


@seeded
@given(st.floats(0.002, MAX_SECONDS), st.floats(0, MAX_SECONDS))
def test_a_move_never_takes_more_than_half_of_the_clock(remaining, increment):
    assert 0 < thinking_time(remaining, increment) <= remaining / 2


@pytest.mark.parametrize(
    ("text", "standard"),
    [
        ("10+0.1", "10s+0.1s"),
        ("180+2", "180s+2s"),
        ("60", "60s"),
        ("1:30", "90s"),
        ("1:30+1", "90s+1s"),
        ("3m+2", "180s+2s"),
        ("40/60+0.5", "40/60s+0.5s"),
        ("40/2:00", "40/120s"),
    ],
)
def test_in_chess_a_clock_is_seconds_and_its_standard_form_reads_alike_everywhere(text, standard):
    assert standard_clock(text, in_seconds=True) == standard
    assert parse_players_clock(standard) == parse_players_clock(text, in_seconds=True)


@pytest.mark.parametrize("text", ["3|2", "3:2"])
def test_in_chess_the_notation_of_playing_sites_is_ambiguous(text):
    with pytest.raises(InputError, match=r"ambiguous: write seconds .* 3m\+2s"):
        parse_players_clock(text, in_seconds=True)
