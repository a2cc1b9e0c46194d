"""Whatever a bot or a runner sends is understood, or refused on purpose."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import MAX_DEPTH, Limits
from plyworks_engine.values.scores import WIN
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.pi2c import wire
from plyworks_workers.players.pi2c.subscription_server import read_subscription
from plyworks_workers.players.record import Value
from plyworks_workers.players.settings import Address
from plyworks_workers.players.ugi.lines import read_go, read_value
from tests.players.company import KAMISADO

seeded = settings(derandomize=True, deadline=None, max_examples=80)
START = KAMISADO.start()

documents = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 8) | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=6,
)


def lines_of(keywords):
    word = st.sampled_from(keywords.split()) | st.integers().map(str) | st.text(max_size=4)
    return st.lists(word, max_size=8).map(" ".join)


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("depth 6 nodes 100", Limits(6, 100, None)),
        ("movetime 500", Limits(None, None, 0.5)),
        ("p1time 1000 p2time 2000 p3time 20000 p3inc 1000", Limits(None, None, 1.8)),
        ("p3time -5 depth 999", Limits(MAX_DEPTH, None, 0.001)),
        ("ponder DEPTH 0", Limits(1, None, None)),
    ],
)
def test_go_gives_the_limits_of_the_seat_to_move(text, limits):
    assert read_go(text.split()).limits(3, overhead=0) == limits


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("info depth 4 seldepth 9 score cp -107 time 0 nodes 16 pv f1", Value(-107, 4, 16)),
        ("info score mate 2", Value(WIN - 3, 0, 0)),
        ("info score mate -2", Value(4 - WIN, 0, 0)),
        ("info depth 3 string my score cp 5", None),
        ("info score cp lots", None),
    ],
)
def test_an_info_line_gives_the_bots_value(line, value):
    assert read_value(line) == value


@seeded
@given(lines_of("depth nodes movetime p1time p2time p1inc infinite 1.5 nan"))
def test_any_go_is_refused_or_has_usable_limits(text):
    with suppress(InputError):
        go = read_go(text.split())
        given_limits = [limit for limit in go.limits(1, 0.02) if limit is not None]
        assert (given_limits or go.is_infinite) and all(limit > 0 for limit in given_limits)


@seeded
@given(lines_of("info score cp mate depth nodes string"))
def test_any_info_has_no_value_or_one_that_can_be_stored(line):
    value = read_value(line)
    assert value is None or (abs(value.score) <= WIN and 0 <= value.nodes < 2**63)


@seeded
@given(st.binary() | documents.map(lambda document: json.dumps(document).encode()))
def test_any_message_is_an_object_or_misconduct(body):
    with suppress(Misconduct):
        assert isinstance(wire.decode(body), dict)


@seeded
@given(documents | st.lists(st.lists(st.integers(-1, 8), min_size=2, max_size=2), max_size=2))
def test_any_pi2c_move_is_legal_or_refused(move):
    with suppress(InputError):
        assert KAMISADO.pi2c().read_move(START, move) in START.legal_moves()


@seeded
@given(st.sampled_from(["board", "color", "current", "cell"]), st.integers(0, 63), documents)
def test_any_damaged_state_is_refused_or_is_a_position(key, square, damage):
    state = KAMISADO.pi2c().write_state(START, "ab") | {key: damage}
    if key == "cell":
        state["board"][square // 8][square % 8] = damage
    with suppress(InputError):
        assert len(set(KAMISADO.pi2c().read_state(state).towers.squares)) == 16


@seeded
@given(documents | st.integers(), documents | st.text())
def test_any_subscription_is_refused_or_makes_a_usable_player(port, name):
    with suppress(InputError):
        message = {"request": "subscribe", "port": port, "name": name, "host": "elsewhere"}
        name, address, *_ = read_subscription(message, "127.0.0.1")
        assert name.isprintable() and 0 < len(name) <= 60
        assert Address.parse(str(address)) == address == ("127.0.0.1", address.port)


@seeded
@given(st.text() | st.text("a.:[]019", max_size=10))
def test_any_address_is_refused_or_reads_back(text):
    try:
        address = Address.parse(text)
    except InputError:
        return
    assert Address.parse(str(address)) == address
