"""The searches in Python, against values worked out backwards from the ends of the game."""

from random import Random

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.api.replay import replay_moves
from plyworks_engine.games import open_game
from plyworks_engine.search.plain import analyse, perft
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import WIN, final_score, one_ply_earlier
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.settings import engine_player
from plyworks_workers.protocol.context import LocalContext
from tests.engine.minimax import check_line, minimax

pytestmark = pytest.mark.usefixtures("plugins")

MODES = ["score", "prove", "solve"]


def rooms(seed):
    game = open_game(Variant("maze", str(seed)))
    return [game.parse_position(f"room{number}") for number in range(30)]


@pytest.mark.parametrize("seed", range(3))
def test_a_scored_search_goes_on_from_the_depth_that_it_has(seed):
    for room in (it for it in rooms(seed) if it.outcome is None):
        known, depths = analyse(room, "score", Limits(depth=3), room.seat), []
        if not known.proved:
            deeper = analyse(
                room, "score", Limits(depth=4), room.seat, None, bool, depths.append, known
            )
            assert [it.depth for it in depths] == [4]
            assert deeper.score == analyse(room, "score", Limits(depth=4), room.seat).score


def true_values(every, seat):
    """Endless play is worth 0."""
    values = {room: final_score(room, seat) or 0 for room in every}
    for _ in every:
        for room in (it for it in every if it.outcome is None):
            best = max if room.seat == seat else min
            values[room] = one_ply_earlier(
                best(values[room.after(it)] for it in room.legal_moves())
            )
    return values


def verdict(value):
    return "win" if value > 0 else "loss" if value < 0 else "draw"


@pytest.mark.parametrize("seeds", [range(25), range(100, 110)], ids=["two", "three"])
def test_proofs_and_distances_are_right_where_positions_repeat(seeds):
    seen = set()
    for seed in seeds:
        every, seat = rooms(seed), seed % 2 + 1
        values = true_values(every, seat)
        for room in (it for it in every if it.outcome is None):
            seen.add(verdict(values[room]))
            for mode in MODES:
                found = analyse(room, mode, Limits(depth=30), seat)
                check_line(room, found, seat)
                assert found.finished
                is_open = mode == "score" and values[room] == 0
                assert found.proved == (None if is_open else verdict(values[room]))
                if mode != "prove" and values[room]:
                    assert (found.score, found.plies) == (values[room], WIN - abs(values[room]))
                if not is_open:
                    assert verdict(values[room.after(found.pv[0])]) == found.proved
    assert seen == {"win", "loss", "draw"}


def test_a_search_keeps_to_the_root_moves_that_it_is_given():
    for seed in range(8):
        every = rooms(seed)
        values = true_values(every, 1)
        for room, move in ((it, move) for it in every for move in it.legal_moves()):
            for mode in ("prove", "solve"):
                found = analyse(room, mode, Limits(), 1, [move])
                assert (found.pv[0], found.proved) == (move, verdict(values[room.after(move)]))


def test_a_scored_search_finds_what_minimax_does_and_reports_each_depth():
    position, random = open_game(Variant("four-in-a-row", "4x4")).start(), Random(3)
    while position.outcome is None:
        reports = []
        found = analyse(position, "score", Limits(4), 1, on_depth=reports.append)
        assert (found.score if found.proved else 0) == minimax(position, 1, 4)
        assert [it.depth for it in reports] == list(range(1, found.depth + 1))
        position = position.after(random.choice(position.legal_moves()))


@pytest.mark.parametrize("mode", MODES)
def test_any_limit_or_a_stop_leaves_a_legal_move_and_no_claim(mode):
    start = open_game(Variant("four-in-a-row", "12x10")).start()
    for limits, is_stopped in (
        (Limits(nodes=1), bool),
        (Limits(nodes=900), bool),
        (Limits(seconds=0.01), bool),
        (Limits(), lambda: True),
    ):
        found = analyse(start, mode, limits, 1, is_stopped=is_stopped)
        check_line(start, found)
        assert (found.finished, found.proved) == (False, None)
        assert found.nodes <= (limits.nodes or found.nodes)


def test_the_published_draw_of_the_smallest_board_and_the_counts_of_the_usual_one():
    assert (
        analyse(open_game(Variant("four-in-a-row", "4x4")).start(), "prove", Limits(), 1).proved
        == "draw"
    )
    assert perft(open_game(Variant("four-in-a-row")).start(), 4, bool) == 7**4


def test_a_game_that_comes_round_a_third_time_is_drawn():
    reasons, context = set(), LocalContext()
    for seed in [*range(12), 100, 101]:
        start = rooms(seed)[0]
        with GameRunner(context) as lineup:
            record = lineup.play(start, [engine_player("it", depth=4)] * start.seats, 1)
        reasons.add(record.reason)
        line = [start, *(position for _, position in replay_moves(start, record.moves))]
        assert (line.count(line[-1]) == 3) == (record.reason == "repetition")
    assert {"repetition", "goal"} <= reasons
