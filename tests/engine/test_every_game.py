"""What every game must pass. A new game, or a new kind of start, is one more entry in `STARTS`."""

import json
import random
from functools import cache

import numba
import pytest

from plyworks_engine.compilation import load_kernel
from plyworks_engine.engine import Engine
from plyworks_engine.errors import IllegalMoveError, UnreadableMoveError
from plyworks_engine.game import Variant
from plyworks_engine.games import installed, open_game
from plyworks_engine.questions import Limits
from plyworks_engine.scores import final_score
from plyworks_engine.search import hooks
from tests.engine.games.kamisado.samples import LADDER, OFFICIAL, crowded_positions, sumo_setup
from tests.engine.minimax import check_line, perft

SPECDESCENT = open_game(Variant("specdescent"))

# How to make a start, how many games to play from it, and the most plies that one can last.
STARTS = {
    "kamisado ladder": (LADDER.random_setup, 20, 2 * 97),
    "kamisado official": (OFFICIAL.random_setup, 20, 16 * 97),
    "kamisado sumos": (sumo_setup, 20, hooks.NEVER),
    "kamisado crowded sumos": (
        lambda rng: next(crowded_positions(OFFICIAL, 1, sumos=True, seed=rng.random())),
        60,
        hooks.NEVER,
    ),
    "specdescent for two": (lambda rng: SPECDESCENT.start("R2RN1/M3NS3"), 2, 6 * 128),
    "specdescent for three": (lambda rng: SPECDESCENT.start("B1M1/Q2S3/R3N2"), 2, 6 * 192),
}

ENGINE = Engine(table_mb=4)

pytestmark = pytest.mark.parametrize("kind", STARTS)


@cache
def random_games(kind):
    """Each game's positions, the last included."""
    start, count, longest = STARTS[kind]
    rng = random.Random(kind)
    games = [[start(rng)] for _ in range(count)]
    for game in games:
        while (moves := game[-1].legal_moves()) and len(game) <= longest:
            game.append(game[-1].after(rng.choice(moves)))
    return games


def positions(kind, most=None):
    every = [position for game in random_games(kind) for position in game]
    return random.Random(0).sample(every, min(most or len(every), len(every)))


@numba.njit
def _key(state):
    return hooks.key(state)


@numba.njit
def _result(state, seat):
    return hooks.result(state, seat)


def test_every_listed_game_is_tested_here(kind):
    assert {name.split()[0] for name in STARTS} == set(installed())
    assert random_games(kind)[0][0].game.name == kind.split()[0]


def test_games_end_and_never_repeat_a_position(kind):
    for *ongoing, last in random_games(kind):
        assert all(position.outcome is None for position in ongoing)
        assert len({position.text for position in ongoing}) == len(ongoing)
        assert last.legal_moves() == []
        assert (last.outcome.winner is None) == bool(last.outcome.drawn_seats)
        json.dumps(dict(last.outcome.details))


def test_a_positions_text_holds_its_whole_state(kind):
    for position in positions(kind):
        again = open_game(position.game.variant).parse_position(position.text)
        assert (again, again.text) == (position, position.text)
        assert (again.legal_moves(), again.outcome) == (position.legal_moves(), position.outcome)
        assert position.game.split_line(position.text) == (position, "")


def test_legal_moves_are_distinct_and_read_back_and_no_other_move_does(kind):
    sample = positions(kind, 30)
    others = sorted({move for position in sample for move in position.legal_moves()[:3]})
    for position in sample:
        moves = position.legal_moves()
        assert len(set(moves)) == len(moves)
        assert position.game.split_moves(" ".join(moves)) == moves
        assert [position.parse_move(move) for move in moves[:20]] == moves[:20]
        for move in set(others) - set(moves):
            with pytest.raises((IllegalMoveError, UnreadableMoveError)):
                position.parse_move(move)


def test_a_mirror_image_has_the_same_moves_and_outcome(kind):
    for position in positions(kind, 60):
        image, there, back = position.canonical()
        assert image.canonical().position == image
        assert sorted(map(there, position.legal_moves())) == sorted(image.legal_moves())
        assert sorted(map(back, image.legal_moves())) == sorted(position.legal_moves())
        assert final_score(image, 1) == final_score(position, 1)


def test_every_position_can_be_drawn(kind):
    for position in positions(kind, 20):
        assert [len(row) for row in position.diagram().rows] == [8] * 8


def test_the_kernel_and_the_referee_count_the_same_moves(kind):
    for position in positions(kind, 120):
        width = len(position.legal_moves())
        depth = 1 if width > 30 else 3 if position.game.name == "kamisado" else 2
        assert ENGINE.perft(position, depth) == perft(position, depth), position


def test_the_kernel_and_the_referee_see_the_same_results(kind):
    for position in positions(kind):
        if getattr(position, "pusher_square", None) is not None:
            continue  # Only a kernel's own move can say that a push came last.
        state = load_kernel(position.game.name).kernel.encode(position)
        for seat in range(1, position.seats + 1):
            score = final_score(position, seat)
            assert _result(state, seat) == (hooks.ONGOING if score is None else score), position


def test_different_positions_have_different_keys_and_equal_ones_the_same(kind):
    unfinished = [position for position in positions(kind) if position.outcome is None]
    encode = load_kernel(unfinished[0].game.name).kernel.encode
    keys = {position.text: _key(encode(position)) for position in unfinished}
    assert len(set(keys.values())) == len(keys)
    for position in unfinished[:50]:
        assert _key(encode(position.game.parse_position(position.text))) == keys[position.text]


@pytest.mark.parametrize("mode", ["score", "solve", "prove"])
def test_every_search_gives_a_legal_line_within_its_nodes_and_repeats(kind, mode):
    for position in positions(kind, 20):
        first, second = (
            ENGINE.analyse(position, mode, Limits(nodes=2_000), keep_tables=False) for _ in range(2)
        )
        assert first == second
        assert first.nodes < 4_000
        check_line(position, first)
