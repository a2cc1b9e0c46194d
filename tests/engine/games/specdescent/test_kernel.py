import gc
from itertools import islice

import numba
import pytest

from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.kernel import KERNEL, rules
from tests.engine.games.specdescent.samples import (
    FAIRY,
    FAIRY_ROSTER,
    GAME,
    play,
    random_positions,
    reference,
)
from tests.engine.minimax import perft

ENGINE = Engine(table_mb=1)


@numba.njit
def _key(state):
    return rules.key(state)


def key(text, game=GAME):
    position = game.parse_position(text)
    return _key(KERNEL.encode(position))


@pytest.mark.parametrize("case", reference("positions"))
def test_the_kernel_counts_the_reference_moves(case):
    position = play(case["armies"], case["moves"])
    assert [ENGINE.perft(position, depth) for depth in (1, 2, 3)] == case["perft"]


def test_the_kernel_and_the_referee_count_alike_in_random_play():
    for position in islice(random_positions(games=2), 0, None, 3):
        depth = 2 if len(position.legal_moves()) < 40 else 1
        assert ENGINE.perft(position, depth) == perft(position, depth), position


@pytest.mark.parametrize(
    ("text", "depth"),
    [
        ("S@b2/S@c3/S@a3 a12b13c12/b4c24d234/a4b24 1 0 2/2/2", 6),  # Eliminations reset trails.
        ("S1@a1/out/S@h8 a3b2c23/-/f68h6 1 0 2/0/0", 8),  # Two Supers, two moves apart.
        ("S1@a1+S@h8/N1@h1 g7/f2 1 0", 5),  # One Super for each piece.
        ("S@a1+S@h1/S@b3 -/- 1 125", 5),  # Only a capture outlasts the limit.
        ("S@a1/S@b3/S@h8 -/-/- 1 188 2/2/2", 6),
    ],
)
def test_the_kernel_follows_the_rules_that_take_several_plies_to_show(text, depth):
    position = play(text)
    assert ENGINE.perft(position, depth) == perft(position, depth) > 0


def test_a_square_that_two_lines_share_stays_open_while_either_is():
    position = play("D@a1+K@a2/K@d1+K@c3 -/- 1 0", game=FAIRY)
    dragoon = {move[2:] for move in position.legal_moves() if move.startswith("a1")}
    assert dragoon == {"a3", "a5", "a7", "b1", "c1", "d1", "e1", "g1", "c3"}
    assert ENGINE.perft(position, 3) == perft(position, 3)


def test_a_rosters_tables_outlive_an_equal_roster():
    first, second = (open_game(None, FAIRY_ROSTER).start("HDC/DDK") for _ in range(2))
    counts = [ENGINE.perft(position, 3) for position in (first, second)]
    del first
    gc.collect()
    assert counts == [ENGINE.perft(second, 3)] * 2


def test_the_key_covers_every_part_of_the_position_and_the_roster():
    texts = [
        "R1@a1+N/M@c5+S b1/c6 1 4",
        "R1@a2+N/M@c5+S b1/c6 1 4",
        "R2@a1+N/M@c5+S b1/c6 1 4",
        "R@a1+N/M@c5+S b1/c6 1 4",
        "R1@a1+N1/M@c5+S b1/c6 1 4",
        "R1@a1+N+N/M@c5+S b1/c6 1 4",
        "R1@a1/M@c5+S b1/c6 1 4",
        "R1@a1+S/M@c5+N b1/c6 1 4",
        "R1@a1+N/M@c5+S c6/b1 1 4",
        "R1@a1+N/M@c5+S b12/c6 1 4",
        "R1@a1+N/M@c5+S b1/c67 1 4",
        "R1@a1+N/M@c5+S b1/c6 2 4",
        "R1@a1+N/M@c5+S b1/c6 1 5",
        "R1@a1+N/M@c5+S/out b1/c6/- 1 4 1/1/0",
        "R1@a1+N/M@c5+S/out b1/c6/- 1 4 2/1/0",
        "R1@a1+N/M@c5+S/out b1/c6/- 1 4 1w1/1/0",
        "R1@a1+N/M@c5+S/B@h1 b1/c6/- 1 4 1/1/1",
        "R1@a1+N/M@c5+S/B@h1 b1/c6/h2 1 4 1/1/1",
    ]
    other_roster = open_game(None, GAME.variant.roster.replace('"RB"', '"RBN"'))
    keys = [key(text, game) for text in texts for game in (GAME, other_roster)]
    assert len(set(keys)) == len(keys)


def test_the_key_ignores_how_the_roster_is_written():
    header, *pieces = GAME.variant.roster.split("[[pieces]]")
    reordered = open_game(None, "[[pieces]]".join([header, *reversed(pieces)]))
    assert key("R2RN1/M3NS3", reordered) == key("R2RN1/M3NS3")
