import random

import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.errors import IllegalMoveError, InputError, UnreadableMoveError
from plyworks_engine.games.kamisado.board import POINTS
from plyworks_engine.games.kamisado.match import LENGTHS
from plyworks_engine.games.kamisado.notation import START
from plyworks_engine.values.findings import Limits
from plyworks_workers.players import move_choice
from tests.engine.games.kamisado.samples import LADDER, OFFICIAL, crowded_positions

ENGINE = Engine(table_mb=4)
BROWN_WINS_AT_ONCE = "1bpkyrgn/N{}7/7o/8/8/8/8/1GRYKPBO 1 n"


parse_match = OFFICIAL.parse_match


def begin_match(length, position=None):
    return OFFICIAL.begin_match(length, position or OFFICIAL.start())


def choose_move(engine, match, limits):
    return move_choice.choose_move(engine, match.position, limits, match=match)[1]


def states(match, choose):
    yield match
    while match.winner is None:
        match = match.after(choose(match))
        yield match


def points_won(position, seat, depth):
    """The points that the seat can force within the depth: minus 9 if nothing is certain."""
    if position.outcome is not None:
        points = POINTS[position.towers.ranks[position.winning_tower]]
        return points if position.outcome.winner == seat else -points
    if depth == 0:
        return -9
    values = [points_won(position.after(move), seat, depth - 1) for move in position.legal_moves()]
    return max(values) if position.seat == seat else min(values)


@pytest.mark.parametrize("length", LENGTHS)
def test_random_matches_add_up_their_rounds_and_read_back(length):
    rng = random.Random(length)
    for _ in range(5):
        points, rounds, last_winner = [0, 0], 0, None
        for match in states(begin_match(length), lambda it: rng.choice(it.legal_moves())):
            assert parse_match(match.text) == match
            assert all(match.parse_move(move.upper()) == move for move in match.legal_moves()[:2])
            if last_winner is not None:
                assert match.seat == 3 - last_winner  # The loser starts.
            last_winner = None
            if outcome := match.position.outcome:
                assert max(points) < LENGTHS[length]
                points[outcome.winner - 1] += outcome.details["points"]
                rounds, last_winner = rounds + 1, outcome.winner
                assert (match.seat, match.round) == (outcome.winner, rounds)
            assert list(match.points) == points
        assert points[match.winner - 1] >= LENGTHS[length]
        assert match.legal_moves() == []


def test_the_rounds_winner_chooses_the_refill_and_its_tower_goes_up_a_rank():
    match = parse_match(f"standard 0-0 1 {BROWN_WINS_AT_ONCE.format('')}").after("a7a8")
    assert (match.points, match.seat, match.legal_moves()) == ((1, 0), 1, ["left", "right"])
    assert match.after("left").text == "standard 1-0 2 obpkyrgn/8/8/8/8/8/8/GRYKPBON+ 2 -"
    assert match.after("right").text == "standard 1-0 2 bpkyrgno/8/8/8/8/8/8/N+GRYKPBO 2 -"


def test_a_triple_sumos_win_ends_the_match_short_of_the_points():
    match = parse_match(f"marathon 0-0 1 {BROWN_WINS_AT_ONCE.format('+++')}").after("a7a8")
    assert (match.points, match.winner, match.is_between_rounds) == ((8, 0), 1, False)


def test_a_refill_and_a_move_are_each_refused_in_the_others_place():
    match = parse_match(f"standard 0-0 1 {BROWN_WINS_AT_ONCE.format('')}")
    with pytest.raises(IllegalMoveError, match="round 1 is not over"):
        match.parse_move("left")
    with pytest.raises(UnreadableMoveError, match="chooses left or right"):
        match.after("a7a8").parse_move("b1b2")
    with pytest.raises(IllegalMoveError, match="match is over"):
        begin_match("single", match.position).after("a7a8").parse_move("left")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (START, "give the length, the points"),
        (f"short 0-0 1 {START}", "single, standard, long, marathon"),
        (f"standard 3-0 3 {START}", "ends as soon as"),
        (f"standard 1-0 1 {START}", "round 1 cannot begin at 1-0"),
        (f"standard 0-0 0 {START}", "round 0 cannot"),
        ("long 0-0 1 Nbpkyrgn/8/7o/8/8/8/8/1GRYKPBO 2 o", "must include the 1"),
    ],
)
def test_a_bad_match_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_match(text)


