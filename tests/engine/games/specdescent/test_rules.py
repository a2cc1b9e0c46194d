import pytest

from plyworks_engine.api.replay import replay_moves
from plyworks_engine.errors import InputError
from tests.engine.games.specdescent.samples import FAIRY, play, random_positions, reference
from tests.engine.minimax import perft


def moves_from(position, square):
    return {move for move in position.legal_moves() if move.startswith(square)}


@pytest.mark.parametrize("case", reference("positions"))
def test_the_referee_counts_the_reference_moves(case):
    position = play(case["armies"], case["moves"])
    counts = [count for count in case["perft"] if count < 30_000]  # The kernel does the rest.
    assert [perft(position, depth) for depth in range(1, len(counts) + 1)] == counts


@pytest.mark.parametrize("case", reference("endings"))
def test_the_reference_games_end_as_recorded(case):
    position = play(case["armies"], case["moves"])
    reason = "last seat left" if case["ending"] == "win" else case["ending"]
    assert (position.outcome.winner, position.outcome.reason) == (case["winner"], reason)
    assert position.legal_moves() == []


def test_identical_pieces_in_hand_give_one_drop_for_each_square():
    assert len(play("RRN/MNS").legal_moves()) == 2 * 64
    assert len(play("R2RN/MNS").legal_moves()) == 3 * 64


@pytest.mark.parametrize(
    ("seat", "origin", "forward"), [(1, "b2", "b3"), (2, "d4", "d3"), (3, "f6", "g6")]
)
def test_each_seats_silver_steps_its_own_way_forward(seat, origin, forward):
    moves = play(f"S@b2/S@d4/S@f6 -/-/- {seat} 0 2/2/2").legal_moves()
    assert [move for move in moves if move[0] == move[2] or move[1] == move[3]] == [
        origin + forward
    ]
    assert len(moves) == 5


def test_a_piece_may_pass_over_its_trail_but_not_stop_on_it():
    moves = play("R@a1/S@h8 a2/a4 1 0").legal_moves()
    assert "a1a2" not in moves
    assert {"a1a3", "a1a4"} <= set(moves)


def test_a_capture_a_drop_and_a_super_may_land_on_the_trail():
    moves = play("R1@a1+N/S@a3+S a23b2/- 1 0").legal_moves()
    assert {"a1a3", "N@a2", "a1b2s"} <= set(moves)


def test_a_super_to_a_square_that_a_move_also_reaches_is_a_separate_move():
    assert {"d4d5", "d4d5s"} <= moves_from(play("S1@d4/S@h8 -/- 1 0"), "d4")


def test_a_rider_is_blocked_only_on_the_squares_where_it_lands():
    position = play("H@a1+K@a2/K@c5 -/- 1 0", game=FAIRY)
    assert moves_from(position, "a1") == {"a1b3", "a1c5", "a1c2", "a1e3", "a1g4"}


def test_with_two_seats_each_piece_has_its_super_once():
    position = play("R1@a1+N1@h1/S@d8 -/- 1 0", "a1b2s d8d7")
    assert not any(move.endswith("s") for move in moves_from(position, "b2"))
    assert "h1h2s" in position.legal_moves()
    assert position.text == "R@b2+N1@h1/S@d7 a1/d8 1 2"


def test_with_three_seats_two_moves_come_between_a_seats_two_supers():
    position = play("R1@a1+N/S@d8/S@a6 -/-/- 1 0 2/2/2")
    could_use_super = []
    for turn in (
        "a1b2s d8d7 a6b6",
        "N@h1 d7d6 b6c6",
        "b2b1 d6d5 c6d7",
        "b1c2s d5d4 d7e7",
        "c2c1 d4d3 e7f7",
        "c1e1 d3d2 f7g7",
    ):
        position = play(position.text, turn)
        could_use_super.append(any(move.endswith("s") for move in position.legal_moves()))
    assert could_use_super == [False, False, True, False, False, False]


def test_a_seat_with_a_piece_in_hand_is_not_out():
    position = play("R@a1/S@a8+S -/- 1 5", "a1a8")
    assert (position.outcome, position.seat, position.quiet_plies) == (None, 2, 0)


def test_the_last_seat_left_wins_and_the_loser_is_to_move():
    position = play("R@a1/S@a8 -/- 1 5", "a1a8")
    assert (position.outcome.winner, position.seat) == (1, 2)
    assert position.is_out(2)
    assert not position.is_out(1)


def test_an_elimination_resets_the_trails_and_keeps_the_limits_on_supers():
    position = play("R1@a1+N@c3/S@a8/B1@h2+S b12/b7/g1 1 9 1w2/2/1w1", "a1a8")
    assert position.text == "R1@a8+N@c3/out/B1@h2+S -/-/- 3 0 1w1/0/1w1"
    assert position.is_out(2)
    assert position.outcome is None


def test_the_turns_of_a_seat_that_is_out_are_skipped():
    position = play("out/R@a1/R@h8 -/-/- 2 0 0/2/2")
    assert [later.seat for _, later in replay_moves(position, "a1a2 h8h7 a2a3")] == [3, 2, 3]


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("R@a1/R@h8 -/- 1 127", (1, 2)),
        ("R@a1/R@h8/R@g7 -/-/- 1 191 2/2/2", (1, 2, 3)),
        ("R@a1/out/R@g7 -/-/- 1 127 2/0/2", (1, 3)),
    ],
)
def test_sixty_four_moves_each_without_a_capture_draw_among_the_seats_left(text, drawn):
    assert play(text).outcome is None
    outcome = play(text, "a1a2").outcome
    assert (outcome.reason, outcome.drawn_seats) == ("no-capture limit", drawn)


def test_a_capture_on_the_last_ply_before_the_limit_keeps_the_game_going():
    assert play("R@a1/R@a8+S -/- 1 127", "a1a8").outcome is None


def test_a_seat_with_no_move_draws_unless_it_has_a_super_to_play():
    assert play("S@a8/Q@h1 b7/- 1 0").outcome.reason == "stalemate"
    assert play("S1@a8/Q@h1 b7/- 1 0").legal_moves() == ["a8a7s", "a8b8s"]


@pytest.mark.parametrize("seat", [1, 2])
def test_with_two_seats_a_forfeit_gives_the_other_seat_the_win(seat):
    assert play("RRN/MNS", "R@a1").after_forfeit(seat).outcome.winner == 3 - seat


@pytest.mark.parametrize(
    ("seat", "expected"),
    [
        (1, "out/S@a8/B@h2+S -/-/- 2 0 0/2/2"),
        (2, "R@a1/out/B@h2+S -/-/- 1 0 2/0/2"),
    ],
)
def test_with_three_seats_a_forfeit_removes_the_seat_and_play_goes_on(seat, expected):
    position = play("R@a1/S@a8/B@h2+S b12/b7/g1 1 150 2/2/2")
    assert position.after_forfeit(seat).text == expected


def test_a_forfeit_is_refused_from_a_seat_that_is_out_or_after_the_end():
    position = play("RN/MS/QS").after_forfeit(2)
    with pytest.raises(InputError, match="only seats 1 and 3"):
        position.after_forfeit(2)
    with pytest.raises(InputError, match="already over"):
        position.after_forfeit(1).after_forfeit(3)


def test_in_random_play_pieces_stand_apart_and_on_their_own_trail():
    for position in random_positions(games=1):
        assert len(position.owners) == sum(len(side.placed) for side in position.sides)
        assert all(side.trail >= set(side.placed) for side in position.sides)
        moves = position.legal_moves()
        assert len(moves) == len(set(moves))
        assert bool(moves) == (position.outcome is None)
