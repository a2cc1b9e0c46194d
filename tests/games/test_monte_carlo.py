"""The scored search of games that have no estimate."""

from random import Random

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
from plyworks_engine.games import open_game
from plyworks_engine.search import playout_tree
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import PROVED, WIN, one_ply_earlier
from plyworks_workers.players.move_choice import choose_move
from tests.engine.minimax import check_line, minimax
from tests.games.test_plain_search import rooms, true_values, verdict

pytestmark = pytest.mark.usefixtures("plugins")

ENGINE = Engine(table_mb=1)


def start(rules):
    return open_game(Variant("openspiel", rules)).start()


def check_lines(position, found, seat, values, depth):
    """`values` has each move's true value. A line's is that of the best move that is left."""
    best, left = max if position.seat == seat else min, dict(values)
    for line in found.lines or [found]:
        truth = best(left.values())
        check_line(position, line, seat)
        assert line.proved in (None, verdict(truth))
        assert (abs(line.score) >= PROVED) == (line.proved in ("win", "loss"))
        if line.plies or WIN - abs(truth) <= max(line.depth, depth):
            assert (line.score, line.plies) == (truth, WIN - abs(truth))
        own = left.pop(line.pv[0])
        assert not line.proved or verdict(own) == line.proved
        if WIN - abs(own) <= depth:  # It plays into no near loss while it has a choice.
            assert own == truth


@pytest.mark.parametrize("seeds", [range(12), range(100, 106)], ids=["two", "three"])
def test_claims_are_true_where_positions_repeat_and_seats_move_twice(seeds):
    seen, random = set(), Random(1)
    for seed in seeds:
        every, seat = rooms(seed), seed % 2 + 1
        truths = true_values(every, seat)
        for room in (it for it in every if it.outcome is None):
            values = {it: one_ply_earlier(truths[room.after(it)]) for it in room.legal_moves()}
            depth, nodes = random.randrange(5), random.choice([None, None, 15, 60])
            lines = random.randint(1, 3)
            found = ENGINE.analyse(room, "score", Limits(depth, nodes), seat=seat, lines=lines)
            assert found.finished or nodes
            assert len(found.lines or [found]) == min(lines, len(values))
            check_lines(room, found, seat, values, depth if found.finished else 0)
            seen.add((found.proved, found.plies is not None))
    assert seen >= {(None, False), *((it, exact) for it in ("win", "loss") for exact in (0, 1))}


@pytest.mark.parametrize("rules", ["tic_tac_toe", "dots_and_boxes(num_rows=1,num_cols=3)"])
def test_claims_are_those_of_minimax(rules):
    seen, random = set(), Random(2)
    for _ in range(12):
        position = start(rules)
        while moves := position.legal_moves():
            if len(moves) <= 6:
                seat, depth = random.randint(1, 2), random.randrange(4)
                values = {it: one_ply_earlier(minimax(position.after(it), seat, 6)) for it in moves}
                lines = random.choice([1, 1, 3])
                found = ENGINE.analyse(position, "score", Limits(depth), seat=seat, lines=lines)
                check_lines(position, found, seat, values, depth)
                seen.add(found.proved)
            position = position.after(random.choice(moves))
    assert seen >= {"win", "loss", None}
    assert ("draw" in seen) == (rules == "tic_tac_toe")


def test_playouts_prove_a_win_beyond_the_depth_and_more_nodes_find_its_length():
    position = start("tic_tac_toe")
    position = position.after(position.legal_moves()[4]).after(position.legal_moves()[1])
    found = ENGINE.analyse(position, "score", Limits(depth=2))
    assert (found.proved, found.plies, found.score, found.depth) == ("win", None, PROVED, 2)
    found = ENGINE.analyse(position, "score", Limits(nodes=100_000))
    assert (found.proved, found.plies, found.finished) == ("win", 5, True)


@pytest.mark.parametrize("limits", [Limits(2), Limits(nodes=1), Limits(nodes=3_000)])
def test_it_repeats_exactly_and_keeps_to_its_nodes(limits):
    position = start("hex(board_size=5)")
    found = ENGINE.analyse(position, "score", limits, lines=4)
    assert found == Engine(1).analyse(position, "score", limits, lines=4)
    assert found.nodes <= (limits.nodes or found.nodes)
    assert found.finished == (limits.nodes is None)
    scores = [it.score for it in found.lines]
    assert scores == sorted(scores, reverse=True)
    assert len({it.pv[0] for it in found.lines}) == 4


def test_time_or_a_stop_ends_it_with_a_legal_move():
    position, engine, reports = start("hex"), Engine(1), []
    check_line(position, engine.analyse(position, "score", Limits(seconds=0.01)))

    def stop_at_depth_2(found):
        reports.append(found.depth)
        if found.depth == 2:
            engine.stop()

    found = engine.analyse(position, "score", report=stop_at_depth_2)
    check_line(position, found)
    assert (reports, found.depth, found.finished) == ([1, 2], 2, False)


def test_an_earlier_finding_stands_until_it_is_passed():
    position = start("hex(board_size=5)")
    known = ENGINE.analyse(position, "score", Limits(nodes=2_000))
    behind = ENGINE.analyse(position, "score", Limits(nodes=100), known=known)
    assert behind._replace(nodes=known.nodes) == known
    further = ENGINE.analyse(position, "score", Limits(nodes=4_000), known=known)
    assert further == ENGINE.analyse(position, "score", Limits(nodes=4_000))


def test_a_full_tree_stops_growing_and_playouts_go_on(monkeypatch):
    def size(nodes):
        return sum(1 + len(it.untried or ()) + size(it.children or ()) for it in nodes)

    monkeypatch.setattr(playout_tree, "MOST_MOVES", 100)
    position = start("hex(board_size=5)")
    tree = playout_tree.PlayoutTree(position, position.legal_moves(), 1, frozenset())
    for _ in range(500):
        tree.simulate()
    assert sum(it.visits for it in tree.moves) == 500
    assert 100 <= size(tree.moves) <= 100 + 2 * 25


def test_depth_1_beats_random_moves_from_either_seat():
    for seed in range(6):
        position, random, seat = start("hex(board_size=5)"), Random(seed), 1 + seed % 2
        while moves := position.legal_moves():
            is_ours = position.seat == seat
            move = choose_move(ENGINE, position, Limits(1))[0] if is_ours else random.choice(moves)
            position = position.after(move)
        assert position.outcome.winner == seat


def test_variety_chooses_among_the_moves_within_its_margin():
    position, limits = start("hex(board_size=4)"), Limits(1)
    lines = ENGINE.analyse(position, "score", limits, lines=8).lines
    margin = lines[0].score - lines[2].score
    chosen = {choose_move(ENGINE, position, limits, Random(it), margin)[0] for it in range(24)}
    assert chosen == {it.pv[0] for it in lines if it.score >= lines[2].score}
    assert len(chosen) < 8
