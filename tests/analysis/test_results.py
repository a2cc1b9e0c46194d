"""What an analysis job's result says, on a real cluster."""

import pytest

from plyworks import JobFailedError
from tests.support.clusters import eventually
from tests.support.reference import as_searched, cases, check_lines, value_of

POSITIONS = cases("kamisado_positions")
FIRST_MOVES = {it["move"]: it["value"]["ladder"] for it in cases("kamisado_first_moves")}


def analysed(cluster, game="kamisado", **fields):
    result = cluster.client.analyse(game, **fields).result(timeout=300)
    check_lines(result)
    return result


@pytest.fixture
def finished_game(cluster):
    case = min(POSITIONS, key=lambda it: abs(it["value"]["ladder"]))
    (entry,) = analysed(cluster, moves=case["moves"], solve=True)["positions"]
    return [*case["moves"].split(), *entry["pv"]]


@pytest.mark.parametrize("limit", [{"depth": 6}, {"nodes": 20_000}])
def test_a_limited_search_repeats_exactly(any_cluster, limit):
    positions = [it["position"] for it in POSITIONS]
    first = as_searched(analysed(any_cluster, positions=positions, **limit))
    analysed(any_cluster, positions=positions[:10], solve=True)
    assert as_searched(analysed(any_cluster, positions=positions, **limit)) == first


def test_a_scored_search_claims_only_what_is_true(cluster):
    result = analysed(cluster, positions=[it["position"] for it in POSITIONS], depth=8)
    for case, entry in zip(POSITIONS, result["positions"], strict=True):
        value = case["value"]["ladder"]
        assert entry["proved"] in (None, "win" if value > 0 else "loss")
        assert entry["plies"] in (None, abs(value))
        assert abs(value) > 8 or value_of(entry) == value


def test_a_timed_search_gives_a_move(cluster):
    (entry,) = analysed(cluster, "specdescent", armies="RRN/MNS", time=0.3)["positions"]
    assert entry["best_move"]
    assert entry["depth"] >= 1


@pytest.mark.parametrize("search", ["solve", "prove"])
def test_a_search_that_cannot_finish_in_its_time_keeps_what_it_has(cluster, search):
    fields = {"armies": "RRN/MNS", "time": 0.5, "task_nodes": 20_000, search: True}
    result = analysed(cluster, "specdescent", **fields)
    (entry,) = result["positions"]
    assert (entry["proved"], entry["plies"], entry["pending"]) == (None, None, False)
    assert entry["best_move"]
    assert result["nodes"] > 0


def test_a_running_job_gives_its_best_line_so_far(cluster):
    job = cluster.client.analyse("specdescent", armies="RRN/MNS", depth=60, task_nodes=50_000)

    def so_far():
        entry = job.snapshot()["result"]["positions"][0]
        return entry["pv"] and entry

    assert eventually(so_far, seconds=240)["pending"]
    assert job.status()["result"] is None
    job.cancel()
    with pytest.raises(JobFailedError, match="cancelled"):
        job.result()
    check_lines(job.status()["result"])
    assert job.status()["result"]["positions"][0]["best_move"]


@pytest.mark.parametrize("fields", [{"solve": True, "all_moves": True}, {"depth": 3}])
def test_a_finished_position_gets_its_outcome(cluster, finished_game, fields):
    (entry,) = analysed(cluster, moves=finished_game, **fields)["positions"]
    assert entry["outcome"]["winner"] in (1, 2)
    assert (entry["best_move"], entry["plies"]) == (None, 0)
    assert entry["proved"] == ("win" if entry["outcome"]["winner"] == entry["seat"] else "loss")


def test_a_review_names_the_move_that_threw_the_win_away(cluster):
    blunder = max((move for move in FIRST_MOVES if FIRST_MOVES[move] < 0), key=FIRST_MOVES.get)
    reply = analysed(cluster, moves=blunder, solve=True)["positions"][0]["best_move"]
    result = analysed(cluster, moves=[blunder, reply], solve=True, review=True)
    first, second = result["positions"]
    assert value_of(first["played"]) == FIRST_MOVES[blunder]
    assert value_of(second["played"]) == value_of(second) == -FIRST_MOVES[blunder] - 1
    (thrown,) = result["thrown_wins"]
    assert (thrown["number"], thrown["seat"], thrown["move"]) == (1, 1, blunder)
    assert FIRST_MOVES[thrown["best_move"]] > 0


def test_proved_results_are_reused_unless_the_job_is_fresh(cluster):
    fields = {"rules": "official", "positions": [it["position"] for it in POSITIONS[:12]]}
    first = analysed(cluster, solve=True, fresh=True, **fields)
    again = analysed(cluster, solve=True, **fields)
    assert again["positions"] == first["positions"]
    assert again["nodes"] == analysed(cluster, prove=True, **fields)["nodes"] == 0
    assert analysed(cluster, solve=True, fresh=True, **fields)["nodes"] > 0


def test_remembered_results_keep_the_rule_sets_apart(cluster):
    move = next(it for it in cases("kamisado_first_moves") if len(set(it["value"].values())) > 1)
    for rules in ("ladder", "official", "ladder"):
        (entry,) = analysed(cluster, rules=rules, moves=move["move"], solve=True)["positions"]
        assert abs(value_of(entry)) + 1 == abs(move["value"][rules])


def test_remembered_results_stay_within_their_bound(cluster):
    bound = cluster.client.config()["remembered_results"]
    cluster.client.config(remembered_results=5)
    try:
        analysed(cluster, positions=[it["position"] for it in POSITIONS], prove=True, fresh=True)
        assert cluster.redis().hlen("plyworks:proofs") == 5
    finally:
        cluster.client.config(remembered_results=bound)


def test_small_positions_go_out_many_to_a_task_and_come_back_in_order(any_cluster):
    positions = [it["position"] for it in POSITIONS] * 50
    result = analysed(any_cluster, positions=positions, depth=2)
    assert [it["position"] for it in result["positions"]] == positions
    assert [it["line"] for it in result["positions"]] == list(range(1, len(positions) + 1))
    assert result["tasks"] < len(positions) / 10
