"""The proof search with a horizon, alone and under a planner's orders."""

import random

import numba
import pytest

from plyworks.kinds.analysis import proof_plan, proof_tree
from plyworks.kinds.analysis.proof_plan import ProofPlan
from plyworks_engine.engine import Engine
from plyworks_engine.search import job_level, layout, transposition
from plyworks_engine.search.hooks import NEVER
from plyworks_engine.search.parallel.hub import BUCKET_BYTES, Hub
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import WIN
from plyworks_workers.protocol import records
from tests.engine.games.kamisado.samples import OFFICIAL
from tests.engine.games.specdescent.samples import play
from tests.engine.minimax import check_line
from tests.support.lockstep import Planner, simulate
from tests.support.reference import cases

ENGINE = Engine(4)
KAMISADO = [
    (OFFICIAL.parse_position(it["position"]), it["value"]["official"])
    for it in cases("kamisado_positions")
]
SPECDESCENT = [(play(it["armies"], it["moves"]), it["value"]) for it in cases("specdescent_wins")]
# A sumo round that takes some millions of nodes. The first player wins it.
LONG = OFFICIAL.parse_position("n+y++bp++o++kg+r++/8/8/8/8/8/8/K++R++B++Y++P+O++N++G++ 1 -")


@pytest.mark.parametrize("seed", range(3))
def test_a_horizon_is_met_exactly_by_the_wins_that_are_short_enough(seed):
    """The horizons come in any order, so each meets the table entries of the others."""
    rng = random.Random(seed)
    for position, value in rng.sample(KAMISADO, 25) + SPECDESCENT:
        ENGINE.clear()
        root, plies = ENGINE._root(position, position.seat, Limits(), "prove"), abs(value)
        root.aim_for(WIN if value > 0 else -WIN)
        depths = [it for it in range(plies - 2, plies + 4) if it > 0]
        for depth in rng.sample(depths, len(depths)):
            distance = root.prove(root.tries(NEVER), depth).value
            assert plies <= distance <= depth if plies <= depth else depth < distance <= plies


def test_a_stored_number_is_never_smaller_and_at_most_a_thousandth_larger():
    @numba.njit
    def store_and_read(win, loss):
        entry = transposition.bounded(3, 9, transposition.numbered(win, loss))
        return transposition.bounds(entry), transposition.numbers(entry)

    rng = random.Random(1)
    for _ in range(2_000):
        pair = [
            rng.randint(1, min(1 << rng.randint(1, 40), transposition.LARGEST_NUMBER)) for _ in "wl"
        ]
        bounds, numbers = store_and_read(*pair)
        assert bounds == (3, 9)
        for number, stored in zip(pair, numbers, strict=True):
            assert number <= stored <= number * 1.001


def test_a_leaf_is_read_only_whole_and_for_its_own_goal():
    hub = Hub.for_threads(1)
    hub.post_leaf(7, (4, 5, 6))
    assert (hub.leaf(7), hub.leaf(8)) == ((4, 5, 6), ())
    hub.words[layout.HUB_LEAF + 3] = 9
    assert hub.leaf(7) == ()


def test_a_table_grows_no_further_than_the_free_memory_allows():
    sizes = []
    for free in (0, 1 << 30):
        hub = Hub.for_threads(64)
        first = hub.bytes_in_use
        assert hub.allow_growth(free) == bool(free)
        with ENGINE.joined(hub):
            ENGINE.analyse(LONG, "prove", Limits(nodes=12_000_000))
        sizes.append((hub.bytes_in_use - first) // BUCKET_BYTES)
        assert hub.is_full == (not free)
    assert sizes[0] == 0 < sizes[1]


@pytest.fixture
def small_leaves(monkeypatch):
    monkeypatch.setattr(job_level, "_SLICE_NODES", 64)
    monkeypatch.setattr(job_level, "_NODES_BETWEEN_SURVEYS", 256)
    monkeypatch.setattr(proof_tree, "_LEAST_LEAF_NODES", 200)


def under_orders(position, mode, hosts, cores=1, nodes=None, plan=None, **more):
    """No table entry reaches another host, so only the planner carries results between them."""
    planner = Planner(hosts, 0.01, plan)
    for link in planner.links:
        link.next_survey = 0
    pace = {"nodes_a_second": 5_000, "round_nodes": 64, "lose_every": 1, "table_mb": 2} | more
    run = simulate(position, mode, Limits(nodes=nodes), hosts, cores, planner=planner, **pace)
    check_line(position, run.finding)
    return run.finding, planner.plan


@pytest.mark.parametrize(("hosts", "cores"), [(1, 1), (3, 1), (2, 2)])
def test_hosts_under_orders_find_the_reference_values(small_leaves, hosts, cores):
    for position, value in KAMISADO[::2] + SPECDESCENT:
        verdict = "win" if value > 0 else "loss"
        assert under_orders(position, "prove", hosts, cores)[0].proved == verdict
        solved, _ = under_orders(position, "solve", hosts, cores)
        assert (solved.proved, solved.plies) == (verdict, abs(value))


def test_draws_and_three_seats_are_proved_under_orders_too(small_leaves):
    rng = random.Random(5)
    for case in rng.sample(cases("specdescent_proved"), 60):
        position = play(case["position"])
        for seat_position in (position, position.after(position.legal_moves()[0])):
            alone = ENGINE.analyse(seat_position, "prove", Limits(nodes=50_000))
            if alone.finished and seat_position.outcome is None:
                assert under_orders(seat_position, "prove", 3)[0].proved == alone.proved


def stored(plan):
    return records.unpack(records.pack(plan.changes(0, 1_000, is_urgent=True)))


def test_the_tree_alone_carries_a_proof_across_restarts(small_leaves):
    """Each run has new tables, and a budget that is far too small for the whole proof."""
    start = OFFICIAL.start()
    whole = under_orders(start, "prove", 1)[0].nodes
    plan = None
    for _ in range(40):
        finding, plan = under_orders(start, "prove", 1, nodes=whole // 4, plan=plan)
        if finding.finished:
            break
        plan = ProofPlan(stored(plan), 0)
    assert finding.proved == "win"


def test_progress_tells_each_root_move_and_a_tree_keeps_to_its_limit(small_leaves, monkeypatch):
    monkeypatch.setattr(proof_tree, "MOST_BRANCHES", 300)
    _, plan = under_orders(LONG, "prove", 3, nodes=60_000)
    [tree] = map(proof_tree.ProofTree.load, stored(plan)["trees"])
    proof = plan.progress(0)
    assert 300 <= tree.size < 300 + 3 * 50
    assert proof["note"] == proof_plan._NOTES["tree"]
    assert (proof["goal"], proof["within"]) == ("win", None)
    assert 0 < proof["share_done"] < 1
    assert {it["move"] for it in proof["moves"]} <= set(LONG.legal_moves())
    assert 1 <= sum(it["state"] == "searching" for it in proof["moves"]) <= 3


def test_a_tree_of_another_kernel_is_replaced_and_never_believed(small_leaves):
    start = OFFICIAL.start()
    _, plan = under_orders(start, "prove", 1, nodes=1_500)
    dump = stored(plan)
    for branch in dump["trees"][0][2][0]:  # Other keys, with which every move loses.
        branch[1] ^= 1
        branch[3:5] = 1 << 39, 0
    assert under_orders(start, "prove", 2, plan=ProofPlan(dump, 0))[0].proved == "win"
