"""The searches see the game's history, against a minimax that counts every repetition itself."""

import os
from collections import Counter
from functools import cache
from random import Random

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine, ThreadedEngine
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits
from plyworks_engine.values.scores import PROVED, WIN, final_score, one_ply_earlier
from plyworks_workers.players.move_choice import choose_move
from tests.engine.minimax import check_line
from tests.games.test_plain_search import verdict
from tests.support.plugins import forget_plugins, install

ENGINE = Engine(table_mb=1)
MAZES = {f"{it.lower()}-maze": f"counted_mazes:{it}Maze" for it in ("Blind", "Judged", "Compiled")}
DEPTH = 7


@pytest.fixture(scope="module", autouse=True)
def mazes(tmp_path_factory):
    variables = install(tmp_path_factory.mktemp("counted"), MAZES, package="counted")
    with pytest.MonkeyPatch.context() as patch:
        for path in variables["PYTHONPATH"].split(os.pathsep):
            patch.syspath_prepend(path)
        patch.setenv("PYTHONPATH", variables["PYTHONPATH"])  # For the compilers.
        yield
    forget_plugins()


def games_in_progress(name, seeds, walks=6):
    """Positions with their histories, from random walks that have come round to some room."""
    for seed in seeds:
        game, random = open_game(Variant(name, str(seed))), Random(seed)
        for _ in range(walks):
            position, history = game.parse_position(f"room{random.randrange(25)}"), []
            counts = Counter([position.number])
            while position.outcome is None and counts[position.number] < 3:
                if max(counts.values()) == 2:
                    yield position, list(history)
                history.append(position)
                position = position.after(random.choice(position.legal_moves()))
                counts[position.number] += 1


def refereed(position, history, seat, depth):
    """The seat's score, or 0 if no win or loss can be forced within the depth."""
    if (score := final_score(position, seat)) is not None:
        return score
    if depth == 0 or [it.number for it in history].count(position.number) == 2:
        return 0
    best, history = max if position.seat == seat else min, [*history, position]
    return one_ply_earlier(
        best(
            refereed(position.after(it), history, seat, depth - 1) for it in position.legal_moves()
        )
    )


def true_value(position, history, seat):
    counts = Counter(it.number for it in [*history, position])
    twice = frozenset(number for number, count in counts.items() if count > 1)
    return values_by_room(position.game, twice, seat)[position.number]


@cache
def values_by_room(game, twice, seat):
    """Each room's best move, worked out backwards, with a draw in the rooms that came twice."""
    every, values = [game.parse_position(f"room{it}") for it in range(30)], [0] * 30
    while True:
        before = values
        reached = [0 if number in twice else it for number, it in enumerate(before)]
        values = [
            one_ply_earlier((max if it.seat == seat else min)(reached[door] for door in it.doors))
            if it.doors
            else final_score(it, seat)
            for it in every
        ]
        if values == before:
            return values


def cases(name, seeds):
    """Every game whose result its history changes, and a few of the others."""
    changed = 0
    for number, (position, history) in enumerate(games_in_progress(name, seeds, walks=20)):
        seat = 1 + len(history) % 2
        truth = true_value(position, history, seat)
        is_changed = verdict(truth) != verdict(true_value(position, [], seat))
        changed += is_changed
        if is_changed or number % 12 == 0:
            yield position, history, seat, truth
    assert changed > 20


@pytest.mark.parametrize("name", ["blind-maze", "judged-maze"])
def test_wins_losses_and_draws_are_those_that_the_history_leaves(name):
    for position, history, seat, truth in cases(name, [*range(40), *range(100, 110)]):
        near = refereed(position, history, seat, DEPTH)
        assert near == (truth if WIN - abs(truth) <= DEPTH else 0)
        for mode in ("score", "prove", "solve"):
            found = ENGINE.analyse(position, mode, Limits(DEPTH), seat=seat, history=history)
            check_line(position, found, seat)
            assert found.finished
            if mode != "score" or near or found.proved:
                assert found.proved == verdict(truth)
                after = position.after(found.pv[0])
                if after.outcome is None and not is_drawn(after, [*history, position]):
                    assert verdict(true_value(after, [*history, position], seat)) == found.proved
            if found.plies or (near and mode != "prove"):
                assert (found.score, found.plies) == (truth, WIN - abs(truth))


def is_drawn(position, history):
    return [it.number for it in history].count(position.number) == 2


@pytest.mark.extended
@pytest.mark.parametrize("threads", [1, 2])
def test_a_kernel_claims_only_what_the_history_leaves(threads):
    engine, proved = ENGINE if threads == 1 else ThreadedEngine(1, threads), 0
    for position, history, seat, truth in cases("compiled-maze", range(40)):
        found = engine.analyse(position, "score", Limits(DEPTH), seat=seat, history=history)
        check_line(position, found, seat)
        assert found.proved in (None, verdict(truth))
        assert found.proved or abs(found.score) < PROVED
        assert not found.plies or found.score == truth
        assert found.proved or WIN - abs(truth) > DEPTH or not truth
        proved += found.proved in ("win", "loss")
    assert proved > 10


@pytest.mark.parametrize(
    "name", ["judged-maze", pytest.param("compiled-maze", marks=pytest.mark.extended)]
)
def test_a_repetition_by_the_move_or_the_reply_is_worth_a_draw(name):
    def value(position, history, seat, depth):
        if (score := final_score(position, seat)) is not None or is_drawn(position, history):
            return score or 0
        if depth == 0:
            return position.estimate(seat)
        after = (position.after(it) for it in position.legal_moves())
        values = [value(it, [*history, position], seat, depth - 1) for it in after]
        return one_ply_earlier((max if position.seat == seat else min)(values))

    changed = 0
    for position, history in games_in_progress(name, range(12)):
        if any(it in position.game.rooms[it][1] for it in position.doors):
            continue  # A door back into the same room is a circle, which has its own test.
        found = ENGINE.analyse(position, "score", Limits(2), history=history, keep_tables=False)
        due = value(position, history, position.seat, 2)
        assert found.score == due
        changed += due != value(position, [], position.seat, 2)
        move, _ = choose_move(ENGINE, position, Limits(2), Random(changed), 3, history=history)
        assert value(position.after(move), [*history, position], position.seat, 1) >= due - 3
    assert changed > 10


def test_a_position_that_has_come_three_times_is_a_finished_draw():
    room = open_game(Variant("judged-maze", "1")).start()
    for mode in ("score", "prove", "solve"):
        found = ENGINE.analyse(room, mode, Limits(3), history=[room, room])
        assert (found.score, found.proved, found.plies, found.pv) == (0, "draw", 0, ())
