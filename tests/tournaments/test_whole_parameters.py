"""A tune never plays a whole parameter's value against itself."""

from random import Random

import pytest

from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.tournaments.spsa import MINUS, PLUS, Parameter, Spsa
from tests.support.tunes import tune


@pytest.mark.parametrize("c_end", [0.01, 0.25, 0.49, 0.5, 3])
@pytest.mark.parametrize("most", [1, 10])
def test_the_sides_differ_all_over_the_range(c_end, most):
    parameters = [Parameter("x", 0, 0, most, True, c_end, 0.1)]
    spsa, random = Spsa({"parameters": parameters, "pairs": 200}, 1), Random(1)
    for pair in range(200):
        values = [random.choice([0, most, random.randint(0, most), random.uniform(0, most)])]
        plus, minus = (spsa.trial(values, pair, side)["x"] for side in (PLUS, MINUS))
        assert plus != minus and {plus, minus} <= set(range(most + 1))


def test_the_step_is_openbenchs_for_the_wider_shift():
    spsa = Spsa({"parameters": [Parameter("x", 5, 0, 10, True, 0.2, 0.1)], "pairs": 500}, 1)
    sign = spsa.trial([5], 499, PLUS)["x"] - spsa.trial([5], 499, MINUS)["x"]
    a_end, c = 0.1 * 0.2**2, 0.5
    assert spsa.stepped([5], 499, lead=1) == pytest.approx([5 + sign * a_end / c**2 * c])


def test_so_do_those_of_a_float_that_the_bot_declares_whole(stage, monkeypatch, tmp_path):
    monkeypatch.setenv(OWNER_HOME_VARIABLE, str(tmp_path))
    stage.mailbox.slots = 1
    parameters = [{"name": "Alpha", "start": 10.0, "min": 0, "max": 100, "c_end": 0.1}]
    _, games = stage.play(tune(kind="tune", pairs=10, parameters=parameters)).checked()
    tried = [[round(it["Alpha"]) for it in game["options"]] for game in games[-10:]]
    assert all(abs(first - second) == 1 for first, second in tried)
