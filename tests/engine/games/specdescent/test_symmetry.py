from itertools import islice

import pytest

from plyworks_engine.games.specdescent.symmetry import allowed_symmetries
from tests.engine.games.specdescent.samples import FAIRY, GAME, play, random_positions


@pytest.mark.parametrize(
    ("game", "text", "count"),
    [
        (GAME, "RRN/RBN", 8),
        (GAME, "RRN/MNS", 2),
        (GAME, "R@a1/M@c5 -/d4 1 0", 8),  # The Silver has been captured.
        (GAME, "RN/RN/QS", 2),
        (GAME, "RS/RN/QS", 1),  # Two Silvers that face different ways.
        (FAIRY, "H1KK/KKK", 8),
        (FAIRY, "H2KK/KKK", 2),  # Only its Super has a direction.
        (FAIRY, "H2/K/K -/-/- 1 0 0/2/2", 8),
        (FAIRY, "CKK/KKK", 1),
    ],
)
def test_only_the_pieces_still_in_play_limit_the_symmetries(game, text, count):
    assert len(allowed_symmetries(game.parse_position(text))) == count


@pytest.mark.parametrize(("armies", "distinct"), [("RRN/RBN", 10), ("RRN/MNS", 32)])
def test_mirrored_drops_share_one_canonical_position(armies, distinct):
    start = play(armies)
    drops = [move for move in start.legal_moves() if move.startswith("R")]
    assert len({start.after(move).canonical().position for move in drops}) == distinct


def test_the_canonical_position_plays_just_like_the_original():
    for position in islice(random_positions(games=2), 0, None, 7):
        image, to_canonical, from_canonical = position.canonical()
        assert sorted(map(from_canonical, image.legal_moves())) == sorted(position.legal_moves())
        assert image.outcome == position.outcome
        for move in position.legal_moves()[-2:]:
            mirrored = image.after(to_canonical(move))
            assert mirrored.canonical().position == position.after(move).canonical().position
