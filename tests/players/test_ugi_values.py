"""Which of a UGI bot's `info` lines values its move."""

from random import Random

import pytest

from plyworks_workers.players.record import Value
from plyworks_workers.players.ugi.lines import principal_value

PRINCIPAL = "info depth 5 multipv 1 score cp 20 nodes 700 pv a1a2"
OTHERS = [
    "info depth 6 multipv 2 score cp -900 nodes 800",
    "info depth 6 score mate -1 nodes 800 multipv 12",
    "info depth 6 score cp -900 upperbound nodes 800",
    "info depth 6 multipv 1 score lowerbound cp 900",
    "info string the score cp -900",
    "info\tstring\tscore cp -900",
    "info depth 6 string score cp -900",
    "info depth 6 score unknown",
    "information: score cp -900",
]


@pytest.mark.parametrize("other", OTHERS)
def test_only_an_exact_score_of_the_principal_line_counts(other):
    assert principal_value([PRINCIPAL, other]) == Value(20, 5, 700)
    assert principal_value([other]) is None


@pytest.mark.parametrize("seed", range(5))
def test_the_last_such_score_counts_wherever_the_others_are(seed):
    random, lines = Random(seed), [PRINCIPAL, "info\tdepth 7\tscore cp 0 nodes 900"]
    for other in OTHERS:
        lines.insert(random.randint(0, len(lines)), other)
    assert principal_value(lines) == Value(0, 7, 900)
