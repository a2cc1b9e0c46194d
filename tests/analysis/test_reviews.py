"""A review proves what it can within its limit, and says what it left undecided."""

import json
from itertools import groupby

import pytest

from plyworks.inputs.where import Where
from plyworks.present.words import undecided_text
from plyworks.records.pgn import bare_record
from tests.support.clusters import cluster_in
from tests.support.plugins import FOUR_IN_A_ROW, install
from tests.support.reference import as_searched, cases, check_lines

GAME = "a1a2 c8c5"
FIRST_MOVES = {it["move"]: it["value"]["ladder"] for it in cases("kamisado_first_moves")}


def reviewed(cluster, game="kamisado", **fields):
    return cluster.client.analyse(game, review=True, **fields).result(timeout=300)


def thrown(result):
    return [(it["line"], it["number"]) for it in result["thrown_wins"]]


def test_a_default_review_names_the_move_that_threw_the_win(any_cluster):
    printed = any_cluster.run("analyse", "kamisado", "--review", "--moves", GAME).stdout
    assert "Seat 1 threw the win away with move 1, a1a2" in printed
    result = any_cluster.json("result", "last")["result"]
    assert FIRST_MOVES["a1a2"] < 0 < FIRST_MOVES[result["thrown_wins"][0]["best_move"]]
    assert result["undecided"] == []


@pytest.mark.parametrize(
    "limit",
    [
        {"depth": 2},
        {"nodes": 600_000},
        {"time": 2},
        {"depth": 2, "lines": 3},
        {"depth": 2, "all_moves": True},
        {"depth": 2, "task_nodes": 20_000},
    ],
    ids=str,
)
def test_a_review_proves_under_every_limit(cluster, limit):
    result = reviewed(cluster, moves="a1a2", **limit)
    check_lines(result)
    assert (thrown(result), result["undecided"]) == ([(None, 1)], [])
    [entry] = result["positions"]
    if "lines" in limit:
        assert (len(entry["lines"]), entry["lines"][0]["move"]) == (3, entry["best_move"])


def test_a_review_finds_exactly_the_first_moves_that_lose(cluster):
    moves = list(FIRST_MOVES)[::5]
    result = reviewed(cluster, positions=moves, depth=1)
    assert thrown(result) == [(n, 1) for n, it in enumerate(moves, 1) if FIRST_MOVES[it] < 0]
    assert result["undecided"] == []


def test_a_review_keeps_to_its_nodes_and_clears_no_move_that_it_left_open(cluster):
    job = cluster.client.analyse("kamisado", review=True, moves=GAME, nodes=5_000)
    result = job.result()
    assert result["nodes"] <= 4 * (5_000 + 2 * 2_048)
    assert result["undecided"] == [{"line": None, "numbers": [1, 2]}]
    assert list(job.to_pandas().played_undecided) == [True, True]
    assert "Moves 1-2 are undecided" in job._repr_html_()
    printed = cluster.run("result", job.id).stdout
    assert "Moves 1-2 are undecided" in printed and "No win" not in printed
    assert thrown(job.extend(nodes=600_000).result()) == [(None, 1)]


@pytest.mark.parametrize("limit", [{"depth": 3}, {"nodes": 100_000}], ids=str)
def test_a_review_repeats_exactly_whatever_has_been_proved_since(cluster, limit):
    first = reviewed(cluster, moves=GAME, **limit)
    reviewed(cluster, moves=GAME, prove=True)
    again = reviewed(cluster, moves=GAME, **limit)
    assert (as_searched(again), again["nodes"]) == (as_searched(first), first["nodes"])


def test_a_match_is_proved_round_by_round(cluster):
    result = reviewed(cluster, match="standard", moves="d1d4 h8h7", depth=1)
    proved = reviewed(cluster, match="standard", moves="d1d4 h8h7", prove=True)
    assert thrown(result) == thrown(proved) != []
    assert result["undecided"] == []


@pytest.mark.parametrize("armies", ["RRN/MNS", "RN/MS/RS"])
def test_a_review_of_specdescent_ends_and_leaves_the_opening_undecided(cluster, armies):
    move = cluster.json("position", "specdescent", "--armies", armies)["legal_moves"][0]
    result = reviewed(cluster, "specdescent", armies=armies, moves=move, depth=2)
    assert result["undecided"] == [{"line": None, "numbers": [1]}]


def test_a_review_ends_in_a_game_without_a_kernel(tmp_path):
    with cluster_in(tmp_path / "home", **install(tmp_path / "plugin", FOUR_IN_A_ROW)) as cluster:
        where = ["four-in-a-row", "--rules", "9x7", "--moves", "5"]
        printed = cluster.run("analyse", *where, "--review", "--depth", 1, "--json").stdout
    assert json.loads(printed)["result"]["undecided"] == [{"line": None, "numbers": [1]}]


