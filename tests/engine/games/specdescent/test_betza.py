import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyworks_engine.games.specdescent.betza import BetzaError, parse_pattern
from tests.engine.games.specdescent.samples import fuzz

terms = st.tuples(
    st.sampled_from(["", *"fblr"]),
    st.sampled_from([*"WFDANCZHGKQRB", "NN", "DD"]),
    st.sampled_from(["", *"01234567"]),
).map("".join)


def leaps(text):
    return {(step.right, step.forward) for step in parse_pattern(text)}


@pytest.mark.parametrize(
    ("atom", "short", "long"),
    [
        ("W", 0, 1),
        ("F", 1, 1),
        ("D", 0, 2),
        ("A", 2, 2),
        ("N", 1, 2),
        ("C", 1, 3),
        ("Z", 2, 3),
        ("H", 0, 3),
        ("G", 3, 3),
    ],
)
def test_an_atom_leaps_once_in_every_direction(atom, short, long):
    grid = [(right, forward) for right in range(-3, 4) for forward in range(-3, 4)]
    assert leaps(atom) == {leap for leap in grid if sorted(map(abs, leap)) == [short, long]}
    assert {step.reach for step in parse_pattern(atom)} == {1}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("K", "WF"),
        ("Q", "RB"),
        ("R", "WW"),
        ("B", "F0"),
        ("R3", "W3"),
        ("K2", "Q2"),
        ("R1", "W"),
        ("WR", "R7"),
        ("NN", "N3"),
        ("LJ", "CZ"),
        (" F  fW ", "fWF"),
        ("fN", "ffNfsN"),
        ("fhN", "fN"),
        ("vN", "ffNbbN"),
        ("lN", "llNlvN"),
        ("vsW", "W"),
    ],
)
def test_two_spellings_of_the_same_moves_give_the_same_pattern(one, other):
    assert parse_pattern(one) == parse_pattern(other)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fW", {(0, 1)}),
        ("fsW", {(0, 1), (1, 0), (-1, 0)}),
        ("blD", {(0, -2), (-2, 0)}),
        ("bF", {(1, -1), (-1, -1)}),
        ("frB", {(1, 1)}),
        ("fN", {(1, 2), (-1, 2), (2, 1), (-2, 1)}),
        ("ffN", {(1, 2), (-1, 2)}),
        ("bsN", {(2, -1), (-2, -1)}),
        ("fK", {(-1, 1), (0, 1), (1, 1)}),
    ],
)
def test_direction_modifiers_keep_only_their_directions(text, expected):
    assert leaps(text) == expected


def test_a_distance_limits_only_its_own_term():
    reaches = {(step.right, step.forward): step.reach for step in parse_pattern("WfR3")}
    assert reaches == {(0, 1): 3, (0, -1): 1, (1, 0): 1, (-1, 0): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("X", "'X' is not an atom. Use W F"),
        ("mRcpR", r"modifier 'm' \(moving without capturing\) is not supported. Remove it"),
        ("nN", "modifier 'n'"),
        ("wF", r"modifier 'w' \(unknown\)"),
        ("Wf", "cannot read 'f'"),
        ("t[FR]", r"cannot read 't\[FR\]'"),
        ("R9", "distance 9 does not fit the board. Use 1 to 7"),
        ("R12", "distance 12"),
        ("RR", "'R' cannot be doubled"),
        ("fbN", "'fb' has no agreed meaning for N. Use one of"),
        ("sF", "'s' has no agreed meaning for F"),
        ("fhW", "'fh' has no agreed meaning for W"),
        ("WF" * 51, "102 characters: shorten it to 100"),
    ],
)
def test_an_unsupported_pattern_is_refused_by_name(text, message):
    with pytest.raises(BetzaError, match=message):
        parse_pattern(text)


@fuzz
@given(st.lists(terms, min_size=1, max_size=5))
def test_a_pattern_is_the_sum_of_its_terms_in_any_order(parts):
    assert parse_pattern(" ".join(parts)) == parse_pattern(" ".join(reversed(parts)))
    assert leaps(" ".join(parts)) == set().union(*map(leaps, parts))


@fuzz
@given(st.text(max_size=6) | st.text("WFNRKQXfblrsvhm0378 ", max_size=6))
def test_any_text_is_refused_or_gives_steps_that_fit_the_board(text):
    try:
        pattern = parse_pattern(text)
    except BetzaError:
        return
    assert pattern
    assert all(0 < reach * max(abs(right), abs(forward)) < 8 for right, forward, reach in pattern)
