"""Real PI2C bots on loopback: started by us, running by themselves, or subscribing."""

import json
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random

import pytest

from plyworks.players.specification import PlayerSpecification
from plyworks.players.subscription import gather_subscribers
from plyworks_engine.errors import InputError
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c import ports, wire
from plyworks_workers.players.settings import engine_player
from plyworks_workers.protocol.context import LocalContext
from tests.players.company import (
    EXAMPLES,
    KAMISADO,
    PYTHON,
    RANDOM,
    bot,
    free_port,
    is_listening,
    pi2c_command,
    running,
    student,
)
from tests.support.clusters import PLYWORKS, eventually

START = KAMISADO.start()


@pytest.fixture(autouse=True)
def _short_rests(monkeypatch):
    monkeypatch.setattr("plyworks_workers.players.pi2c.player._SECONDS_AFTER_A_LATE_MOVE", 0.1)


def plays(log):
    requests = map(json.loads, log.read_text().splitlines())
    return [request for request in requests if request["request"] == "play"]


@contextmanager
def subscription_port(count, **settings):
    """Gives the port, and the future entries."""
    told = []
    with ThreadPoolExecutor(1) as thread:
        entries = thread.submit(
            gather_subscribers, count, port=0, timeout=90, tell=told.append, **settings
        )
        yield int(re.fullmatch(r".* at 127.0.0.1:(\d+)", eventually(lambda: told)[0])[1]), entries


def test_a_state_has_rank_8_first_and_dark_for_seat_1():
    state = KAMISADO.pi2c().write_state(START.after("a1a5"), ["one", "two"])
    assert (state["players"], state["current"], state["color"]) == (["one", "two"], 1, "pink")
    assert state["board"][0][0] == ["orange", ["orange", "light"]]
    assert state["board"][3][0] == ["pink", ["brown", "dark"]]
    assert state["board"][7][0] == ["brown", None]
    assert KAMISADO.pi2c().write_move(START, "a1a5") == [[7, 0], [3, 0]]


def test_states_and_moves_survive_their_json_in_random_games():
    passes = 0
    for seed in range(150):
        random = Random(seed)
        position = KAMISADO.random_setup(random)
        while moves := position.legal_moves():
            move = random.choice(moves)
            assert (
                KAMISADO.pi2c().read_state(
                    json.loads(json.dumps(KAMISADO.pi2c().write_state(position, "ab")))
                )
                == position
            )
            assert (
                KAMISADO.pi2c().read_move(position, KAMISADO.pi2c().write_move(position, move))
                == move
            )
            passes += move == "pass"
            position = position.after(move)
    assert passes


def test_a_bad_move_costs_a_life_and_the_bot_is_asked_again(game_runner, log):
    record = game_runner.play(START, [bot(pi2c_command("illegal", 2, log), "pi2c"), RANDOM], 1)
    assert not record.forfeits
    assert [(fault.ply, fault.reason) for fault in record.faults] == [(0, "illegal move")] * 2
    first, second, third, *_ = plays(log)
    assert [request["lives"] for request in (first, second, third)] == [3, 2, 1]
    assert first["state"] == third["state"] == third["errors"][1]["state"]
    assert third["errors"][1]["move"] == [[7, 0], [7, 1]]
    assert "a1b1" in third["errors"][1]["message"]

    game_runner.play(START, [bot(pi2c_command("illegal", 2, log), "pi2c"), RANDOM], 1)
    assert (plays(log)[-1]["lives"], plays(log)[-1]["errors"]) == (3, [])


@pytest.mark.parametrize(
    ("conduct", "reason", "lives_lost_before"),
    [
        ("illegal", "illegal move", 2),
        ("unreadable", "unreadable move", 2),
        ("not json", "unreadable move", 2),
        ("deep", "unreadable move", 2),
        ("huge", "flood", 2),
        ("half", "crash", 2),
        ("hang", "time", 2),
        ("giveup", "resignation", 0),
        ("flood", "flood", 0),
    ],
)
def test_a_bot_that_keeps_misbehaving_loses(game_runner, log, conduct, reason, lives_lost_before):
    limit = {"time": 0.1} if conduct == "hang" else {}
    record = game_runner.play(
        START, [RANDOM, bot(pi2c_command(conduct, 9, log), "pi2c", **limit)], 1
    )
    assert (record.winner, record.reason, len(record.faults)) == (1, reason, lives_lost_before)
    assert "last words" in record.forfeits[0].stderr


def test_a_late_move_costs_one_life(game_runner, log):
    record = game_runner.play(START, [bot(pi2c_command("late", 1, log), "pi2c", time=1), RANDOM], 1)
    assert ([fault.reason for fault in record.faults], record.forfeits) == (["time"], [])


def test_a_bot_that_exits_loses_and_is_started_again_on_its_port(game_runner, log):
    port = free_port()
    player = bot(pi2c_command("crash", 1, log, port), "pi2c", address=f"127.0.0.1:{port}")
    for seed in range(2):
        (forfeit,) = game_runner.play(START, [player, RANDOM], seed).forfeits
        assert (forfeit.reason, forfeit.detail) == ("crash", "it exited with status 7")