def test_runs_of_undecided_moves_are_written_as_ranges():
    assert undecided_text([1, 2, 3, 5, 8, 9]).startswith("Moves 1-3, 5, 8-9 are undecided")
    assert undecided_text([4]).startswith("Move 4 is undecided")


def test_a_shallow_review_in_python_spends_little_on_proofs(cluster):
    result = reviewed(cluster, "chess", moves="f3 e5 g4", depth=1)
    assert result["nodes"] < 6 * (500 + 100)  # Two proofs and two scored searches for each move.
    assert result["positions"][-1]["played"]["proved"] == "loss"


def test_a_page_of_a_long_review_sums_up_every_game_without_reading_it(cluster):
    job = cluster.client.analyse(
        "kamisado", review=True, nodes=600, positions=["a1a2 c8c5 g1g4"] * 1_000
    )
    whole = job.result(timeout=300)
    assert whole["undecided"] == [
        {"line": line, "numbers": [it["played"]["number"] for it in undecided]}
        for line, game in groupby(whole["positions"], lambda it: it["line"])
        if (undecided := [it for it in game if it["played"]["undecided"]])
    ]
    assert len(whole["undecided"]) == 1_000
    # The second chunk of positions is gone, so a page that read it would fail.
    assert cluster.redis().hdel(f"plyworks:job:{job.id}:input", "entries:1")
    page = job._service.job(job.id, "so far", slice(0, 5))["result"]
    assert (page["thrown_wins"], page["undecided"]) == (whole["thrown_wins"], whole["undecided"])
    job.delete()


def forfeits(result):
    return [(it["line"], it["player"], it["reason"], it["position"]) for it in result["forfeits"]]


def test_a_review_and_its_extension_say_who_left_each_game_and_where(cluster, tmp_path):
    where = Where("specdescent", armies="RS/RS/RS")
    start, moves = where.reached(), ["R@a1", "R@h8", "R@a5", "S@c3"]
    left = [(3, 1, "time"), (4, 3, "resignation")]
    whole = bare_record(start, moves, ["Ann", "Bob", "Cy"])
    file = tmp_path / "games.pgn"
    file.write_text(f"{whole}\n{bare_record(start, moves, ['Ann', 'Bob', 'Cy'], left)}")
    line = whole.count("\n") + 2
    printed = cluster.run("analyse", "specdescent", "--review", "--depth", "1", "--file", file)
    assert f"line {line}. Ann (seat 1) ran out of time after 3 plies." in printed.stdout
    assert f"line {line}. Cy (seat 3) resigned after 4 plies." in printed.stdout
    first = where._replace(moves=" ".join(moves[:3])).reached()
    assert forfeits(cluster.json("extend", "last", "--depth", "2")["result"]) == [
        (line, "Ann", "time", first.text),
        (line, "Cy", "resignation", first.after_forfeit(1).after("S@c3").text),
    ]


def test_moves_count_on_after_a_forfeit_and_the_game_gets_one_verdict(cluster, tmp_path):
    start, moves = Where("specdescent", armies="RS/RS/RS").reached(), "R@a1 R@h8 R@a5 S@c3 S@f3"
    record = bare_record(start, moves.split(), [], [(3, 1, "time")])
    (file := tmp_path / "games.pgn").write_text(f"{record}\n{record}")
    printed = cluster.run("analyse", "specdescent", "--review", "--depth", "1", "--file", file)
    assert printed.stdout.count("The game on line 1:") == 1
    result = cluster.json("extend", "last", "--depth", "2")["result"]
    assert [it["played"]["number"] for it in result["positions"]] == [1, 2, 3, 4, 5] * 2


def test_a_forfeit_is_told_even_of_a_game_without_moves(cluster, tmp_path):
    start, file = Where("kamisado").reached(), tmp_path / "games.pgn"
    games = [bare_record(start, [], [], [(0, 1, "time")]), bare_record(start, ["a1a2"], [])]
    file.write_text("\n".join(games))
    printed = cluster.run("analyse", "kamisado", "--review", "--depth", "1", "--file", file)
    assert "Seat 1 ran out of time before the first move." in printed.stdout


def test_a_resigned_game_of_chess_keeps_its_ending(cluster):
    start = Where("chess").reached()
    record = bare_record(start, ["e2e4"], ["You", "Plyworks"], [(1, 1, "resignation")])
    assert record.split()[-1] == "0-1"
    result = reviewed(cluster, "chess", positions=record.split("\n"), depth=1)
    assert forfeits(result) == [(1, "You", "resignation", start.after("e2e4").text)]


def test_standard_pgn_tells_of_a_forfeit_by_its_termination(cluster):
    game = '[White "A"] [Black "B"] [Result "0-1"] [Termination "{}"]\n\n1. e4 e5 0-1\n\n'
    text = game.format("Normal") + game.format("Time forfeit")
    result = reviewed(cluster, "chess", positions=text.split("\n"), depth=1)
    assert forfeits(result) == [(5, "A", "time", Where("chess", moves="e4 e5").reached().text)]
