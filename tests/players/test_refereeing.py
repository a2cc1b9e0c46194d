"""Games between the players that run inside the worker."""

import threading
from random import Random

import pytest

from plyworks.inputs.where import Line
from plyworks_engine.values.findings import Limits
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.move_choice import choose_move
from plyworks_workers.players.settings import engine_player
from plyworks_workers.protocol.context import LocalContext, Stopped
from tests.players.company import KAMISADO, RANDOM, SPECDESCENT, final_position


@pytest.mark.parametrize(
    "start",
    [KAMISADO.start(), SPECDESCENT.start("R2RN1/M3NS3"), SPECDESCENT.start("RN/MS/QS")],
    ids=["kamisado", "two seats", "three seats"],
)
def test_a_record_replays_to_its_result(game_runner, start):
    players = [engine_player("engine", depth=2), RANDOM, RANDOM][: start.seats]
    for seed in range(3):
        record = game_runner.play(start, players, seed)
        line = Line.play(start, record.moves)
        assert all(move in position.legal_moves() for move, position in zip(*line, strict=False))
        outcome = final_position(start, record.moves).outcome
        assert (record.winner, record.reason) == (outcome.winner, outcome.reason)
        assert record.drawn_seats == outcome.drawn_seats
        assert not record.forfeits


@pytest.mark.parametrize("limit", [{"depth": 5}, {"nodes": 700}])
def test_a_game_repeats_whatever_the_engine_did_before(game_runner, limit):
    players = [engine_player("a", **limit, variety=30), engine_player("b", **limit, random_plies=2)]
    starts = [KAMISADO.random_setup(Random(seed)) for seed in range(10)]
    first = [game_runner.play(start, players, 7, values=True) for start in starts]
    with GameRunner(LocalContext()) as other:
        again = [other.play(start, players, 7, values=True) for start in reversed(starts)]
    assert first == again[::-1]


@pytest.mark.parametrize("option", [{"variety": 40}, {"random_plies": 3}])
def test_seeds_vary_self_play_only_with_an_option_for_it(game_runner, option):
    def distinct_games(player):
        games = (game_runner.play(KAMISADO.start(), [player, player], seed) for seed in range(20))
        return len({tuple(game.moves) for game in games})

    assert distinct_games(engine_player("plain", depth=2)) == 1
    assert distinct_games(engine_player("varied", depth=2, **option)) > 10


def test_variety_chooses_every_move_within_its_margin_and_no_other():
    engine, position, margin = LocalContext().engine(), KAMISADO.start().after("d1d3"), 25
    scores = {
        move: -engine.analyse(
            position.after(move), "score", Limits(depth=2), keep_tables=False
        ).score
        for move in position.legal_moves()
    }
    close = {move for move, score in scores.items() if score >= max(scores.values()) - margin}
    chosen = {
        choose_move(engine, position, Limits(depth=3), Random(seed), margin)[0]
        for seed in range(200)
    }
    assert chosen == close < set(scores)


def test_values_are_the_movers_own_and_only_on_request(game_runner):
    players = [engine_player("engine", depth=6), RANDOM]
    assert game_runner.play(KAMISADO.start(), players, 1).values is None
    record = game_runner.play(KAMISADO.start(), players, 1, values=True)
    assert record.winner == 1
    assert [value is None for value in record.values] == [
        ply % 2 == 1 for ply in range(len(record.moves))
    ]
    assert record.values[-1].score > 28_000
    assert game_runner.nodes == 2 * sum(value.nodes for value in record.values if value)


def test_a_match_has_refills_and_pushes_and_ends_at_its_target(game_runner):
    pushes = 0
    for seed in range(8):
        record = game_runner.play(KAMISADO.start(), [RANDOM, engine_player("e", depth=1)], seed, 15)
        match = KAMISADO.begin_match("marathon", KAMISADO.start())
        for move in record.moves:
            following = match.after(match.parse_move(move))
            in_round = match.position.outcome is None and following.position.outcome is None
            pushes += in_round and following.seat == match.seat
            match = following
        assert (record.winner, record.points, record.reason) == (
            match.winner,
            match.points,
            "match",
        )
        assert final_position(KAMISADO.start(), record.moves) == match.position
    assert pushes


def test_our_engine_never_loses_on_the_shortest_clock(game_runner):
    hurried = {"name": "hurried", "kind": "engine", "clock": [0.001, 0]}
    record = game_runner.play(KAMISADO.start(), [hurried, engine_player("timed", time=0.001)], 1)
    assert record.reason in ("goal", "deadlock")


@pytest.mark.parametrize("table", [{}, {"table_mb": 4}])
def test_a_stop_ends_the_game_without_a_result(table):
    context = LocalContext()
    slow = engine_player("slow", time=3600) | table
    with GameRunner(context) as game_runner, pytest.raises(Stopped):
        game_runner.play(SPECDESCENT.start("RN/MS/QS"), [RANDOM] * 3, 1)
        threading.Timer(0.2, context.stop).start()
        game_runner.play(SPECDESCENT.start("RN/MS/QS"), [slow] * 3, 1)