def test_workers_take_turns_at_a_bot_whose_ports_are_written_into_it(log):
    runner_port = free_port()
    command = pi2c_command("good", 0, log, free_port(), runner_port)
    player = bot(command, "pi2c", runner_port=runner_port, isolated=False)

    def two_games(seed):
        with GameRunner(LocalContext()) as game_runner:
            return [game_runner.play(START, [player, rival], seed) for rival in (RANDOM, player)]

    with ThreadPoolExecutor(2) as workers:
        records = [record for games in workers.map(two_games, (1, 2)) for record in games]
    assert not any(record.faults or record.forfeits for record in records)


def test_an_address_that_never_answers_is_named(game_runner):
    player = bot(None, "pi2c", address=f"127.0.0.1:{free_port()}", start_timeout=0.3)
    with pytest.raises(PlayerError, match=r"bot 'mine' did not start: cannot connect to 127\."):
        game_runner.play(START, [player, RANDOM], 1)


def test_an_address_that_has_answered_in_this_job_loses_once_it_is_gone(log):
    port = free_port()
    player = bot(None, "pi2c", address=f"127.0.0.1:{port}")
    with running(pi2c_command("crash", 1, log, port), stderr=subprocess.DEVNULL):
        for _task in range(2):
            with GameRunner(LocalContext(), f"job of {log.parent.name}") as game_runner:
                record = game_runner.play(START, [player, RANDOM], 1)
            assert (record.winner, record.reason, len(record.faults)) == (2, "crash", 2)


def test_unmodified_bots_subscribe_and_play(game_runner, log):
    with (
        subscription_port(2) as (port, entries),
        running([*PYTHON, EXAMPLES / "pi2c_bot.py", 0, port, "Zoé"], stdout=subprocess.DEVNULL),
        running(pi2c_command("good", 0, log, free_port(), port)),
    ):
        players = [PlayerSpecification.check(it).to_player(KAMISADO)[0] for it in entries.result()]
        record = game_runner.play(START, players, 1)
    assert plays(log)[0]["state"]["players"] == ["Zoé", "good"]
    assert record.reason in ("goal", "deadlock") and not record.faults


def test_a_bad_subscription_is_told_why_and_takes_no_place():
    def send(data):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(data)
            return wire.receive(connection, Wait(60, "answer", LocalContext()))["error"]

    good = {"request": "subscribe", "port": 1, "name": "a", "matricules": []}
    with subscription_port(1, taken=["Engine"]) as (port, entries):
        assert "is taken" in send(wire.encode(good | {"name": "engine"}))
        assert "from 1 to 65535" in send(wire.encode(good | {"port": 70_000}))
        assert "must be a text" in send(wire.encode(good | {"name": "\n"}))
        assert "expected" in send(wire.encode({"request": "ping"}))
        assert "lacks its 4-byte" in send(b'{"re')
        with pytest.raises(InputError, match="already in use"):
            gather_subscribers(1, port=port)
        with running([*PYTHON, EXAMPLES / "pi2c_bot.py", 0, port], stdout=subprocess.DEVNULL):
            assert [entry["name"] for entry in entries.result()] == ["Example"]


def test_a_second_bot_on_a_subscribers_port_is_turned_away(log):
    own_port = free_port()
    with (
        subscription_port(2) as (port, entries),
        running(student("plain", "One", log, own_port, port)),
    ):
        eventually(lambda: is_listening(own_port))
        second = subprocess.run(student("plain", "Two", log, own_port, port), capture_output=True)
        assert b"AssertionError" in second.stderr
        with running(student("plain", "Three", log, free_port(), port)):
            assert [entry["name"] for entry in entries.result()] == ["One", "Three"]


def test_our_engine_subscribes_to_a_runner_and_plays_as_it_does_in_a_worker(game_runner):
    options = ["--pi2c", "{runner_port}", "--port", "{port}", "--depth", 4, "--time", 60]
    outside = bot([*PLYWORKS, "engine", "kamisado", *options], "pi2c")
    for seed in range(6):
        start, order = KAMISADO.random_setup(Random(seed)), (1, -1)[seed % 2]
        expected = game_runner.play(
            start, [engine_player("inside", depth=4), RANDOM][::order], seed
        )
        played = game_runner.play(start, [outside, RANDOM][::order], seed)
        assert any(played.versions) and played._replace(versions=None) == expected


def test_a_port_is_given_to_one_starting_bot_and_never_while_in_use(monkeypatch):
    with ports.reserved_port() as port:
        assert port < 32_768  # From there on, Linux gives ports to whoever asks for any.
        monkeypatch.setattr(ports, "_OWN_PORTS", [port])
        with pytest.raises(PlayerError, match="no port"), ports.reserved_port():
            pass
        listener = socket.create_server(("127.0.0.1", port))
    with listener, pytest.raises(PlayerError, match="no port"), ports.reserved_port():
        pass
    with ports.reserved_port() as again:
        assert again == port
