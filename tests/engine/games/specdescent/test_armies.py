import pytest

from plyworks_engine.api.game import Variant
from plyworks_engine.errors import ImpossiblePositionError, InputError, UnreadablePositionError
from plyworks_engine.games import open_game
from tests.engine.games.specdescent.samples import FAIRY, GAME


@pytest.mark.parametrize("typed", ["N1RR2/S3NM3", " r2 r n1 / m3 n s3 ", "R2+R+N1/M3+N+S3"])
def test_the_order_case_and_spacing_of_armies_do_not_matter(typed):
    assert GAME.start(typed).text == "R2+R+N1/M3+N+S3 -/- 1 0"


def test_an_army_may_cost_exactly_the_limit():
    assert GAME.start("QSS/RRN").seats == 2
    assert GAME.start("QS/QS/QS").seats == 3


@pytest.mark.parametrize(
    ("armies", "message"),
    [
        ("RRN/QNS", "seat 2's army QNS: it costs 14.* limit with 2 players is 13: choose cheaper"),
        ("RN/QN/SS", "seat 2's army QN: it costs 12.* limit with 3 players is 11"),
        ("RR/MNS", "seat 1.* has 2 pieces.* exactly 3: add 1"),
        ("SSSS/MNS", "seat 1.* has 4 pieces.* exactly 3: remove 1"),
        ("RN/MS/SSS", "seat 3.* has 3 pieces.* exactly 2: remove 1"),
        ("R1R2N/MNS", "2 of its Rook pieces have a Super.* keep the digit after one R"),
        ("RRX/MNS", "unknown piece 'X': choose from .*S Silver 2"),
        ("R4RN/MNS", "the Rook has no Super of level 4: write R or R1 or R2 or R3"),
    ],
)
def test_an_illegal_army_is_refused_with_the_cause_and_the_remedy(armies, message):
    with pytest.raises(ImpossiblePositionError, match=message):
        GAME.start(armies)


def test_a_super_level_that_a_custom_piece_lacks_is_refused():
    with pytest.raises(ImpossiblePositionError, match=r"Crab has no Super of level 2: .*C or C1$"):
        FAIRY.start("C2KK/KKK")


@pytest.mark.parametrize("armies", ["", "RRN", "RRN/", "SS/SS/SS/SS", "2RRN/MNS", "R12RN/MNS"])
def test_unreadable_armies_are_refused_with_an_example(armies):
    with pytest.raises(UnreadablePositionError, match="such as R2RN1/M3NS3"):
        GAME.start(armies)


def test_starting_without_armies_says_how_to_give_them():
    with pytest.raises(InputError, match="--armies R2RN1/M3NS3"):
        GAME.start()


def test_a_rule_set_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="leave out --rules"):
        open_game(Variant("specdescent", rules="official"))
