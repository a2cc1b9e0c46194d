import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyworks_engine.api.replay import replay_moves
from plyworks_engine.errors import IllegalMoveError, UnreadableMoveError
from tests.engine.games.specdescent.samples import GAME, fuzz, play

MIDGAME = "R2@b4+N@b2+S/M@e4+S@h8 b6/- 1 0"


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("B4-B7", "b4b7"),
        (" b4  b7 ", "b4b7"),
        ("1. b4b7", "b4b7"),
        ("b4xe4", "b4e4"),
        ("B4-A5S", "b4a5s"),
        ("b4 a5 s", "b4a5s"),
        ("s@A1", "S@a1"),
        ("12.S @ a1", "S@a1"),
    ],
)
def test_a_move_is_read_as_people_type_it(typed, move):
    assert play(MIDGAME).parse_move(typed) == move


def test_a_typed_list_tells_bishops_from_squares_and_silvers_from_supers():
    typed = "1. B1@B1, s1@h8; 2. B1 C2 S @ a8 3) c2-c3 s h8 h7 4. R@a1 S@d5"
    moves = [move for move, _ in replay_moves(GAME.start("B1RN/S1SS"), typed)]
    assert moves == ["B1@b1", "S1@h8", "b1c2", "S@a8", "c2c3s", "h8h7", "R@a1", "S@d5"]
    assert GAME.split_moves("c3 d4 s@g1 a1a2 S2@g2") == ["c3 d4", "s@g1", "a1a2", "S2@g2"]


@pytest.mark.parametrize("typed", ["", "b4", "b4b9", "Rb7", "R@", "pass", "b4b5 b5b7", "b4b5ss"])
def test_an_unreadable_move_is_refused_with_the_notation(typed):
    with pytest.raises(UnreadableMoveError, match="write a drop as R@b4"):
        play(MIDGAME).parse_move(typed)


@pytest.mark.parametrize(
    ("position", "move", "why"),
    [
        (MIDGAME, "Q@a1", "Q is not in hand: seat 1 holds S"),
        (MIDGAME, "S1@a1", "S1 is not in hand"),
        (MIDGAME, "S@e4", "e4 is occupied"),
        (MIDGAME, "a1a2", "no piece on a1"),
        (MIDGAME, "e4e5", "is seat 2's, and seat 1 is to move"),
        (MIDGAME, "b4b6", "b6 is on seat 1's trail"),
        (MIDGAME, "b4b2", "own piece is on b2"),
        (MIDGAME, "b4g4", "blocked by the piece on e4"),
        (MIDGAME, "b4c6", "the Rook cannot go from b4 to c6$"),
        (MIDGAME, "b4c5", "the Super b4c5s is legal"),
        (MIDGAME, "b4b5s", "the Rook's level 2 Super cannot go from b4 to b5"),
        (MIDGAME, "b2b3s", "that Knight has no Super left"),
        ("R1@a1/S@h8/S@h6 -/-/- 1 0 0/2/2", "a1b2s", "seat 1 has no Super left"),
        ("R1@a1/S@h8/S@h6 -/-/- 1 0 1w2/2/2", "a1b2s", "2 more moves before its next Super"),
        ("R@a1/R@h8 -/- 1 128", "a1a2", r"the game is over \(no-capture limit\)"),
    ],
)
def test_an_illegal_move_is_quoted_with_the_rule_that_it_breaks(position, move, why):
    with pytest.raises(IllegalMoveError, match=f"^'{move}' is illegal in .*{why}"):
        play(position).parse_move(move)


@fuzz
@given(st.text(max_size=8) | st.from_regex(r"(b[24]|[SRs][0-3]?@)-?[a-i][0-9] ?s?", fullmatch=True))
def test_any_text_is_refused_or_read_as_a_legal_move(typed):
    position = play(MIDGAME)
    try:
        move = position.parse_move(typed)
    except (IllegalMoveError, UnreadableMoveError):
        return
    assert move in position.legal_moves()
