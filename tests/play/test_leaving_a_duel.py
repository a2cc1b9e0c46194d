"""Pausing the ladder, and a match's points, on a clock that the tests set."""

from random import Random

import pytest

from plyworks.inputs.matches import follow
from plyworks.inputs.where import Where
from plyworks.play.duels.duel import Duel
from plyworks.play.duels.view import duel_view
from plyworks.play.session import Reply, UntimelyError
from plyworks.play.terminal.free_game import FreeGame
from plyworks_engine.values.findings import Limits
from tests.play.helpers import BLOCKED, LOST, WON, play_out


def test_a_pause_keeps_the_time_that_was_left():
    duel = Duel.ladder(0)
    duel.pause(10)
    duel.pause(25)
    duel.advance(5_000)
    assert (duel.due(), duel.winner, duel.seconds_left(5_000)) == (None, None, 20)
    with pytest.raises(UntimelyError, match="paused"):
        duel.play("d1d4", 5_000)
    duel.resume(5_000)
    duel.resume(5_010)
    assert duel.due() == 5_020


def test_neither_the_rival_nor_a_pass_moves_in_a_pause():
    thinking, blocked = play_out(Duel.ladder(0), "d1d4"), play_out(Duel.ladder(0), BLOCKED)
    turn = thinking.engine_turn()
    for duel in (thinking, blocked):
        duel.pause(0)
        duel.advance(100)
    thinking.take_reply(turn, Reply("h8h4", 0), 100)
    assert (thinking.moves, blocked.moves) == (["d1d4"], BLOCKED.split())
    thinking.resume(100)
    assert turn.is_same(thinking.engine_turn())


def test_only_a_ladder_game_in_play_is_paused():
    late, won, resigned = Duel.ladder(0), play_out(Duel.ladder(0), WON), Duel.ladder(30)
    free = Duel.free(0, 1, "ladder", None, 1, False)
    for duel in (late, won, resigned, free):
        duel.pause(30)
    resigned.resign(31)
    assert not any(it.is_paused for it in (late, won, resigned, free))
    assert (late.forfeit, resigned.forfeit) == ("time", "resignation")


def test_a_run_stored_before_there_were_pauses_runs_on():
    stored = Duel.ladder(0).model_dump(exclude={"paused_at"})
    assert Duel.model_validate(stored).due() == 30


@pytest.mark.parametrize("seed", range(5))
def test_pauses_never_add_time_nor_take_any(seed):
    random, duel, now, used = Random(seed), Duel.ladder(0), 0, 0
    while used < 30:
        assert duel.seconds_left(now) == 30 - used and duel.winner is None
        random.choice([duel.pause, duel.resume])(now)
        step = random.randint(1, 5)
        now, used = now + step, used + step * (not duel.is_paused)
        duel.advance(now)
    assert duel.forfeit == "time"


@pytest.mark.parametrize("seed", range(5))
def test_the_rounds_points_add_up_to_the_matchs(seed):
    random, duel = Random(seed), Duel.free(0, 1, "official", "long", 1, False)
    while not duel.is_over:
        duel.moves.append(random.choice(duel.states[-1].legal_moves()))
    match = duel_view(duel, 0, 0)["match"]
    totals = [sum(it["points"] for it in match["rounds"] if it["winner"] == n) for n in (1, 2)]
    assert (totals, len(match["rounds"])) == (match["points"], match["round"])


def test_the_terminal_ends_a_match_with_the_persons_points_first():
    line = follow(Where("kamisado", rules="official", moves=LOST), "standard")
    summary = FreeGame(line, 2, Limits(depth=1), 0, 1).summary()
    assert summary == "The game was left unfinished. Points: you 1, your rival 0."
