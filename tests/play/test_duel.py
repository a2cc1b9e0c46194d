"""The ladder and free play, on a clock that the tests set."""

from itertools import pairwise
from random import Random

import pytest

from plyworks.play.duels.duel import PASS_PAUSE, Duel, Rival
from plyworks.play.duels.view import duel_view, status
from plyworks.play.engines import think
from plyworks.play.session import Reply, UntimelyError
from plyworks_engine.errors import IllegalMoveError, InputError
from plyworks_workers.protocol import records
from tests.play.helpers import BLOCKED, DEADLOCK, LOST, WON, play_out


def free(rules="ladder", length=None, seat=1, shuffled=False):
    return Duel.free(0, 2, rules, length, seat, shuffled)


def test_each_rival_is_deeper_and_leaves_less_time():
    for easier, harder in pairwise(map(Rival, range(1, 61))):
        assert harder.depth > easier.depth
        assert 3 < harder.move_seconds < easier.move_seconds
        assert harder.name != easier.name


def test_a_win_scores_and_the_clock_waits_for_the_next_rival():
    duel = play_out(Duel.ladder(0), WON)
    duel.advance(10_000)
    assert (duel.score, duel.is_over, duel.due()) == (1, False, None)
    duel.next_rival(10_000)
    assert (duel.level, duel.score, duel.moves, duel.turn) == (2, 1, [], "you")
    assert duel.deadline == 10_000 + Rival(2).move_seconds


def test_a_lost_game_ends_the_run_and_keeps_its_score():
    duel = play_out(Duel.ladder(0), WON)
    duel.next_rival(0)
    play_out(duel, LOST)
    assert (duel.score, duel.is_over, duel.winner) == (1, True, 2)
    with pytest.raises(UntimelyError):
        duel.next_rival(0)


def test_the_move_clock_starts_again_at_each_turn_and_a_late_move_loses():
    duel = Duel.ladder(0)
    duel.play("d1d4", 29.9)
    duel.advance(500)  # The rival has no clock.
    duel.take_reply(duel.engine_turn(), Reply("h8h4", 0), 500)
    assert duel_view(duel, 510, 0)["seconds_left"] == 20
    with pytest.raises(UntimelyError, match="time ran out"):
        duel.play("e1e2", 530)
    assert (duel.forfeit, duel.is_over, len(duel.moves)) == ("time", True, 2)


def test_a_pass_is_explained_and_then_played_off_the_clock():
    duel = play_out(Duel.ladder(0), BLOCKED)
    explanation = (
        "Your pink tower on e7 is blocked, so you must pass. It stands on blue, so your rival’s "
        "blue tower moves next."
    )
    assert (duel.turn, duel.deadline, status(duel)) == ("pass", None, explanation)
    duel.advance(PASS_PAUSE - 0.1)
    assert duel.turn == "pass"
    duel.advance(1_000)
    assert (duel.moves[-1], duel.turn, duel.forfeit) == ("pass", "rival", None)
    assert duel_view(duel, 1_000, 0)["log"][-1]["note"] == explanation


@pytest.mark.parametrize(
    ("rules", "winner", "reason"),
    [
        ("ladder", 2, "whoever passes first loses, and that is you."),
        ("official", 1, "whoever made the last real move loses, and that is your rival."),
    ],
)
def test_a_deadlock_is_explained_by_its_own_rules(rules, winner, reason):
    duel = play_out(free(rules), DEADLOCK)
    assert duel.winner == winner
    assert "your blue tower on a7 and your rival’s red tower on d2 are blocked" in status(duel)
    assert status(duel).endswith(reason)


def test_illegal_stale_and_early_moves_change_nothing():
    duel = Duel.ladder(0)
    with pytest.raises(IllegalMoveError):
        duel.play("a1h2", 1)
    with pytest.raises(UntimelyError, match="moved on"):
        duel.play("a1a2", 1, ply=2)
    duel.play("Yellow Forward 3", 1, ply=0)
    with pytest.raises(UntimelyError, match="not your turn"):
        duel.play("h8h4", 1)
    assert duel.moves == ["d1d4"]


def test_only_free_play_takes_back_and_the_reply_in_progress_is_dropped():
    with pytest.raises(UntimelyError):
        play_out(Duel.ladder(0), "d1d4").take_back(0)
    duel = play_out(free(), "d1d4")
    turn = duel.engine_turn()
    duel.take_back(0)
    duel.play("a1a2", 0)
    duel.take_reply(turn, Reply("h8h4", 0), 0)
    assert duel.moves == ["a1a2"]


def test_a_match_goes_on_after_its_winner_chooses_the_refill():
    duel = play_out(free("official", "standard"), WON)
    view = duel_view(duel, 0, 0)
    assert (view["match"]["points"], view["turn"], view["winner"]) == ([1, 0], "you", None)
    duel.play("left", 0)
    view = duel_view(duel, 0, 0)
    assert (view["match"]["round"], view["turn"]) == (2, "rival")
    sumos = [(it["seat"], it["colour"]) for it in view["board"]["pieces"] if it["rank"]]
    assert sumos == [(1, "purple")]


def test_a_match_needs_the_official_rules():
    with pytest.raises(InputError, match="official"):
        free("ladder", "standard")


def test_the_engine_plays_a_whole_match_and_repeats_its_reply_to_a_turn(engine):
    duel, random = free("official", "long", seat=2), Random(3)
    while not duel.is_over:
        if turn := duel.engine_turn():
            reply = think(engine, turn)
            assert think(engine, turn).move == reply.move
            duel.take_reply(turn, reply, 0)
        elif duel.turn == "pass":
            duel.play_pass(0)
        else:
            duel.play(random.choice(duel.states[-1].legal_moves()), 0)
    assert {"left", "right"} & set(duel.moves)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_duel_is_never_stuck_and_survives_being_stored(seed):
    random, now = Random(seed), 0.0
    duel = Duel.ladder(0) if seed % 2 else free("official", "standard", 1 + seed % 4 // 2, True)
    wins = 0
    while not duel.is_over:
        now += random.expovariate(1 / 7)
        was_late = duel.deadline is not None and now >= duel.deadline
        duel.advance(now)
        assert (duel.forfeit == "time") == was_late
        assert (duel.due() is not None) >= (duel.turn in ("rival", "pass"))
        if duel.turn in ("you", "rival"):
            play_out(duel, random.choice(duel.states[-1].legal_moves()), now)
        if duel.is_ladder and duel.winner == 1:
            wins += 1
            duel.next_rival(now)
        stored = Duel.model_validate(records.unpack(records.pack(duel.model_dump())))
        assert duel_view(stored, now, 0) == duel_view(duel, now, 0)
        assert duel.score == wins
