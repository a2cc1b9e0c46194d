"""Teams of any shape, in lockstep, give the answers that one engine gives."""

import ctypes
import random
import struct

import pytest

from plyworks_engine.engine import Engine, ThreadedEngine, open_table
from plyworks_engine.search import entry_points, layout
from plyworks_engine.search.parallel import root_results, table_exchange
from plyworks_engine.search.parallel.hub import Hub
from plyworks_engine.values.findings import Limits
from tests.engine.games.kamisado.samples import GAMES, OFFICIAL
from tests.engine.games.specdescent.samples import play
from tests.engine.minimax import check_line
from tests.support.lockstep import simulate
from tests.support.reference import cases

SHAPES = [
    {"cores": 2},
    {"cores": 8},
    {"hosts": 3, "cores": 2, "delay": 0.0002},
    {"hosts": 2, "lose_every": 2},
]
ALONE = Engine(4)
MIDDLE_GAME = play("R2+R+N1@b4/M3+N+S3 -/- 2 1")


def as_a_team(position, mode, shape, limits=None, **more):
    finding = simulate(position, mode, limits or Limits(), table_mb=2, **shape, **more).finding
    for line in (finding, *finding.lines):
        check_line(position, line)
    return finding


def signed_plies(finding):
    return finding.plies if finding.proved == "win" else -finding.plies


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_team_finds_the_reference_values(shape):
    rules = "ladder" if shape.get("hosts") else "official"
    for case in cases("kamisado_positions"):
        position, value = GAMES[rules].parse_position(case["position"]), case["value"][rules]
        assert signed_plies(as_a_team(position, "solve", shape)) == value
        assert as_a_team(position, "prove", shape).proved == ("win" if value > 0 else "loss")
        scored = as_a_team(position, "score", shape, Limits(depth=7))
        assert scored.proved in (None, "win" if value > 0 else "loss")
        assert abs(value) > 7 or signed_plies(scored) == value
    for case in cases("specdescent_wins"):
        solved = as_a_team(play(case["armies"], case["moves"]), "solve", shape)
        assert (signed_plies(solved), solved.pv[0] in case["best_moves"]) == (case["value"], True)


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_a_team_solves_the_start_whatever_its_shape(shape):
    values = [it["value"]["official"] for it in cases("kamisado_first_moves")]
    assert signed_plies(as_a_team(OFFICIAL.start(), "solve", shape)) == min(
        value for value in values if value > 0
    )


@pytest.mark.parametrize("shape", SHAPES[1:3], ids=str)
def test_a_selective_team_calls_only_true_results_proved(shape):
    for case in cases("specdescent_wins"):
        position = play(case["armies"], case["moves"])
        scored = as_a_team(position, "score", shape, Limits(depth=6), lines=6)
        assert scored.proved == "win"
        for line in (it for it in scored.lines if it.proved):
            truth = ALONE.analyse(position, "prove", Limits(nodes=10**6), moves=line.pv[:1])
            assert truth.proved == line.proved


def test_three_seats_reach_their_depth_as_a_team():
    finding = as_a_team(play("RN/MS/RS"), "score", SHAPES[2], Limits(depth=6))
    assert (finding.depth, finding.proved) == (6, None)


def test_more_members_need_fewer_nodes_each_and_keep_to_one_limit():
    # One selective search's size is a matter of luck.
    positions = [MIDDLE_GAME.after(it) for it in MIDDLE_GAME.legal_moves()[::25]]

    def nodes(cores):
        return sum(
            as_a_team(it, "score", {"cores": cores}, Limits(depth=9)).nodes for it in positions
        )

    assert 2 * nodes(8) < nodes(1)
    assert (
        9_000 < as_a_team(MIDDLE_GAME, "score", {"cores": 8}, Limits(nodes=80_000)).nodes < 11_000
    )


