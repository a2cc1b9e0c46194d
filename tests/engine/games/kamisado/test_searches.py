import random

import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import WIN
from tests.engine.games.kamisado.samples import (
    GAMES,
    LADDER,
    OFFICIAL,
    crowded_positions,
    sumo_setup,
)
from tests.engine.minimax import check_line, minimax
from tests.support.reference import cases

# Every test shares one small table, and few clear it: unrelated roots must not disturb each other.
ENGINE = Engine(table_mb=2)
NO_LIMITS = Limits()
CROWDS = pytest.mark.parametrize(
    ("game", "sumos"),
    [(LADDER, False), (OFFICIAL, False), (OFFICIAL, True)],
    ids=["ladder", "official", "sumos"],
)


def check_value(position, value, seat=None):
    verdict = "win" if value > 0 else "loss"
    solved = ENGINE.analyse(position, "solve", seat=seat)
    proved = ENGINE.analyse(position, "prove", seat=seat)
    assert (solved.proved, solved.plies, proved.proved) == (verdict, abs(value), verdict), position
    check_line(position, solved, seat)
    check_line(position, proved, seat)


def early_positions(count):
    rng = random.Random(count)
    for setup in (LADDER.random_setup, OFFICIAL.random_setup, sumo_setup) * count:
        position = setup(rng)
        for _ in range(rng.randint(2, 8)):
            children = map(position.after, position.legal_moves())
            quiet = [it for it in children if not ENGINE.analyse(it, "score", Limits(2)).proved]
            position = rng.choice(quiet or [position])
        yield position


@pytest.mark.parametrize(
    ("game", "counts"),
    [
        (LADDER, [102, 1150, 11182, 105020, 900974, 7399690, 56180930]),
        (OFFICIAL, [102, 1150, 11182, 105020, 900982, 7399794, 56182538]),
    ],
)
def test_perft_from_the_start(game, counts):
    assert [ENGINE.perft(game.start(), depth) for depth in range(1, 8)] == counts


def test_the_kernel_counts_the_reference_pushes():
    for case in cases("kamisado_sumo"):
        position = OFFICIAL.parse_position(case["position"])
        assert [ENGINE.perft(position, depth) for depth in range(1, 6)] == case["perft"]


def test_the_reference_positions_have_their_counts_and_values_under_alternating_rules():
    for case in cases("kamisado_positions"):
        for rules, game in GAMES.items():
            position = game.parse_position(case["position"])
            assert ENGINE.perft(position, 5) == case["perft5"][rules]
            check_value(position, case["value"][rules])


@pytest.mark.parametrize("rules", GAMES)
def test_every_first_move_has_its_reference_value(rules):
    for case in cases("kamisado_first_moves"):
        value = case["value"][rules]
        check_value(GAMES[rules].start().after(case["move"]), value - (value > 0) + (value < 0), 1)


def test_the_benchmark_positions_have_their_values():
    for case in cases("kamisado_bench"):
        check_value(OFFICIAL.parse_position(case["position"]), case["value"])


@CROWDS
def test_all_three_searches_agree_with_minimax_among_passes_and_deadlocks(game, sumos):
    depth, ends = 5, set()
    for position in crowded_positions(game, 120, sumos=sumos):
        for seat in (1, 2):
            score = minimax(position, seat, depth)
            scored = ENGINE.analyse(position, "score", Limits(depth), seat=seat, keep_tables=False)
            assert (0 if scored.plies is None else scored.score) == score, position
            check_line(position, scored, seat)
            if score:
                check_value(position, WIN - score if score > 0 else -WIN - score, seat)
                ends.add(WIN - abs(score))
    assert ends >= {2, 3, 4, 5}


@CROWDS
@pytest.mark.parametrize("count", [1_000, pytest.param(12_000, marks=pytest.mark.extended)])
def test_solving_and_the_scored_search_find_the_same_distances(game, sumos, count):
    """The two share little, and this reaches the depths and deadlocks that minimax cannot."""
    for position in crowded_positions(game, count, sumos=sumos, seed=count):
        scored = ENGINE.analyse(position, "score", keep_tables=False)
        assert ENGINE.analyse(position, "solve").score == scored.score, position
        assert ENGINE.analyse(position, "prove").proved == scored.proved, position


def test_a_solved_line_is_best_play_at_every_step():
    for position in early_positions(6):
        solved, seat = ENGINE.analyse(position, "solve"), position.seat
        for played, move in enumerate(solved.pv, start=1):
            position = position.after(move)
            rest = ENGINE.analyse(position, "solve", seat=seat, keep_tables=False)
            assert (rest.proved, rest.plies) == (solved.proved, solved.plies - played)


def test_a_proofs_line_keeps_the_result():
    for position in early_positions(6):
        proved, seat = ENGINE.analyse(position, "prove"), position.seat
        for move in proved.pv:
            position = position.after(move)
            assert ENGINE.analyse(position, "prove", seat=seat).proved == proved.proved


def test_a_search_that_is_cut_short_claims_nothing_false_and_spoils_no_later_one():
    for position in early_positions(8):
        truth = ENGINE.analyse(position, "solve", keep_tables=False)
        ENGINE.clear()
        for nodes in (1, 10, 100, 1_000):
            for mode in ("solve", "prove", "score"):
                partial = ENGINE.analyse(position, mode, Limits(nodes=nodes))
                assert partial.proved in (None, truth.proved)
                assert partial.plies in (None, truth.plies)
                assert mode != "solve" or partial.depth <= truth.plies
                check_line(position, partial)
        assert ENGINE.analyse(position, "solve").score == truth.score


def test_a_move_reaches_its_own_score_and_no_more():
    for position in early_positions(7):
        solved = ENGINE.analyse(position, "solve")
        scored = ENGINE.analyse(position, "score", Limits(depth=4), keep_tables=False)
        checks = [(solved, NO_LIMITS)] * (solved.proved == "win")
        for best, limits in checks + [(scored, Limits(depth=4))] * (scored.proved is None):
            ENGINE.clear()
            moves = position.legal_moves()
            assert (
                ENGINE.first_to_reach(position, best.pv[:1], best.score, limits).pv == best.pv[:1]
            )
            assert ENGINE.first_to_reach(position, moves, best.score + 1, limits).pv == ()


def test_the_node_count_signature():
    """These change whenever a search's behaviour does. If that was meant, update them."""
    sumos = OFFICIAL.parse_position("o+bpkyrgn/8/8/8/8/8/8/NGRYKPB++O 1 -")
    searches = [("score", Limits(depth=8)), ("solve", NO_LIMITS), ("prove", NO_LIMITS)]
    signature = [
        [Engine().analyse(position, mode, limits).nodes for mode, limits in searches]
        for position in (LADDER.start(), OFFICIAL.start(), sumos)
    ]
    assert signature == [[55236, 29138, 14290], [55363, 29232, 14580], [53112, 527656, 36414]]
