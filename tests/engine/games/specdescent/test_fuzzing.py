"""Texts built from the notations' own parts reach much further into a parser than random ones."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plyworks_engine.engine import Engine
from plyworks_engine.errors import InputError
from plyworks_engine.games.specdescent.betza import parse_pattern
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.search.hooks import MAX_MOVES
from plyworks_engine.values.findings import Limits
from tests.engine.games.specdescent.samples import GAME, fuzz, play
from tests.engine.minimax import perft

ENGINE = Engine(table_mb=1)
# Characters that change when their case does, or that pass for digits, letters or spaces.
ODD = list("\xdf\u0130\u0131\u017f\u212a\xb2\u0663\x00\xa0\ufeff\u2028\ud800")


def joined(*parts, most=8):
    return st.lists(st.sampled_from(parts), max_size=most).map("".join)


squares = st.sampled_from(["a1", "b2", "c3", "b1", "a3", "h8", "d4", "c2", "g7", "e5"])
pieces = st.builds(
    "{}{}{}".format,
    st.sampled_from("SSNBR"),
    st.sampled_from(["", "", "1", "3"]),
    st.just("") | squares.map("@{}".format),
)


@st.composite
def position_texts(draw):
    seats = draw(st.sampled_from([2, 3]))

    def field(part):
        return "/".join(draw(part) for _ in range(seats))

    armies = st.lists(pieces, max_size=5 - seats).map(lambda army: "+".join(army) or "out")
    trails = joined("a12345678", "b123", "c1234", "d2", "h7", most=4).map(lambda it: it or "-")
    fields = [field(armies), field(trails), draw(st.integers(1, seats))]
    fields.append(draw(st.sampled_from([0, 1, 64, 127, 128, 191, 192])))
    if seats == 3:
        fields.append(field(st.sampled_from(["0", "0", "1", "2", "1w1", "1w2"])))
    return " ".join(map(str, fields))


terms = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "", "f", "b", "l", "ff", "fs", "fr", "v"]),
    st.sampled_from([*"WFDNAHCZGKRBQ", "NN", "DD", "AA", "HH", "GG", "CC", "ZZ"]),
    st.sampled_from(["", "", "", "0", "2", "7"]),
)
patterns = st.lists(terms, min_size=1, max_size=4).map("".join)


def assert_playable(position):
    """The text survives a round trip, and the kernel sees the game that the referee does."""
    assert position.game.parse_position(position.text) == position
    assert position.diagram() is not None
    moves = position.legal_moves()
    depth = 2 if len(moves) < 30 else 1
    assert ENGINE.perft(position, depth) == perft(position, depth)
    line = ENGINE.analyse(position, "score", Limits(nodes=300)).pv
    assert bool(line) == bool(moves)
    play(position.text, " ".join(line), position.game)


@fuzz
@given(position_texts())
def test_every_position_that_is_accepted_can_be_played(text):
    try:
        position = GAME.parse_position(text)
    except InputError:
        return
    assert_playable(position)


@fuzz
@given(joined(*ODD, "RRN", "MNS", "R", "S1", "/", "/", " ", "@a1", "-/-", " 1 0", "9" * 5_000))
def test_any_line_is_refused_in_a_short_printable_message_or_read(text):
    for read in (GAME.start, GAME.parse_position, GAME.split_line):
        try:
            read(text)
        except InputError as error:
            assert str(error).isprintable()
            assert len(str(error)) < 1_500


@fuzz
@given(joined(*ODD, "R", "S", "@", "a1", "b2", "B7", "s", "-", "x", " ", ",", "1.", "2", most=6))
def test_any_move_list_is_refused_in_a_printable_message_or_replayed(text):
    try:
        position = play("R1@b2+S/M@g7+S -/- 1 2", text)
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert GAME.parse_position(position.text) == position


@fuzz
@given(joined(*ODD, *"fblrvshmWFNRKX0179 ", "NN", "9" * 50))
def test_any_pattern_is_refused_in_a_printable_message_or_has_steps(text):
    try:
        assert parse_pattern(text)
    except InputError as error:
        assert str(error).isprintable()


SMALL = ['"K"', '"k "', '"ß"', '""', "3", "0", "3.0", "true", "nan", "[]", '["W"]', "[1]", "{}"]
LARGE = [f'"{"x" * 5_000}"', "0x" + "f" * 5_000, "[" * 40 + "]" * 40]
values = st.sampled_from([*SMALL, *LARGE, "07:00:00", '"\\u001b[2J"'])
keys = st.sampled_from(["letter", "name", "price", "moves", "supers", "Price", "k" * 5_000])


@fuzz
@given(st.dictionaries(keys, values, max_size=2), st.sampled_from(["version", "name"]), values)
@example({"price": "0x" + "f" * 5_000, "name": f'"{"x" * 5_000}"'}, "version", "0x" + "f" * 5_000)
@example({"k" * 5_000: "1"}, "name", f'"{"x" * 5_000}"')
def test_any_values_in_a_roster_are_refused_in_a_short_message_or_read(piece, key, value):
    table = {"letter": '"K"', "price": "3", "moves": '"K"'} | piece
    body = "[[pieces]]\n" + "\n".join(f"{name} = {text}" for name, text in table.items())
    for text in (body, f"{key} = {value}\n{body}"):
        try:
            assert open_game(None, text).roster.types
        except InputError as error:
            assert str(error).isprintable()
            assert len(str(error)) < 600


def roster_of(*pieces):
    return "".join(
        f'[[pieces]]\nletter = "{letter}"\nprice = 1\nmoves = "{moves}"\n'
        f"supers = {json.dumps(supers)}\n"
        for letter, (moves, supers) in zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", pieces, strict=False)
    )


@settings(fuzz, max_examples=40)
@given(patterns, patterns, patterns)
def test_the_kernel_plays_every_roster_that_is_accepted(first, second, by_super):
    try:
        game = open_game(None, roster_of((first, [by_super]), (second, [])))
    except InputError:
        return
    assert_playable(game.parse_position("A1@b2+B@d4/A1@e5+B@b6 c3d5/e4 1 8"))
    assert_playable(game.parse_position("A1@b2/B@d4/A1@d2 c3/-/e4 3 8 2/2/2"))


@pytest.mark.parametrize("text", ["X1@d4+Y1@e5+Z1@c5/X1@a1+Y+Z -/- 1 4", "X1Y1Z1/X1Y1Z1"])
def test_the_largest_roster_of_the_strongest_pieces_fits_the_kernel(text):
    everywhere = "QNNCCZZ"
    position = open_game(None, roster_of(*[(everywhere, [everywhere])] * 26)).parse_position(text)
    assert 190 < len(position.legal_moves()) <= MAX_MOVES
    assert_playable(position)
