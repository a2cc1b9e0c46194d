"""Engines that share a table use each other's work, and never a mixed-up entry."""

import mmap
from random import Random

from plyworks_engine.engine import Engine
from plyworks_engine.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.questions import Limits, Question

START = open_game(Variant("specdescent")).start("RRN/MNS").after("R@d4")


def probe(table, salt=""):
    engine = Engine(1)
    with engine.sharing(table, salt):
        return engine.probe(START, Question("score", 2, 6, -500, 500), None, 0, Limits())


def test_one_engine_uses_anothers_work_under_the_same_salt_only():
    table = mmap.mmap(-1, 1 << 22)
    first = probe(table).nodes
    assert probe(table).nodes < first / 2 < probe(table, "another job").nodes


def test_a_key_beside_another_keys_entry_is_not_found():
    table = mmap.mmap(-1, 1 << 22)
    first = probe(table)
    words, random = memoryview(table).cast("q"), Random(1)
    for place in range(len(words)):
        if place % 8 >= 4 and words[place]:
            words[place] = random.getrandbits(63)
    again = probe(table)
    assert (again.value, again.pv) == (first.value, first.pv)
