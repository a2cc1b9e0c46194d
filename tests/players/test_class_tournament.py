"""A class's bots on a real cluster: started on one port, or subscribing and coming back."""

import json
import re
import socket
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from plyworks import JobFailedError
from plyworks.records.documents import line_of
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c import wire
from plyworks_workers.protocol.context import LocalContext
from tests.players.company import (
    KAMISADO,
    PYTHON,
    free_port,
    is_listening,
    moves_logged,
    needs_namespaces,
    running,
    student,
)
from tests.support.clusters import eventually

pytestmark = pytest.mark.extended

OFFICIAL = {"game": "kamisado", "rules": "official", "pairs": 1}
HABITS = ["plain", "listens first", "hangs up", "reopens", "reopens late", "slow", "reads once"]


def subscribe(port, name, own_port):
    with socket.create_connection(("127.0.0.1", port)) as connection:
        request = {"request": "subscribe", "port": own_port, "name": name, "matricules": [name]}
        return wire.exchange(connection, request, Wait(60, "answer", LocalContext()))


@needs_namespaces
def test_eight_bots_on_one_port_play_their_own_moves_two_games_at_a_time(cluster, tmp_path):
    commands = {it: student(it, f" The  {it} team", tmp_path / it) for it in HABITS}
    commands["broken"] = [*PYTHON, "-c", "def main(:"]
    players = [{"name": name, "protocol": "pi2c", "command": it} for name, it in commands.items()]
    job = cluster.client.tournament(OFFICIAL | {"players": players, "on_failure": "forfeit"})
    result, games = job.result(), list(job.games())

    forfeits = {it["name"]: it["forfeits"] for it in result["standings"]}
    assert (len(games), forfeits) == (56, dict.fromkeys(HABITS, 0) | {"broken": 14})
    assert not any("faults" in game for game in games)
    states, recorded = KAMISADO.pi2c(), defaultdict(Counter)
    for game in games:
        for move, position in zip(*line_of(KAMISADO, game), strict=False):
            written = str(states.write_move(position, move))
            recorded[game["players"][position.seat - 1]][position.text, written] += 1
    spans = defaultdict(list)
    for habit in HABITS:
        lines = moves_logged(tmp_path / habit)
        own = Counter((states.read_state(it["state"]).text, str(it["move"])) for it in lines)
        assert own == recorded[habit]
        for it in lines:
            spans[frozenset(it["state"]["players"])].append(it["time"])
    moments = sorted((time, sorted(table)) for table, times in spans.items() for time in times)
    changes = sum(one[1] != other[1] for one, other in pairwise(moments))
    # One game after another, the log would change tables once a game at the most.
    assert changes > len(games)


def test_bots_that_must_share_a_port_are_refused_before_any_game(cluster, log):
    ports = free_port(), free_port()
    entry = {"protocol": "pi2c", "isolated": False, "runner_port": ports[1]}
    players = [{"name": it, "command": student("plain", it, log, *ports)} | entry for it in "ab"]
    players = [{"name": it, "random": True} for it in "xy"] + players
    job = cluster.client.tournament(OFFICIAL | {"players": players, "on_failure": "forfeit"})
    with pytest.raises(JobFailedError, match=f"'a' and 'b' both listen on port {ports[0]}"):
        job.result()
    assert list(job.games()) == []


@pytest.mark.parametrize("detach", [[], ["--detach"]])
def test_a_subscribed_bot_that_crashes_subscribes_again_and_its_games_wait(
    cluster, tmp_path, log, detach
):
    port, own_port = free_port(), free_port()
    (tmp_path / "t.toml").write_text(
        "game = 'kamisado'\nrules = 'official'\npairs = 2\nplayers = [{name = 'r', random = true}]"
    )
    command = student("crashes once", "A  team", log, own_port, port)
    arguments = ["tournament", tmp_path / "t.toml", "--subscribe", 1, "--port", port, "--json"]
    with cluster.start(*arguments, *detach) as submitter:
        assert "waiting for 1" in submitter.stderr.readline()
        with running(command) as first:
            first.wait()
        if detach:
            submitter.wait()
        assert "is not in it" in subscribe(port, "Another", own_port)["error"]
        assert re.search(f"come back at .*:{own_port}", subscribe(port, "A  team", 1)["error"])
        with running(command):
            job = cluster.client.job(json.loads(submitter.communicate()[0])["id"])
            job.result()
    games = list(job.games())
    assert not any("forfeits" in game for game in games)
    assert [it["reason"] for game in games for it in game.get("faults", ())] == ["crash"]
    eventually(lambda: not is_listening(port))


def test_a_subscribed_bot_that_stays_away_forfeits_after_the_stated_time(cluster, log):
    port, own_port = free_port(), free_port()
    table = {"bots": 1, "port": port, "return_timeout": 2}
    fields = {"players": [{"name": "r", "random": True}], "subscription": table}
    with ThreadPoolExecutor(1) as thread:
        submitted = thread.submit(cluster.client.tournament, OFFICIAL | fields)
        eventually(lambda: is_listening(port))
        with running(student("crashes once", "A", log, own_port, port)):
            (job := submitted.result()).result()
    details = [it["detail"] for game in job.games() for it in game["forfeits"]]
    assert ["did not come back within 2 s" in it for it in details] == [True, True]
    eventually(lambda: not is_listening(port))
