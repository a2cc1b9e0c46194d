"""With three seats, nobody loses a piece to a random opening."""

import pytest

from plyworks import kinds
from plyworks_engine.api.game import Variant
from plyworks_engine.api.replay import replay_moves
from plyworks_engine.games import open_game
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.openings import Openings
from plyworks_workers.tournaments.schedule import SETUP
from tests.tournaments.stage import movers

GAME = open_game(Variant("specdescent"))


def setup_of(kind, **fields):
    job = kinds.prepare(kind, {"game": "specdescent", **fields})
    return records.unpack(job.inputs[SETUP])


def openings(setup, count):
    maker = Openings(GAME, setup, lambda name: None)
    return [maker.get(number, [0, 1, 2]) for number in range(count)]


def can_cost_a_piece(position):
    """By trying every move of the first two seats, with no help from `is_fair_after`."""
    second, third = position.seat % 3 + 1, (position.seat + 1) % 3 + 1
    if any(len(side.pieces) < 2 for side in position.sides):
        return True
    for move in position.legal_moves():
        reached = position.after(move)
        if any(len(reached.side(it).pieces) < 2 for it in (second, third)):
            return True
        for reply in () if "@" in move else reached.legal_moves():
            if "@" not in reply and len(reached.after(reply).side(third).pieces) < 2:
                return True
    return False


@pytest.mark.parametrize(
    ("moves", "is_fair"),
    [
        ("N@f5 R@h2 S@h8", False),
        ("N@h5 R@h2 S@h8", False),  # Any move of the Knight opens the file.
        ("N@f5 R@g2 S@h8", True),
        ("N@g8 R@a2 S@f8", True),  # Seat 1 moves before seat 3 can take it.
    ],
)
def test_the_second_seat_must_not_reach_the_third(moves, is_fair):
    start = GAME.start("RN/RS/RS")
    *_, (_, position) = replay_moves(start, moves)
    assert position.is_fair_after(start) == is_fair


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("tournament", {"seats": 3, "players": movers(3)}),
        ("tournament", {"armies": ["QS", "RR", "MB"], "depth": 1, "random_plies": 6}),
        ("selfplay", {"seats": 3, "games": 1}),
    ],
)
def test_no_seat_loses_a_piece_before_it_has_chosen(kind, fields):
    setup = setup_of(kind, **fields)
    for opening in openings(setup, 25):
        assert len(opening.moves) == setup["random_plies"]
        assert not can_cost_a_piece(opening.position), opening[:2]


def test_a_job_that_was_stored_earlier_keeps_its_openings():
    setup = setup_of("tournament", seats=3, players=movers(3))
    setup["fair_for_three"] = False
    assert any(can_cost_a_piece(it.position) for it in openings(setup, 25))
    assert not setup_of("tournament", players=movers(2))["fair_for_three"]
