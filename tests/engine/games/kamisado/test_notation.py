import contextlib
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks_engine.api.move_lists import MAX_MOVE_LIST_LENGTH
from plyworks_engine.api.replay import replay_moves
from plyworks_engine.api.squares import SQUARE_NAMES
from plyworks_engine.errors import (
    IllegalMoveError,
    InputError,
    UnreadableMoveError,
    UnreadablePositionError,
)
from plyworks_engine.games.kamisado.notation import START
from tests.engine.games.kamisado.samples import OFFICIAL, crowded_positions, play

fuzz = settings(derandomize=True, database=None, deadline=None, max_examples=200)

TEXTS = [START, *(position.text for position in crowded_positions(OFFICIAL, 5, sumos=True))]
SCRAPS = st.sampled_from(
    [*"ngrykpboNGO0189+/- ,;.:x\t\n²٣İ\u017f–", "pass", "push:", "a1", "a5", "moves", "1.", "->"]
    + [f"{word} " for word in ("Brown", "pink", "Left", "forward", "4", "0")]
)


@st.composite
def damaged(draw, texts):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.integers(0, len(text)))
        scrap = draw(SCRAPS | st.text(max_size=2))
        text = text[:place] + scrap + text[place + draw(st.integers(0, 2)) :]
    return text


def spellings(position, move):
    words = position.players_notation(move)
    written = [move, move.upper(), words, words.lower(), words.rsplit(" ", 1)[0]]
    if move != "pass":
        written += [f"{move[:2]}{mark}{move[2:]}".upper() for mark in ("-", " ", " - ", "–", "->")]
    return written


@pytest.mark.parametrize(
    "typed",
    [
        "a1a5 d8d7 b1b2",
        "A1-A5 D8-D7 B1-B2",
        "a1 a5 d8 d7 b1 b2",
        "1. a1a5 d8d7 2. b1b2",
        "1.a1a5 1...d8d7 2) b1b2",
        " a1a5,d8d7 ;\r\nb1b2, ",
        "Brown Forward 4 Pink, Pink Forward 1 Green, Green Forward 1 Brown",
        "brown forward 4 pink forward 1 green forward 1",
    ],
)
def test_a_move_list_reads_the_same_however_it_is_typed(typed):
    assert [move for move, _ in replay_moves(OFFICIAL.start(), typed)] == ["a1a5", "d8d7", "b1b2"]


@fuzz
@given(st.integers(0, 10**6), st.sampled_from([" ", ",", ", ", "; ", "\r\n", "\t"]), st.booleans())
def test_any_mix_of_spellings_gives_the_same_game(seed, separator, numbered):
    rng = random.Random(seed)
    start = position = next(crowded_positions(OFFICIAL, 1, sumos=True, seed=seed))
    typed = []
    while moves := position.legal_moves():
        move = rng.choice(moves)
        typed.append(f"{len(typed) + 1}. " * numbered + rng.choice(spellings(position, move)))
        position = position.after(move)
    assert play(start, separator.join(typed)) == position
    assert OFFICIAL.split_line(f"{start.text}, {' '.join(typed)}") == (start, " ".join(typed))


def test_left_and_right_are_the_movers_own():
    position = OFFICIAL.start()
    assert position.players_notation("f1a6") == "Purple Left 5 Green"
    assert position.after("a1a5").players_notation("d8f6") == "Pink Left 2 Brown"


def test_a_pass_is_a_move_of_no_distance():
    position = OFFICIAL.parse_position("8/8/8/2rb4/gB1n4/pyGoKk2/PO1YNR2/8 1 o")
    assert position.players_notation("pass") == "Orange Forward 0 Brown"
    assert position.parse_move("orange left 0") == "pass"


@pytest.mark.parametrize(
    ("moves", "error", "message"),
    [
        ("a1a5 a8a7", IllegalMoveError, r"move 2: .*'a8a7'.*pink tower on d8"),
        ("Brown Forward 4 Red", IllegalMoveError, "a5, which is pink, not red"),
        ("Brown Left 1", IllegalMoveError, "leaves the board"),
        ("pass", IllegalMoveError, "must move any one of its towers"),
        ("a1a5 d8d9", UnreadableMoveError, r"move 2: cannot read move 'd8d9'"),
        (" " * (MAX_MOVE_LIST_LENGTH + 1), UnreadableMoveError, "the limit is 100,000"),
    ],
    ids=range(6),
)
def test_a_bad_move_is_refused_with_its_number_and_cause(moves, error, message):
    with pytest.raises(error, match=message):
        play(OFFICIAL.start(), moves)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("obpkyrgn/8/8/8/8/8/8/NGRYKPBO", "the seat to move and the forced colour"),
        ("obpkyrgn/8/8/8/8/8/NGRYKPBO 1 -", "7 ranks"),
        ("obpkyrgn/8/8/7/8/8/8/NGRYKPBO 1 -", "rank 5 has 7 squares"),
        ("obpkyrgn/8/8/8/8/8/8/NGRYKPBX 1 -", "'X' on rank 1"),
        ("obpkyrgn/8/8/8/8/8/8/N++++GRYKPBO 1 -", "up to three"),
        ("obpkyrgn/8/8/8/8/8/8/NGRYKPBO 3 -", "1 or 2"),
        ("obpkyrgn/8/8/8/8/8/8/NGRYKPBO 1 z", "forced colour is one of"),
        ("8" * 1_001, "longer than 1,000"),
    ],
    ids=range(8),
)
def test_an_unreadable_position_is_refused_with_its_cause(text, cause):
    with pytest.raises(UnreadablePositionError, match=cause):
        OFFICIAL.parse_position(text)


def test_of_all_pairs_of_squares_only_the_legal_moves_are_accepted():
    for position in crowded_positions(OFFICIAL, 10, sumos=True):
        accepted = []
        for origin in position.towers.squares:
            for target in SQUARE_NAMES:
                with contextlib.suppress(IllegalMoveError):
                    accepted.append(position.parse_move(SQUARE_NAMES[origin] + target))
        assert set(accepted) == set(position.legal_moves()) - {"pass"}


@fuzz
@given(damaged(TEXTS))
def test_a_damaged_position_is_refused_or_reads_back(text):
    with contextlib.suppress(InputError):
        OFFICIAL.split_line(text)
    try:
        position = OFFICIAL.parse_position(text)
    except InputError:
        return
    assert OFFICIAL.parse_position(position.text) == position
    assert bool(position.legal_moves()) == (position.outcome is None)


@fuzz
@given(
    damaged(["1. a1a5 d8-d7", "Brown Forward 4 Pink, pink left 2"])
    | st.lists(SCRAPS, max_size=8).map("".join)
)
def test_a_damaged_move_list_is_refused_or_legal(text):
    position = OFFICIAL.start()
    with contextlib.suppress(IllegalMoveError, UnreadableMoveError):
        for move, later in replay_moves(position, text):
            assert move in position.legal_moves()
            position = later


@fuzz
@given(damaged([f"long 3-1 4 {text}" for text in TEXTS]))
def test_a_damaged_match_is_refused_or_reads_back(text):
    try:
        match = OFFICIAL.parse_match(text)
    except InputError:
        return
    assert OFFICIAL.parse_match(match.text) == match
