"""OpenSpiel's games as Plyworks plays and draws them, against the library itself."""

import re
from collections import Counter
from random import Random

import pytest

from plyworks.inputs.where import Where
from plyworks_engine.api.game import LONGEST_GAME
from plyworks_engine.conformance import check_game
from plyworks_engine.errors import IllegalMoveError, InputError
from plyworks_engine.games.openspiel import game_strings

VARIANTS = [
    "quoridor(players=3,board_size=5)",
    "chinese_checkers(players=3,max_moves=60)",
    "misere(game=hex(board_size=4,swap=true))",
    "start_at(game=tic_tac_toe,history=4)",
    "breakthrough(rows=12,columns=2)",
    "gomoku(size=3,dims=3,connect=3)",
]
EVERY = [*game_strings.playable(), *VARIANTS]
QUICK = ["connect_four", "oware", "othello", *VARIANTS[2:4]]


def reached(rules, moves=None):
    return Where("openspiel", rules, moves=moves).reached()


def random_game(rules, seed=1, plies=LONGEST_GAME):
    """Each position that has a move, with that move."""
    position, random = reached(rules), Random(seed)
    for _ in range(plies):
        if position.outcome:
            return
        yield position, (move := random.choice(position.legal_moves()))
        position = position.after(move)


def squares(position):
    diagram = position.diagram()
    return {
        file + rank: cell
        for rank, row in zip(diagram.rank_labels, diagram.rows, strict=True)
        for file, cell in zip(diagram.file_labels, row, strict=True)
    }


@pytest.mark.parametrize(
    "rules", [pytest.param(it, marks=[pytest.mark.extended] * (it not in QUICK)) for it in EVERY]
)
def test_the_game_keeps_to_the_contract(rules):
    verdicts = list(check_game([reached(rules)], plies=100))
    assert [it for it in verdicts if it.status != "passed"] == []


@pytest.mark.parametrize("rules", EVERY)
def test_each_action_is_one_word_and_the_librarys_own_text_is_read_too(rules):
    for position, move in random_game(rules, plies=60):
        state, moves = position.state, position.legal_moves()
        action = position.after(move).state.history()[-1]
        assert len(set(moves)) == len(moves) == len(set(state.legal_actions()))
        assert position.parse_move(state.action_to_string(action)) == move
        assert not re.search(r"[,;:(){}*$!?\[\]]", " ".join(moves))


@pytest.mark.parametrize(
    ("rules", "depth", "count"),
    [("othello", 5, 1_396), ("checkers", 3, 302), ("chess", 2, 400), ("xiangqi", 2, 1_920)],
)
def test_published_perft_values_hold(rules, depth, count):
    level = [reached(rules)]
    for _ in range(depth):
        level = [it.after(move) for it in level for move in it.legal_moves()]
    assert len(level) == count


def test_case_is_forgiven_only_where_it_says_nothing():
    assert reached("othello", "D3").text == "start:d3"
    with pytest.raises(IllegalMoveError):
        reached("oware", "a")  # A house of seat 2.
    with pytest.raises(IllegalMoveError):
        reached("chess", "e4 c5 b4 d6 Bxc5")  # Only the pawn can take.


def test_a_bad_position_or_move_never_reaches_the_library(capfd):
    start = reached("hex")
    with pytest.raises(InputError, match="illegal move 'a1' in position 'start:a1'"):
        start.game.parse_position("start:a1:a1")
    with pytest.raises(InputError, match="as in start:a1"):
        start.game.parse_position("a1")
    with pytest.raises(IllegalMoveError):
        start.after("a1").after("a1")
    assert capfd.readouterr().err == ""


def test_playouts_repeat_by_their_seed_and_have_the_odds_of_random_play():
    start = reached("tic_tac_toe")
    first, second = ([start.playout(it) for _ in range(4_000)] for it in (Random(1), Random(1)))
    assert first == second and start.state.history() == []
    winners = Counter(it.winner for it in first)
    for winner, odds in {1: 737 / 1260, 2: 121 / 420, None: 8 / 63}.items():
        assert winners[winner] / 4_000 == pytest.approx(odds, abs=0.03)


def test_the_highest_return_wins_by_any_margin():
    game = "dots_and_boxes(num_rows=1,num_cols=2,utility_margin=true)"
    outcome = reached(game, "h0_0 h0_1 h1_0 h1_1 v0_0 v0_2 v0_1").outcome
    assert (outcome.winner, outcome.details) == (1, {"returns": [2, -2]})


def test_in_quoridor_for_three_the_seats_move_in_turn_and_the_one_that_arrives_wins():
    winners = set()
    for seed in range(25):
        game = list(random_game("quoridor(players=3,board_size=5,wall_count=0)", seed))
        assert [it.seat for it, _ in game] == [ply % 3 + 1 for ply in range(len(game))]
        last, move = game[-1]
        winners.add(winner := last.after(move).outcome.winner)
        assert winner in (last.seat, None)
    assert winners >= {1, 2, 3}


def test_a_game_that_goes_on_too_long_is_drawn():
    rules = "chinese_checkers(max_moves=5000)"
    *_, (last, move) = random_game(rules)
    end = last.after(move)
    assert (end.outcome.reason, end.outcome.drawn_seats) == ("move limit", (1, 2))
    assert not end.legal_moves() and not end.state.is_terminal()
    assert end.game.parse_position(end.text).outcome == end.outcome
    assert last.playout(Random(1)) is None


def test_a_move_that_the_library_lists_and_then_fails_on_ends_the_game():
    rules = "oware(num_houses_per_player=26)"
    *_, (last, move) = random_game(rules)
    end = last.after(move)
    assert (end.outcome.reason, end.legal_moves()) == ("library fault", [])
    assert last.playout(Random(1)) is None


@pytest.mark.parametrize(
    "rules",
    [
        *("breakthrough", "checkers", "clobber", "go(board_size=11)", "gomoku", "lines_of_action"),
        *("othello", "tic_tac_toe", "xiangqi", "hex(num_rows=12,num_cols=4)", "mnk(m=5,n=3,k=3)"),
        *("breakthrough(rows=12,columns=2)", "checkers(rows=10,columns=10)", "clobber(rows=12)"),
    ],
)
def test_a_move_lands_on_the_square_that_the_diagram_labels_so(rules):
    names = set(squares(reached(rules)))
    for position, move in random_game(rules, plies=120):
        before, after = squares(position), squares(position.after(move))
        assert set(after) == names
        if named := re.findall(r"[a-z]\d+", move.replace("x", "")):
            assert after[named[-1]].piece not in ("", before[named[-1]].piece)
            assert len(named) == 1 or (before[named[0]].piece and not after[named[0]].piece)


def test_an_amazon_moves_and_shoots_by_squares():
    shown = squares(reached("amazons", "a7 b7 b2"))
    assert [shown[it].piece for it in ("a7", "b7", "b2")] == ["", "X", "#"]


def test_a_column_is_played_where_its_piece_lands():
    diagram = reached("connect_four(rows=4,columns=4)", "0 0 0 0 1").diagram()
    assert [[cell.move for cell in row] for row in diagram.rows[2:]] == [
        ["", "1", "", ""],
        ["", "", "2", "3"],
    ]


def test_a_game_with_no_grid_shows_the_librarys_text_and_its_moves():
    position = reached("mancala", "3")
    diagram = position.diagram()
    assert (diagram.rows, diagram.text) == ((), str(position.state))
    assert diagram.moves == ("1", "2", "4", "5", "6")
    assert "\x1b" not in reached("twixt").diagram().text
