import random

import pytest

from plyworks_engine.compiler.loading import compile_kernels, load_kernel
from plyworks_engine.engine import Engine
from plyworks_engine.search.root import Root
from plyworks_engine.search.workspace import Workspace
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import WIN, final_score
from tests.engine.games.specdescent.samples import STARTS, play, random_positions, reference
from tests.engine.minimax import minimax

ENGINE = Engine(table_mb=16)


@pytest.mark.parametrize("case", reference("wins"))
def test_solving_finds_each_reference_win_and_every_fastest_move(case):
    position, plies = play(case["armies"], case["moves"]), case["value"]
    finding = ENGINE.analyse(position, "solve")
    assert (finding.proved, finding.plies) == ("win", plies)
    assert finding.pv[0] in case["best_moves"]
    assert play(position.text, " ".join(finding.pv)).outcome.winner == position.seat

    fastest = [
        move
        for move in position.legal_moves()
        if ENGINE.first_to_reach(position, [move], WIN - plies, Limits()).pv
    ]
    assert sorted(fastest) == sorted(case["best_moves"])


def cramped_position(rng, armies):
    """A few pieces near a corner, with nearly every square on every trail."""
    corner = [file + rank for file in "abcd" for rank in "1234"]
    places = iter(rng.sample(corner, 6))
    pieces, trails = [], []
    for army in armies:
        pieces.append("+".join(f"{piece}@{next(places)}" for piece in army))
        free = rng.sample(corner, 6)
        trails.append("".join(f + r for f in "abcdefgh" for r in "12345678" if f + r not in free))
    supers = " 0/1/0" if len(armies) == 3 else ""
    return play(f"{'/'.join(pieces)} {'/'.join(trails)} 1 0{supers}")


@pytest.mark.parametrize(
    "armies",
    [
        [["R"], ["S1"]],
        [["Q"], ["S", "S"]],
        pytest.param([["R", "R"], ["S1", "S"]], marks=pytest.mark.extended),
    ],
)
def test_every_search_agrees_with_minimax_on_the_referee_in_cramped_endings(armies):
    rng = random.Random(str(armies))
    verdicts = set()
    for _ in range(12):
        position = cramped_position(rng, armies)
        for seat in (1, 2):
            score = minimax(position, seat, depth=100)
            verdict = "win" if score > 0 else "loss" if score < 0 else "draw"
            verdicts.add(verdict)
            solved = ENGINE.analyse(position, "solve", seat=seat)
            assert (solved.proved, solved.score) == (verdict, score), position
            assert ENGINE.analyse(position, "prove", seat=seat).proved == verdict
            scored = ENGINE.analyse(position, "score", Limits(depth=6), seat=seat)
            assert scored.proved in (verdict, None)
    assert verdicts == {"win", "loss", "draw"}


def test_with_three_seats_solving_agrees_with_minimax_for_one_seat_against_two():
    rng = random.Random(3)
    scores = set()
    for _ in range(12):
        position = cramped_position(rng, [["Q"], ["S1"], ["S"]])
        for seat in (1, 2, 3):
            score = minimax(position, seat, depth=4)
            scores.add(score)
            solved = ENGINE.analyse(position, "solve", Limits(nodes=50_000), seat=seat)
            assert (solved.score if solved.plies in range(5) else 0) == score, position
    assert min(scores) < 0 < max(scores)


def test_what_the_selective_search_calls_proved_is_confirmed_by_solving():
    confirmed = 0
    for position in random_positions(games=1):
        scored = ENGINE.analyse(position, "score", Limits(depth=5, nodes=5_000))
        if scored.proved is not None:
            assert (
                ENGINE.analyse(position, "solve", Limits(nodes=50_000_000)).proved == scored.proved
            )
            confirmed += 1
    assert confirmed > 20


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("RBN/RBN", 3 * 10),  # All eight symmetries.
        ("RBN/RBS", 3 * 32),  # A Silver leaves only left and right.
        ("RS/RN/RS", 2 * 64),
        ("R@c3+N/R+N -/- 2 1", 2 * 35),  # The diagonal.
        ("R@c6+N/R+N a6c8/- 2 5", 2 * 35),
        ("R@c6+N/R+N a6c7/- 2 5", 2 * 63),  # A trail can break it.
        ("R@c3+S/R+N -/- 2 1", 2 * 63),
    ],
)
def test_the_search_tries_one_of_each_set_of_mirrored_moves(text, count):
    position = play(text)
    compile_kernels("specdescent", ["score"])
    root = Root(Workspace(1), load_kernel("specdescent"), position)
    tries = root.write(root.tries(1))

    def reached(moves):
        return {position.after(move).canonical().position.text for move in moves}

    assert len(tries) == count
    assert reached(tries) == reached(position.legal_moves())


def test_the_search_declines_a_capture_that_would_stalemate_the_rival():
    position = play("R@h2+R@g3/S@a1+S@h5 -/b2 1 0")
    assert position.after("h2h5").outcome.reason == "stalemate"
    finding = ENGINE.analyse(position, "score", Limits(depth=4), keep_tables=False)
    assert finding.pv[0] != "h2h5"
    assert finding.score > 0


@pytest.mark.parametrize(
    ("rounds", "nodes"), [(1, 10_000), pytest.param(3, 100_000, marks=pytest.mark.extended)]
)
def test_the_engine_beats_random_play_from_every_seat(rounds, nodes):
    rng = random.Random(1)
    points = []
    for game, armies in STARTS * rounds:
        for seat in range(1, armies.count("/") + 2):
            position = game.start(armies)
            while final_score(position, seat) is None:
                if position.seat == seat:
                    found = ENGINE.analyse(
                        position, "score", Limits(nodes=nodes), keep_tables=False
                    )
                    position = position.after(found.pv[0])
                else:
                    position = position.after(rng.choice(position.legal_moves()))
            points.append(position.outcome is not None and position.outcome.winner == seat)
    assert sum(points) >= 0.85 * len(points)
