import pytest

from plyworks_engine.errors import ImpossiblePositionError
from tests.engine.games.kamisado.samples import GAMES, LADDER, OFFICIAL, play
from tests.engine.minimax import perft
from tests.support.reference import cases


def with_file_d(*towers):
    """Seat 1's brown tower on d2 and these before it. The others stand at home, clear of it."""
    letters = "".join(towers)
    rivals = "".join(letter for letter in "obpkyrgn" if letter not in letters)
    own = "".join(letter for letter in "GRYKPBO" if letter not in letters)
    ranks = [f"3{tower}4" if tower else "8" for tower in (*towers, *[""] * 6)[:6]]
    rows = [f"{own}{8 - len(own)}", *ranks, f"{rivals}{8 - len(rivals) or ''}"]
    return OFFICIAL.parse_position("/".join(reversed(rows)) + " 1 n")


@pytest.mark.parametrize("rules", GAMES)
def test_the_referee_reaches_each_reference_position(rules):
    for case in cases("kamisado_positions"):
        assert play(GAMES[rules].start(), case["moves"]).text == case["position"]


def test_the_referee_plays_and_counts_the_reference_pushes():
    for case in cases("kamisado_sumo"):
        position = play(OFFICIAL.parse_position(case["start"]), case["moves"])
        assert position.text == case["position"]
        assert [perft(position, depth) for depth in (1, 2, 3, 4)] == case["perft"][:4]


@pytest.mark.parametrize("case", cases("kamisado_round_ends"))
def test_a_round_ends_with_the_reference_points_and_refills(case):
    outcome = play(OFFICIAL.parse_position(case["position"]), case["move"]).outcome
    refills = {"left": case["left"], "right": case["right"]}
    assert outcome.winner == case["winner"]
    assert outcome.details == {"points": case["points"], "next_round": refills}


def test_a_tower_passes_between_two_that_touch_at_a_corner():
    position = LADDER.parse_position("obpkyrgn/8/8/8/8/2GR4/3NY3/4KPBO 1 n")
    assert position.legal_moves() == ["d2e3", "d2f4", "d2g5", "d2h6"]


@pytest.mark.parametrize(("tower", "reach"), [("N", 5), ("N+", 5), ("N++", 3), ("N+++", 1)])
def test_each_rank_shortens_a_towers_move(tower, reach):
    assert max(int(move[3]) - 2 for move in with_file_d(tower).legal_moves()) == reach


@pytest.mark.parametrize(
    ("towers", "can_push"),
    [
        (("N", "o"), False),
        (("N+", "o"), True),
        (("N+", "o+"), False),
        (("N+", "O"), False),
        (("N+", "o", "b"), False),
        (("N++", "o+", "b"), True),
        (("N++", "o", "b++"), False),
        (("N++", "o", "B"), False),
        (("N++", "o", "b", "p"), False),
        (("N+++", "o++", "b", "p+"), True),
        (("N+++", "o", "b", "p", "k"), False),
    ],
)
def test_a_sumo_pushes_only_a_short_line_of_lower_rivals(towers, can_push):
    assert ("d2d3" in with_file_d(*towers).legal_moves()) == can_push


def test_no_tower_is_pushed_off_the_board():
    position = OFFICIAL.parse_position("obpkyrgn/3N+4/8/8/8/8/8/1GRYKPBO 1 n")
    assert position.legal_moves() == ["pass"]


def test_after_a_push_the_same_seat_moves_the_colour_under_the_farthest_tower():
    pushed = with_file_d("N++", "o", "b").after("d2d3")
    assert pushed.text == "pkyrgn2/8/8/3b4/3o4/3N++4/8/GRYKPBO1 1 o"


def test_a_push_is_compulsory_when_it_is_the_only_move():
    position = OFFICIAL.parse_position("8/1gb1y+k2/2R+2n+2/op++r+1N3/G+Y+K+OP+++B++2/8/8/8 1 g")
    assert position.legal_moves() == ["a4a5"]


def test_a_tower_that_is_blocked_after_a_push_passes():
    position = OFFICIAL.parse_position(
        "8/2r+y++k++3/1n++g++p+++o++3/b+++1O+B++GK2/P+1Y1RN2/8/8/8 2 o"
    )
    pushed = position.after("e6e5")
    assert (pushed.seat, pushed.legal_moves()) == (2, ["pass"])


def test_the_rule_sets_blame_different_seats_for_a_deadlock():
    text = "8/8/8/4ybgk/3noBGp/3R1Nr1/4OPKY/8 2 p"
    official, ladder = (game.parse_position(text).after("h4h3") for game in (OFFICIAL, LADDER))
    assert (official.outcome.winner, official.outcome.reason) == (1, "deadlock")
    assert (ladder.outcome.winner, ladder.outcome.reason) == (2, "deadlock")
    assert official.legal_moves() == ladder.legal_moves() == []
    assert "G+" in official.next_round("left").text  # The loser landed on green.


def test_two_passes_end_only_a_ladder_game():
    text = "8/8/8/2rb4/gB1n4/pyGoKk2/PO1YNR2/8 1 o"
    assert LADDER.parse_position(text).outcome.winner == 2
    assert play(OFFICIAL.parse_position(text), "pass pass").outcome is None


def test_a_push_that_deadlocks_loses_to_the_tower_of_the_pushers_square():
    text = "8/3k2g+++o+++/3p+b+n+r+y+/3P+++YO+++B+N++/4K++R++1G+/8/8/8 1 o"
    end = OFFICIAL.parse_position(text).after("f5f6")  # f6 is brown.
    assert (end.outcome.winner, end.outcome.details["points"]) == (2, 2)
    assert "n++" in end.next_round("left").text
    assert end.text.endswith(" 1 y push:f6")
    assert OFFICIAL.parse_position(end.text).outcome == end.outcome
    # Without the mark, the seat not to move made the last real move.
    assert OFFICIAL.parse_position(end.text.removesuffix(" push:f6")).outcome.winner == 1


def test_a_triple_sumos_win_scores_eight_and_has_no_next_round():
    end = OFFICIAL.parse_position("1bpkyrgn/N+++7/7o/8/8/8/8/1GRYKPBO 1 n").after("a7a8")
    assert end.outcome.details == {"points": 8, "next_round": None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("obpkyrgn/8/8/8/8/8/8/N+GRYKPBO 1 -", "choose the official rules"),
        ("obpkyrgn/8/8/8/8/8/8/NNRYKPBO 1 -", "more than one brown"),
        ("obpkyrg1/8/8/8/8/8/8/NGRYKPBO 1 -", "seat 2 has no brown"),
        ("obpkyrgn/8/8/8/N7/8/8/1GRYKPBO 2 -", "only a round's first move"),
        ("Nbpkyrgn/8/8/8/8/8/8/oGRYKPBO 1 n", "2 towers stand on their far row"),
        ("obpkyrgn/8/8/8/N7/8/8/1GRYKPBO 2 y push:a4", "must name the sumo"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(text, cause):
    with pytest.raises(ImpossiblePositionError, match=cause):
        LADDER.parse_position(text)
