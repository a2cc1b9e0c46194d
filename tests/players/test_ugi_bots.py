"""Real UGI programs as players, well and badly behaved."""

import pytest

from plyworks_engine.values.scores import PROVED
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.record import Value
from plyworks_workers.players.settings import engine_player
from tests.players.company import (
    EXAMPLES,
    KAMISADO,
    PYTHON,
    RANDOM,
    SPECDESCENT,
    bot,
    final_position,
    logged,
    ugi_bot,
)
from tests.support.clusters import PLYWORKS, is_alive

START = KAMISADO.start()


@pytest.mark.parametrize(
    ("conduct", "reason", "detail"),
    [
        ("crash", "crash", "exited with status 7"),
        ("killed", "crash", "signal 9"),
        ("flood", "flood", "standard output"),
        ("flood stderr", "flood", "standard error"),
        ("endless line", "flood", "a line of more than"),
        ("illegal", "illegal move", "'a1a8'"),
        ("unreadable", "unreadable move", "\u2603"),
        ("empty", "unreadable move", "''"),
        ("resign", "resignation", "resigned"),
        ("hang", "time", "no move within 0.7 s"),
        ("mute", "crash", "closed its standard output"),
    ],
)
def test_a_bot_that_misbehaves_loses_with_its_reason_and_last_words(
    game_runner, conduct, reason, detail
):
    limit = {"time": 0.5} if conduct in ("hang", "mute") else {}
    record = game_runner.play(START, [ugi_bot(conduct, **limit), RANDOM], 1)
    assert (record.winner, record.reason, record.moves) == (2, reason, [])
    (forfeit,) = record.forfeits
    assert (forfeit.ply, forfeit.seat, forfeit.reason) == (0, 1, reason)
    assert detail in forfeit.detail
    assert "last words" in forfeit.stderr
    assert len(forfeit.stderr) <= 2000 and "\x1b" not in forfeit.stderr


def test_a_bot_is_kept_between_games_and_started_afresh_after_a_fault(game_runner, log):
    for seed in range(3):
        assert not game_runner.play(START, [RANDOM, ugi_bot("good", 1, log)], seed).forfeits
    assert len(logged(log, "pid")) == 1
    for seed in range(2):
        assert game_runner.play(START, [RANDOM, ugi_bot("illegal", 1, log)], seed).winner == 1
    assert [is_alive(int(pid)) for pid in logged(log, "pid")] == [True, False, False]


@pytest.mark.parametrize("conduct", ["chatty", "twice"])
def test_much_output_or_a_stray_line_is_no_fault(game_runner, conduct):
    record = game_runner.play(START, [ugi_bot(conduct), RANDOM], 3, values=True)
    assert not record.forfeits and len(record.moves) > 2
    assert record.values[0] == (Value(-12, 3, 40) if conduct == "chatty" else None)


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        (bot(["no-such-program"]), "'no-such-program': No such file"),
        (bot([*PYTHON, "no-such-script.py"]), "status 2(?s:.*)can't open file"),
        (bot([*PYTHON, "-V"], cwd="/no/such/folder"), "its folder '/no/such/folder'"),
        (bot(["exit 0; true"]), "No such file"),
        (ugi_bot("silent", start_timeout=0.3), "no `ugiok`"),
    ],
)
def test_a_bot_that_never_starts_is_named_and_has_no_result(game_runner, player, cause):
    with pytest.raises(PlayerError, match=f"bot 'mine' did not start: .*{cause}"):
        game_runner.play(START, [RANDOM, player], 1)


def test_a_bot_that_has_played_in_the_job_gets_more_tries_to_start(game_runner, log):
    player = ugi_bot("slow to come", 4, log, has_played=True)
    assert not game_runner.play(START, [RANDOM, player], 1).forfeits
    assert len(logged(log, "pid")) == 5


