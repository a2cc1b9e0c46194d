"""Analysis of matches: points, towers, pushes, fills and the players' notation."""

import json
from functools import cache
from random import Random

import pytest

from plyworks import InputError, kinds
from plyworks.inputs.matches import MatchReader, follow, read_position
from plyworks.inputs.where import Where
from plyworks.play import boards
from plyworks.records.notation import spell_line
from plyworks_engine.api.match_position import round_of
from plyworks_engine.engine import Engine
from tests.support.reference import cases

OFFICIAL = Where("kamisado", "official").open_game()
CASES = cases("kamisado_match_points")
START = OFFICIAL.start().text


def points_by_move(entry):
    return {it["move"]: it["points"] for it in entry["moves"]}


def check_line(entry, valued):
    """The line is legal, and ends the round with those points, by that tower."""
    position = read_position(OFFICIAL, entry["position"])
    before = position.match.points
    for move in valued["points_pv"]:
        assert move in position.legal_moves()
        position = position.after(move)
    gains = [now - then for now, then in zip(position.match.points, before, strict=True)]
    assert gains[entry["seat"] - 1] - gains[2 - entry["seat"]] == valued["points"]
    assert round_of(position).scorer() == valued["tower"]


def random_match(seed, length="standard"):
    random, line = Random(seed), follow(Where("kamisado"), length)
    while moves := line.positions[-1].legal_moves():
        pushes = [it for it in moves if line.positions[-1].is_push(it)]
        line.moves.append(random.choice(pushes or moves))
        line.positions.append(line.positions[-1].after(line.moves[-1]))
    return line


def test_the_reference_points_come_through_the_command(cluster, tmp_path):
    (tmp_path / "file").write_text("".join(f"{it['position']}\n" for it in CASES))
    options = ("--prove", "--all-moves", "--file", tmp_path / "file")
    result = cluster.json("analyse", "kamisado", *options)["result"]
    assert result["rules"] == "official"
    for case, entry in zip(CASES, result["positions"], strict=True):
        assert (entry["position"], points_by_move(entry)) == (case["position"], case["points"])
        assert entry["points"] == case["points"][entry["best_move"]] == max(case["points"].values())
        assert entry["best_move"] == entry["moves"][0]["move"] == entry["pv"][0]
        for valued in (entry, *entry["moves"]):
            check_line(entry, valued)


@pytest.mark.parametrize(
    "limit", [{"prove": True, "task_nodes": 100}, {"solve": True}, {"depth": 30}]
)
def test_the_best_move_plays_for_points_in_every_mode_and_in_teams(cluster, limit):
    chosen = [it for it in CASES if len({p for p in it["points"].values() if p > 0}) > 1][:3]
    texts = [it["position"] for it in chosen + CASES[:1]]
    entries = cluster.client.analyse("kamisado", positions=texts, fresh=True, **limit).result()
    for case, entry in zip(chosen + CASES[:1], entries["positions"], strict=True):
        assert entry["points"] == case["points"][entry["best_move"]] == max(case["points"].values())
        assert entry["plies"] in (None, len(entry["pv"]))
        check_line(entry, entry)


@cache
def exhaustive(position):
    """For seat 1, by the referee alone."""
    if outcome := position.outcome:
        return outcome.details["points"] * (3 - 2 * outcome.winner)
    values = [exhaustive(position.after(move)) for move in position.legal_moves()]
    return max(values) if position.seat == 1 else min(values)


