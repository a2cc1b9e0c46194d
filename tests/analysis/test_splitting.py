"""The real planner and engine, with so small a task budget that searches split many plies deep."""

import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.questions import Limits
from tests.support.reference import cases, check_lines, value_of
from tests.support.simulation import simulate

POSITIONS = cases("kamisado_positions")
TEXTS = [it["position"] for it in POSITIONS]


@pytest.fixture
def split(cluster):
    def run(workers, rebuild=False, **fields):
        fields = {"game": "kamisado", "task_nodes": 300} | fields
        ran = simulate(
            fields, workers, 1e4, table_mb=2, redis=cluster.redis(), rebuild_planner=rebuild
        )
        check_lines(ran.result)
        assert not any(entry["pending"] for entry in ran.result["positions"])
        return ran

    return run


@pytest.mark.parametrize(("rules", "workers"), [("official", 1), ("ladder", 6)])
def test_a_split_solution_has_the_reference_value(split, rules, workers):
    ran = split(workers, rules=rules, positions=TEXTS, solve=True)
    values = [value_of(it) for it in ran.result["positions"]]
    assert values == [it["value"][rules] for it in POSITIONS]
    assert ran.tasks > 3 * len(POSITIONS)


@pytest.mark.parametrize(("rules", "workers"), [("ladder", 1), ("official", 4)])
def test_a_split_proof_names_the_reference_winner(split, rules, workers):
    ran = split(workers, rules=rules, positions=TEXTS, prove=True, task_nodes=500)
    winners = ["win" if it["value"][rules] > 0 else "loss" for it in POSITIONS]
    assert [it["proved"] for it in ran.result["positions"]] == winners
    assert ran.tasks > len(POSITIONS)


@pytest.mark.parametrize("workers", [1, 5])
def test_a_split_scored_search_agrees_with_a_whole_one(split, workers, monkeypatch):
    # A kept table can answer from a deeper search, which is better but not the same.
    probe = Engine.probe
    monkeypatch.setattr(Engine, "probe", lambda self, *rest: self.clear() or probe(self, *rest))
    game = open_game(Variant("kamisado", "official"))
    # Passes let one position turn up at two depths, and no game this young has one.
    chosen = ["d1d5", "a1a2", "c1f4", "h1h3"]
    ran = split(workers, rules="official", positions=chosen, depth=4, task_nodes=100)
    assert ran.tasks > 5 * len(chosen)
    for entry in ran.result["positions"]:
        whole = Engine(2).analyse(game.parse_position(entry["position"]), "score", Limits(depth=4))
        assert (entry["depth"], entry["score"]) == (4, whole.score)


def test_a_proof_cancels_the_work_that_it_makes_pointless(split):
    ran = split(8, rules="official", moves="d1d5", solve=True, task_nodes=500)
    assert ran.result["positions"][0]["proved"] == "loss"
    assert ran.cancelled > 0


@pytest.mark.parametrize("search", [{"solve": True}, {"prove": True}, {"depth": 9}])
def test_a_planner_rebuilt_after_every_result_plans_the_same(split, search):
    fields = {"rules": "official", "moves": "d1d5", "task_nodes": 5_000} | search
    rebuilt = split(4, rebuild=True, **fields)
    assert rebuilt == split(4, **fields)
    assert rebuilt.tasks > 3


def test_a_split_search_keeps_to_its_node_limit(split):
    ran = split(4, nodes=50_000, task_nodes=2_000)
    assert 50_000 <= ran.nodes < 60_000
    assert ran.result["positions"][0]["best_move"]


def test_more_workers_finish_one_search_sooner(split):
    fields = {"rules": "official", "depth": 10, "task_nodes": 50_000}
    assert split(8, **fields).seconds < split(1, **fields).seconds


@pytest.mark.parametrize("search", ["solve", "prove"])
def test_split_specdescent_wins_are_found(split, search):
    for case in cases("specdescent_wins"):
        where = {"game": "specdescent", "armies": case["armies"], "moves": case["moves"]}
        entry = split(3, task_nodes=100, **where, **{search: True}).result["positions"][0]
        assert entry["proved"] == "win"
        if search == "solve":
            assert entry["plies"] == case["value"]
            assert entry["best_move"] in case["best_moves"]


def test_a_split_selective_search_calls_only_true_results_proved(split):
    for case in cases("specdescent_wins"):
        where = {"game": "specdescent", "armies": case["armies"], "moves": case["moves"]}
        scored = split(3, depth=7, all_moves=True, task_nodes=100, **where).result["positions"][0]
        assert scored["proved"] == "win"
        game = open_game(Variant("specdescent"))
        position = game.parse_position(scored["position"])
        for move in (it for it in scored["moves"] if it["proved"]):
            after = position.after(move["move"])
            truth = Engine(2).analyse(after, "prove", Limits(nodes=10**6), seat=position.seat)
            assert truth.proved == move["proved"]


@pytest.mark.parametrize(("armies", "depth"), [("R2RN1/M3NS3", 5), ("RN/MS/RS", 3)])
def test_a_split_specdescent_search_reaches_its_depth(split, armies, depth):
    ran = split(4, game="specdescent", armies=armies, depth=depth, task_nodes=1_000)
    entry = ran.result["positions"][0]
    assert (entry["depth"], entry["proved"]) == (depth, None)
    assert ran.tasks > 4
