"""The analysis board's values and reviews, against the reference values."""

import pytest

from plyworks.inputs.where import Where
from plyworks.play.analysis_board import MoveValuation, review_moves
from plyworks.play.boards import follow
from tests.play.helpers import LOST, WON
from tests.support.reference import cases, value_of


def appraised(engine, position, is_enough=lambda document: document["settled"]):
    appraisal = MoveValuation(engine, position)
    while not is_enough(document := appraisal.document()):
        assert not document["settled"]
        appraisal.work(0)
    return document["moves"]


@pytest.mark.parametrize("rules", ["ladder", "official"])
def test_the_best_kamisado_move_has_the_positions_exact_value(engine, rules):
    late = [it for it in cases("kamisado_positions") if len(it["moves"].split()) >= 10]
    for case in late[:5]:
        position = Where("kamisado", rules, position=case["position"]).reached()
        moves = appraised(engine, position)
        assert sorted(it["move"] for it in moves) == sorted(position.legal_moves())
        assert (
            value_of(moves[0]) == case["value"][rules] and len(moves[0]["pv"]) == moves[0]["plies"]
        )


def test_a_forced_specdescent_win_comes_first(engine):
    case = cases("specdescent_wins")[0]
    position = Where("specdescent", armies=case["armies"], moves=case["moves"]).reached()
    moves = appraised(engine, position, lambda it: any(m["proved"] == "win" for m in it["moves"]))
    assert moves[0]["move"] in case["best_moves"]


def test_a_review_names_the_moves_that_threw_a_win_away(engine):
    first_moves = {it["move"]: it["value"]["ladder"] for it in cases("kamisado_first_moves")}
    assert first_moves["e1h4"] < 0
    entries = list(review_moves(engine, follow(Where("kamisado", moves=LOST))))
    assert (entries[0]["fault"], entries[0]["played"]["proved"]) == ("threw_win", "loss")
    assert first_moves[entries[0]["best"]["pv"][0]] > 0
    assert (entries[-1]["fault"], value_of(entries[-1]["played"])) == (None, 1)


def test_a_review_goes_on_through_a_matchs_refill(engine):
    line = follow(Where("kamisado", "official", moves=f"{WON} Right"))
    assert (line.moves[-1], line.positions[-1].seat) == ("right", 2)
    entries = list(review_moves(engine, line, skip=2))
    assert [(it["number"], it["played"] is None) for it in entries] == [(3, False), (4, True)]


def test_a_review_leaves_undecided_what_it_has_not_proved(engine):
    start = Where("specdescent", armies="RRN/MNS")
    line = follow(Where("specdescent", armies="RRN/MNS", moves=start.reached().legal_moves()[0]))
    assert [it["undecided"] for it in review_moves(engine, line)] == [True]
    assert not next(review_moves(engine, follow(Where("kamisado", moves=LOST))))["undecided"]


def test_the_boards_value_is_exact_once_no_other_move_can_win_sooner(engine):
    case = next(it for it in cases("kamisado_positions") if it["value"]["ladder"] in (3, 5))
    position = Where("kamisado", position=case["position"]).reached()
    appraisal = MoveValuation(engine, position)
    while not (document := appraisal.document())["value"]:
        appraisal.work(0)
    assert any(it["plies"] is None for it in document["moves"])
    assert value_of(document["value"]) == case["value"]["ladder"]
