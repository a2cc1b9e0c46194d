"""The searches see the game's history, against a minimax that counts every repetition itself."""

import os
from collections import Counter
from random import Random

import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.engine import Engine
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
    """Worked out backwards, with a draw in each room that has come twice."""
    counts = Counter(it.number for it in [*history, position])
    every = [position.game.parse_position(f"room{it}") for it in range(30)]
    values = [final_score(it, seat) or 0 for it in every]

    def of(room):
        return one_ply_earlier((max if room.seat == seat else min)(values[it] for it in room.doors))

    for _ in every:
        for room in (it for it in every if it.doors and counts[it.number] < 2):
            values[room.number] = of(room)
    return of(position)


@pytest.mark.parametrize("name", ["blind-maze", "judged-maze"])
def test_wins_losses_and_draws_are_those_that_the_history_leaves(name):
    changed = 0
    for position, history in games_in_progress(name, [*range(14), *range(100, 106)]):
        seat = 1 + len(history) % 2
        near, truth = refereed(position, history, seat, DEPTH), true_value(position, history, seat)
        assert near == (truth if WIN - abs(truth) <= DEPTH else 0)
        changed += verdict(truth) != verdict(true_value(position, [], seat))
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
    assert changed > 20


def is_drawn(position, history):
    return [it.number for it in history].count(position.number) == 2


@pytest.mark.extended
def test_a_kernel_claims_only_what_the_history_leaves():
    proved = changed = 0
    for position, history in games_in_progress("compiled-maze", range(12), walks=12):
        seat = 1 + len(history) % 2
        truth = true_value(position, history, seat)
        found = ENGINE.analyse(position, "score", Limits(DEPTH), seat=seat, history=history)
        check_line(position, found, seat)
        assert found.proved in (None, verdict(truth))
        assert found.proved or abs(found.score) < PROVED
        assert not found.plies or found.score == truth
        assert found.proved or WIN - abs(truth) > DEPTH or not truth
        proved += found.proved in ("win", "loss")
        changed += verdict(truth) != verdict(true_value(position, [], seat))
    assert min(proved, changed) > 10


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