def test_hosts_keep_to_their_rate(monkeypatch):
    monkeypatch.setattr(table_exchange, "RECORDS_A_SECOND", 2_000)
    monkeypatch.setattr(table_exchange, "_CATCH_UP_RECORDS", 2)
    run = simulate(MIDDLE_GAME, "score", Limits(nodes=10**6), hosts=2, table_mb=2)
    records = sum(len(batch) // 16 - 1 for batch in run.batches)
    assert 100 < records <= 2_000 * (run.seconds + 0.05) + 10


@pytest.mark.parametrize("mode", ["score", "solve", "prove"])
def test_real_threads_agree_with_one(mode):
    engine = ThreadedEngine(4, threads=3)
    for case in cases("kamisado_bench")[:6]:
        position = OFFICIAL.parse_position(case["position"])
        finding = engine.analyse(position, mode, Limits(depth=9), keep_tables=False)
        check_line(position, finding)
        assert finding.finished
        assert finding.proved in (
            "win" if case["value"] > 0 else "loss",
            *[None] * (mode == "score"),
        )
        assert mode != "solve" or signed_plies(finding) == case["value"]


def test_lines_are_the_best_moves_with_their_own_scores():
    position = OFFICIAL.start().after("d1d5")
    found = ALONE.analyse(position, "score", Limits(depth=4), lines=5, keep_tables=False)
    each = [
        ALONE.analyse(position, "score", Limits(depth=4), moves=[move], keep_tables=False)
        for move in position.legal_moves()
    ]
    assert [it.score for it in found.lines] == sorted((it.score for it in each), reverse=True)[:5]
    assert {(it.pv[0], it.score) for it in found.lines} <= {(it.pv[0], it.score) for it in each}


def test_a_search_that_runs_out_with_a_win_in_sight_is_not_finished():
    position = OFFICIAL.parse_position("1b1k2g1/3pr2O/2oY1ny1/4G3/N7/8/8/2R1KPB1 1 b")
    findings = [
        ALONE.analyse(position, "score", Limits(7, nodes), keep_tables=False)
        for nodes in range(20, 2_000, 20)
    ]
    assert any(it.proved and not it.plies for it in findings)
    assert {it.plies for it in findings if it.finished} == {5}


class Table:
    def __init__(self):
        self.hub = Hub.for_threads(1)
        self.root = open_table(self.hub, OFFICIAL.start())

    def store(self, key, content):
        self.root._step(entry_points.WRITE_RESULT, 0, key, content)

    def recall(self, key):
        return self.root._step(entry_points.READ_RESULT, 0, key)

    def bucket(self, key):
        start = self.hub.table_address + 64 * (key % self.hub.words[layout.HUB_BUCKETS])
        return (ctypes.c_int64 * 8).from_address(start)


@pytest.mark.parametrize("seed", range(5))
def test_halves_of_two_writes_are_never_believed(seed):
    chance, table = random.Random(seed), Table()
    for _ in range(200):
        key = chance.getrandbits(63)
        other = chance.choice([key, key ^ chance.getrandbits(40) << 20])
        bucket, writes = table.bucket(key), []
        for written in (key, other):
            bucket[:] = [0] * 8
            table.store(written, content := chance.getrandbits(53) + 1)
            assert table.recall(written) == content
            writes.append((bucket[0], bucket[4], content))
        (first_check, first_entry, first), (second_check, second_entry, second) = writes
        bucket[0], bucket[4] = first_check, second_entry
        assert table.recall(key) == table.recall(other) == 0
        # Two members may also put one key into two ways at once.
        bucket[:] = [first_check, second_check, 0, 0, first_entry, second_entry, 0, 0]
        assert table.recall(key) in (first, second)


def test_of_two_notes_written_at_once_a_reader_gets_one_whole():
    chance = random.Random(1)
    for _ in range(100):
        pair = [[chance.randint(-1, 1) for _ in range(chance.randint(1, 5))] for _ in range(2)]
        queues, stored = [[], []], {}
        for queue, note in zip(queues, pair, strict=True):
            root_results.write(lambda *it, queue=queue: queue.append(it), 7, note)
        while any(queues):
            key, content = chance.choice([it for it in queues if it]).pop(0)
            stored[key] = content
            assert root_results.read(lambda key, stored=stored: stored.get(key, 0), 7) in (
                None,
                *pair,
            )
        assert root_results.read(stored.get, 7) in pair


def test_exported_entries_restore_the_finished_depths():
    old, new, engine = Hub.for_threads(4), Hub.for_threads(1), Engine(1)
    with engine.joined(old):
        first = engine.analyse(MIDDLE_GAME, "score", Limits(depth=9))
    exported = open_table(old, MIDDLE_GAME).export_entries(1_000)
    assert 200 < len(list(struct.iter_unpack("qq", exported))) <= 1_000
    open_table(new, MIDDLE_GAME).import_entries(exported)
    with engine.joined(new):
        assert engine.analyse(MIDDLE_GAME, "score", Limits(depth=9)) == first._replace(nodes=0)