def test_a_bot_is_told_its_options_and_every_seats_clock(game_runner, log):
    player = ugi_bot("good", 1, log, clock=[90, 2], options={"Skill Level": "3"})
    rival = {"name": "rival", "kind": "engine", "depth": 1, "clock": [30, 1]}
    game_runner.play(SPECDESCENT.start("RN/MS/QS"), [player, RANDOM, rival], 1)
    assert "name Skill Level value 3" in logged(log, "setoption")
    first, second = (line.partition(" searchmoves")[0] for line in logged(log, "go")[:2])
    assert first == "p1time 90000 p2time 90000 p3time 30000 p1inc 2000 p2inc 2000 p3inc 1000"
    assert 60_000 < int(second.split()[1]) < 92_000 != int(second.split()[1]) != 90_000


def test_a_clock_runs_out(game_runner):
    record = game_runner.play(START, [ugi_bot("hang", clock=[0.2, 30], margin=0), RANDOM], 1)
    assert record.forfeits[0].detail == "no move within 0.2 s"


def test_two_seats_play_on_after_the_third_forfeits(game_runner, log):
    start = SPECDESCENT.start("RN/MS/QS")
    players = [ugi_bot("good", 1, log, name="witness"), ugi_bot("crash", 2), RANDOM]
    record = game_runner.play(start, players, 1)
    assert [(forfeit.ply, forfeit.seat) for forfeit in record.forfeits] == [(4, 2)]
    outcome = final_position(start, record.moves, record.forfeits).outcome
    assert (record.winner, record.reason) == (outcome.winner, outcome.reason)
    without_it = final_position(start, record.moves[:4], record.forfeits)
    assert logged(log, "position")[2] == f"fen {without_it.text} moves {record.moves[4]}"


def test_the_last_of_three_seats_wins_by_the_others_forfeits(game_runner):
    players = [ugi_bot("crash"), RANDOM, ugi_bot("resign")]
    record = game_runner.play(SPECDESCENT.start("RN/MS/QS"), players, 1)
    assert (record.winner, record.reason, len(record.forfeits)) == (2, "resignation", 2)


@pytest.mark.parametrize(("conduct", "refill"), [("good", "left"), ("match", "right")])
def test_a_bot_chooses_its_refill_only_if_it_knows_of_matches(game_runner, log, conduct, refill):
    player = ugi_bot(conduct, 0, log)
    record = game_runner.play(START, [player, player], 1, target=7)
    assert record.reason == "match"
    assert {move for move in record.moves if move in ("left", "right")} == {refill}
    assert ("name Match value long 0-0 1" in logged(log, "setoption")) == (conduct == "match")


def test_a_forfeit_loses_the_whole_match(game_runner):
    record = game_runner.play(START, [ugi_bot("crash", 2), RANDOM], 3, target=15)
    assert (record.winner, record.reason) == (2, "crash")


@pytest.mark.parametrize("start", [START, SPECDESCENT.start("R2RN1/M3NS3")])
def test_the_example_bot_repeats_its_games_from_their_seeds(game_runner, start):
    example = bot([*PYTHON, EXAMPLES / "ugi_bot.py"])
    first, other, again = (
        game_runner.play(start, [example, example], seed) for seed in (1, 1 + 2**40, 1)
    )
    assert first == again != other
    assert not first.forfeits


@pytest.mark.parametrize(
    ("start", "target"),
    [
        (START, 7),
        pytest.param(SPECDESCENT.start("RN/MS/QS"), None, marks=pytest.mark.extended),
    ],
)
def test_our_engine_plays_the_same_over_ugi_as_in_the_worker(game_runner, start, target):
    inside = [engine_player("inside", depth=4), RANDOM, RANDOM][: start.seats]
    outside = [bot([*PLYWORKS, "engine", start.game.name], depth=4), *inside[1:]]
    for seed in range(3):
        expected = game_runner.play(start, inside, seed, target, values=True)
        record = game_runner.play(start, outside, seed, target, values=True)
        assert record._replace(values=None, versions=None) == expected._replace(values=None)
        for value, own in zip(record.values, expected.values, strict=True):
            assert value == own or (abs(own.score) >= PROVED and value.score * own.score > 0)