def late_positions(count):
    """With few moves left to any tower, and sumos of every rank."""
    random = Random(1)
    while count:
        start = OFFICIAL.start()
        squares = random.sample(range(32, 56), 8) + random.sample(range(8, 32), 8)
        ranks = random.choices(range(4), (4, 2, 1, 1), k=16)
        towers = start.towers._replace(squares=tuple(squares), ranks=tuple(ranks))
        position = type(start)(OFFICIAL, towers, random.choice((1, 2)), random.randrange(8))
        if not position.outcome and all(it // 8 >= 5 or it // 8 <= 2 for it in squares[::2]):
            count -= 1
            yield position


def test_points_agree_with_the_referees_own_search():
    engine = Engine(8)
    for position in late_positions(25):
        found = engine.analyse(position, "points", seat=1)
        for move in found.pv:
            assert exhaustive(position.after(move)) == exhaustive(position), position
            position = position.after(move)
        assert position.outcome and (found.proved == "win") == (position.outcome.winner == 1)


def test_a_finished_round_gets_advice_on_the_fill(cluster):
    line = random_match(3)
    between = next(it for it in line.positions if it.match.is_between_rounds)
    job = cluster.client.analyse("kamisado", position=between.text, depth=3)
    [entry] = job.result()["positions"]
    assert (entry["outcome"], entry["seat"]) == (None, between.match.position.outcome.winner)
    assert entry["best_move"] == entry["moves"][0]["move"] and entry["match"]["round"] == 1
    starts = [round_of(between.after(it["move"])).text for it in entry["moves"]]
    theirs = cluster.client.analyse(
        "kamisado", rules="official", positions=starts, depth=2
    ).result()
    assert [it["score"] for it in entry["moves"]] == [-it["score"] for it in theirs["positions"]]
    assert len(job.extend(depth=4).result()["positions"][0]["moves"]) == 2

    where = ("--rules", "official", "--position", round_of(between).text, "--depth", 3)
    assert f"Best fill: {entry['best_move']}" in cluster.run("analyse", "kamisado", *where).stdout


def test_a_review_tells_what_a_move_cost_in_points(cluster):
    case = next(it for it in CASES if {1, 2} <= set(it["points"].values()))
    move = next(move for move, points in case["points"].items() if points == 1)
    where = ("--position", case["position"], "--moves", move, "--notation", "players")
    printed = cluster.run("analyse", "kamisado", *where, "--review", "--prove").stdout
    words = read_position(OFFICIAL, case["position"]).players_notation(move)
    assert f"gave up 1 point with move 1, {words}" in printed and "Round 5 of the match" in printed
    [entry] = cluster.json("result", "last")["result"]["positions"]
    assert (entry["played"]["lost_points"], entry["played"]["words"]) == (1, words)


def test_a_recorded_match_is_reviewed_as_a_match_with_its_pushes(cluster):
    line = next(
        it
        for it in map(random_match, range(100))
        if any(at.is_push(move) for at, move in zip(it.positions, it.moves, strict=False))
    )
    record = json.dumps({"rules": "official", "match": "standard", "moves": line.moves})
    job = cluster.client.analyse("kamisado", positions=[record], review=True, nodes=200)
    entries = job.result()["positions"]
    assert [it["position"] for it in entries] == [it.text for it in line.positions[:-1]]
    pushes = [at.is_push(move) for at, move in zip(line.positions, line.moves, strict=False)]
    assert [it["played"].get("push", False) for it in entries] == pushes
    assert "(push)" in cluster.run("result", job.id).stdout


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("notation", ["squares", "players"])
def test_a_match_that_is_written_out_reads_back(seed, notation):
    line = random_match(seed, "long")
    written = spell_line(line.positions[0], line.moves, notation)
    assert follow(Where("kamisado", moves=written.replace(",", "")), "long") == line
    sheet, number = f"Club night\n{line.positions[0].text}\n", 0
    for position, move in zip(line.positions, line.moves, strict=False):
        sheet += f"{number + 1}. {spell_line(position, [move], notation)}\n" * (move != "pass")
        number = 0 if move in ("left", "right") else number + 1
        sheet += f"\nRound {position.match.round + 1}\n" * (not number)
    assert list(MatchReader(OFFICIAL, [], wants_games=True).read(sheet)) == [(2, line)]


def test_the_pages_board_follows_a_match_round_by_round():
    line = random_match(1)
    followed = boards.follow(
        Where("kamisado", position=line.positions[5].text, moves=" ".join(line.moves[5:]))
    )
    assert followed.positions == list(map(round_of, line.positions[5:]))


def test_a_refill_brings_the_official_rules_with_it():
    line = random_match(0)
    moves = " ".join(line.moves[: [it.match.round for it in line.positions].index(2)])
    reached = follow(Where("kamisado", moves=moves)).positions[-1]
    assert reached.game.rules == "official" and reached.text.count("+") == 1


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (
            {"position": f"standard 0-0 1 {START}", "rules": "ladder"},
            "ladder rules have no matches",
        ),
        ({"position": f"standrd 0-0 1 {START}"}, "unknown match length 'standrd'"),
        ({"position": f"standard 3-0 2 {START}"}, "impossible match"),
        ({"position": f"standard 0-0 1 {START}", "match": "long"}, "is a match's already"),
        ({"match": "standard", "moves": "d1d5 left"}, "move 2: .*round 1 is not over"),
        ({"game": "specdescent", "armies": "RRN/MNS", "match": "long"}, "has no matches"),
        ({"notation": "chess"}, "notation must be 'squares' or 'players'"),
    ],
)
def test_a_wrong_match_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        kinds.prepare("analyse", {"game": "kamisado"} | fields)
