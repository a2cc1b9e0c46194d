"""A position's value as its moves' values prove it, against plain minimax."""

from random import Random
from types import SimpleNamespace

import pytest

from plyworks.inputs.where import Where
from plyworks_engine.engine import Engine
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.move_values import (
    MoveValue,
    move_value,
    one_move_earlier,
    position_value,
    threw_win,
)
from plyworks_engine.values.scores import PROVED, WIN, one_ply_earlier
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.values import describe, from_finding
from tests.engine.minimax import minimax
from tests.support.reference import cases


def verdict(score):
    return "win" if score > 0 else "loss" if score < 0 else "draw"


def exact(score):
    return Finding(score, (), 0, verdict(score), WIN - abs(score) if score else None, 0, True)


def unproved(depth, score=0):
    return Finding(score, (), depth, None, None, 0, False)


@pytest.mark.parametrize(
    ("depth", "mode", "full_width", "plies"),
    [
        (8, "score", True, 3),
        (1, "score", True, 3),
        (0, "score", True, None),
        (8, "score", False, None),
        (8, "solve", False, 3),
        (8, "prove", True, None),
    ],
)
def test_a_win_in_three_is_exact_if_the_other_search_ruled_out_a_faster_one(
    depth, mode, full_width, plies
):
    afters = {"a": exact(WIN - 2), "b": unproved(depth)}
    value = position_value([move_value(*it, mode, full_width) for it in afters.items()])
    assert (value.proved, value.plies) == ("win", plies)
    assert value.score == (WIN - 3 if plies else PROVED)


def searched(random, score, mode, full_width):
    """What some search may truthfully say of a position that has this exact score."""
    distance = WIN - abs(score) if score else 30
    if distance == 0 or random.random() < 0.4:
        return exact(score)
    is_exhaustive = mode == "solve" or (mode == "score" and full_width)
    depth = random.randrange(distance if is_exhaustive else 30)
    if score and random.random() < 0.5:
        return Finding(PROVED if score > 0 else -PROVED, (), depth, verdict(score), None, 0, True)
    return unproved(depth, random.randint(-3, 3))


def test_every_claim_agrees_with_minimax_whatever_the_searches_left_open():
    random, claims = Random(11), set()
    for _ in range(20_000):
        full_width = random.random() < 0.5
        scores = [
            random.choice((-1, 0, 1)) * (WIN - random.randrange(6))
            for _ in range(random.randint(1, 4))
        ]
        values = []
        for number, score in enumerate(scores):
            mode = random.choice(("score", "prove", "solve"))
            after = searched(random, score, mode, full_width)
            is_valued = number == 0 or random.random() < 0.9
            values.append(move_value(str(number), after, mode, full_width) if is_valued else None)
        truth, value = exact(one_ply_earlier(max(scores))), position_value(values)
        assert value.proved in (None, truth.proved)
        assert value.plies in (None, truth.plies)
        assert (abs(value.score) > PROVED) == (value.plies is not None)
        if all(it and (it.finding.plies or it.finding.proved == "draw") for it in values):
            assert (value.proved, value.plies) == (truth.proved, truth.plies)
        has_thrown = truth.proved == "win" and scores[0] <= 0
        assert threw_win("0", value, values[0].finding) in (None, has_thrown)
        claims.add((value.proved, value.plies is not None))
    assert len(claims) == 6


def test_searches_of_mixed_depths_give_the_distance_that_minimax_gives():
    random, engine, distances = Random(11), Engine(), []
    short = [it for it in cases("kamisado_positions") if len(it["moves"].split()) >= 6]
    for case in random.choices(short, k=80):
        position = Where("kamisado", position=case["position"]).reached()
        position = position.after(random.choice(position.legal_moves()))
        if position.outcome:
            continue
        values = []
        for move in position.legal_moves():
            limits = Limits(depth=random.randint(0, 2))
            after = engine.analyse(
                position.after(move), "score", limits, seat=position.seat, keep_tables=False
            )
            values.append(move_value(move, after, "score", full_width=True))
        if (value := position_value(values)).plies:
            assert value.score == minimax(position, position.seat, 3)
            distances.append(value.plies)
    assert {1, 3} <= set(distances)


def test_a_books_packed_values_are_backed_up_by_the_same_rule():
    random, claims = Random(12), set()
    for _ in range(5000):
        horizon, seat = random.randrange(6), random.choice((1, 2))
        scores = [random.choice((-1, 0, 1)) * (WIN - random.randrange(6)) for _ in range(3)]
        afters = [searched(random, it, "prove", True) for it in scores]
        # A book's horizon is the first distance that is still open.
        values = [MoveValue(one_move_earlier("a", it), max(horizon - 1, 0)) for it in afters]
        row = [from_finding(it.finding) * (1 if seat == 1 else -1) for it in values]
        entry = SimpleNamespace(
            values=[row], seat=seat, horizon=horizon, partial=False, survey=None
        )
        found, due = describe([Entry.best_of_moves(entry, 0)], seat), position_value(values)
        assert (found["proved"], found["plies"]) == (due.proved, due.plies)
        claims.add((due.proved, due.plies is None))
    assert len(claims) == 6