def test_the_ladder_rules_have_no_matches():
    with pytest.raises(InputError, match="choose the official rules"):
        begin_match("standard", LADDER.start())


def test_the_engine_chooses_the_refill_that_its_search_prefers():
    rng, chosen = random.Random(1), set()
    for match in states(begin_match("marathon"), lambda it: rng.choice(it.legal_moves())):
        if match.is_between_rounds:
            scores = {
                refill: ENGINE.analyse(
                    match.after(refill).position,
                    "score",
                    Limits(depth=4),
                    seat=match.seat,
                    keep_tables=False,
                ).score
                for refill in match.legal_moves()
            }
            refill = choose_move(ENGINE, match, Limits(depth=4)).pv[0]
            assert scores[refill] == max(scores.values())
            chosen.add(refill)
    assert chosen == {"left", "right"}


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("2r1y++o+2/8/2p+++2k2/g5n+1/6N1/1b+K+R3O/3P+++Y+++B2/4G+++3 2 g", 2),
        ("y+b+rg+++4/1Y+N5/4n+3/7p/3R+4/1k2o+1P+1/8/B2O+1K+G1 2 k", 2),
        ("1p+++6/1P+O5/1B+1K+4/1y1n+3g+/N3r++o+b++R+/2Y+k4/6G1/8 2 k", 4),
        ("y1o5/r+1N+k2n+++1/5b2/5O++2/3g4/5p2/R+++2G+++1K++1Y/1P+4B1 2 b", -2),
        ("8/r+1N+5/o2K++k1O++n+++/8/2G+++4b/1R+++1P+g3/4pyBY/8 2 r", -2),
    ],
)
def test_the_engine_wins_the_most_points_and_gives_away_the_fewest(text, points):
    position, limits = OFFICIAL.parse_position(text), Limits(depth=5)
    chosen = choose_move(ENGINE, begin_match("marathon", position), limits).pv[0]
    plain = ENGINE.analyse(position, "score", limits, keep_tables=False).pv[0]
    assert points_won(position, 2, 5) == points_won(position.after(chosen), 2, 4) == points
    assert points_won(position.after(plain), 2, 4) < points


def test_the_engine_never_gives_up_a_win_for_more_points():
    wins = 0
    for position in crowded_positions(OFFICIAL, 300, sumos=True):
        finding = choose_move(ENGINE, begin_match("marathon", position), Limits(depth=5))
        if finding.proved == "win":
            later = position.after(finding.pv[0])
            assert ENGINE.analyse(later, "prove", seat=position.seat).proved == "win", position
            wins += 1
    assert wins > 30


def test_with_one_point_to_go_the_engine_takes_the_quickest_win():
    for position in crowded_positions(OFFICIAL, 100, sumos=True):
        plain = ENGINE.analyse(position, "score", Limits(depth=4), keep_tables=False)
        assert choose_move(ENGINE, begin_match("single", position), Limits(depth=4)) == plain


@pytest.mark.parametrize("limits", [Limits(depth=4), Limits(nodes=1_500)])
def test_the_engines_matches_repeat_and_keep_to_the_nodes(limits):
    def choose(match):
        finding = choose_move(ENGINE, match, limits)
        assert limits.nodes is None or finding.nodes < limits.nodes + 300
        return match.parse_move(finding.pv[0])

    assert list(states(begin_match("long"), choose)) == list(states(begin_match("long"), choose))


def test_the_engine_beats_random_play_even_on_a_clock():
    rng = random.Random(2)

    def choose(match):
        if match.seat == 1:
            return rng.choice(match.legal_moves())
        return match.parse_move(choose_move(ENGINE, match, Limits(depth=6, seconds=0.05)).pv[0])

    *_, last = states(begin_match("marathon"), choose)
    assert last.winner == 2
