"""Where the library fails on a move, the game is drawn, but nothing proves that draw."""

import pytest

from plyworks.books.verification import verify
from plyworks.inputs.where import Where
from plyworks_engine.api.faults import is_broken_off
from plyworks_engine.engine import Engine
from plyworks_engine.values.findings import Limits
from plyworks_workers.books.file import Book

RULES = "quoridor(board_size=3,players=3)"
SHUT_IN = "start:b2v:b2:a2v"  # The library lists only b5, and fails on it.
FAULT = f"{SHUT_IN}:b5"


@pytest.mark.parametrize("mode", ["score", "prove", "solve"])
@pytest.mark.parametrize("text", [SHUT_IN, FAULT])
def test_no_search_proves_the_draw(mode, text):
    position = Where("openspiel", RULES, position=text).reached()
    assert is_broken_off(position) == (text == FAULT)
    for seat in (1, 2, 3):
        found = Engine(1).analyse(position, mode, Limits(2 if mode == "score" else None), seat=seat)
        assert (found.proved, found.plies, found.score, found.finished) == (None, None, 0, True)
        assert list(found.pv) == position.legal_moves()


@pytest.mark.parametrize("mode", ["score", "prove", "solve"])
def test_a_draw_by_the_rules_is_still_proved(mode):
    position = Where("openspiel", "tic_tac_toe", moves="b2 a1 c3 a3 a2 c2").reached()
    assert Engine(1).analyse(position, mode, Limits(nodes=10_000)).proved == "draw"


def test_no_analysis_or_book_proves_the_draw(cluster, tmp_path):
    where = {"rules": RULES, "position": SHUT_IN}
    for options in ({"prove": True}, {"solve": True, "all_moves": True}, {"depth": 1}):
        [found] = cluster.client.analyse("openspiel", **where, **options).result()["positions"]
        assert (found["best_move"], found["proved"], found["pending"]) == ("b5", None, False)

    job = cluster.client.build_book("openspiel", positions=2, **where)
    assert job.result()["proved_positions"] == 0
    job.save_book(tmp_path / "a.book")
    with Book.open(tmp_path / "a.book") as book:
        assert verify(book)["ok"]
        for text in (SHUT_IN, FAULT):
            assert book.probe(book.game.parse_position(text))["proved"] is None
