"""A shipped bot's bench: reading its count, and holding every host to the same one."""

import json
import shutil
import socket
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks.players.benches import AwaitedBenches, read_benches
from plyworks.players.conformance import BENCH
from plyworks.store.errors import ForbiddenError
from plyworks.submitting.bot_checks import check_tournament_bots
from plyworks.web.local_keys import refuse_local_keys
from plyworks_engine.errors import InputError
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.players.shipped.bench_output import BenchOutput
from tests.players.company import PYTHON
from tests.players.test_shipping import folder, job, own_builds, prepared  # noqa: F401
from tests.support.clusters import eventually
from tests.support.guests import lending
from tests.support.servers import TOKEN, serving
from tests.tournaments.conftest import spare_redis, stage  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_builds")


def count_of(*pieces):
    output = BenchOutput()
    for piece in pieces:
        output("err", piece)
    return output.count


@pytest.fixture
def benched(folder):  # noqa: F811
    return lambda script, **keys: job(
        source=folder, bench=["sh", "-c", script], **{"sandbox": False} | keys
    )


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Total time (ms) : 15\nNodes searched  : 7270\nNodes/second    : 484666\n", 7270),
        ("Time  : 15ms\r\nNodes : 3720\r\nNPS   : 248000\r\n", 3720),
        ("[# 1] 20 nodes 9 nps\nOVERALL:    4712710 nodes   1323423 nps", 4712710),
        ("Time 15 nodes 3720 nps 248000", 3720),
        ("depth 12 nodes: 3720 in 15 ms", 3720),
        ("info string 3720 nodes 248000 nps", 3720),
        ("3720 nodes\n248000 nodes/s\n248000 nodes per second\nNodes per second: 9", 3720),
        ("\x1b[1;32mNodes\x1b[0m: \x1b[1m4,712,710\x1b[0m", 4712710),
        ("depth 12, 3720 nodes, 15 ms", 3720),
        ("total_nodes=3720", 3720),
        ("info depth 3 time 0 nodes 73 nps 73000 pv g2g8", None),
        ("Nodes: 4.7M", None),
        ("4.7 nodes", None),
        ("3720", None),
        ("9" * 5000 + " nodes", None),
    ],
    ids=lambda it: str(it)[:20],
)
def test_the_count_is_the_last_that_the_output_gives(text, count):
    assert count_of(text) == count


@settings(max_examples=50, derandomize=True)
@given(st.text(), st.integers(0, 10**12), st.integers(0, 40))
def test_it_does_not_depend_on_what_came_before_or_on_how_it_arrives(before, count, cut):
    last = f"\n{count} nodes 1234 nps\n"
    assert count_of(before + last[:cut], last[cut:]) == count


@pytest.mark.extended
@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("stockfish bench 16 1 3", "Nodes searched"),
        ("fairy-stockfish bench 16 1 2", "Nodes searched"),
        ("ethereal-chess bench 3", "Nodes"),
    ],
)
def test_real_engines_are_understood(command, label):
    name, *words = command.split()
    program = shutil.which(name) or f"/usr/games/{name}"
    text = subprocess.check_output(
        [program, *words], stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT, text=True
    )
    fields = {it.partition(":")[0].strip(): it.partition(":")[2] for it in text.splitlines()}
    assert count_of(text) == int(fields[label]) > 0


def test_a_host_measures_a_build_once_and_the_result_shows_it(stage, benched, tmp_path):  # noqa: F811
    fields = benched(f"test -e bot.py && rm bot.py && echo >> {tmp_path}/runs && echo 1234 nodes")
    for _ in range(2):
        result, games = stage.play(fields).checked()
    assert result["benches"] == {"mine": {"nodes": 1234, "host": socket.gethostname()}}
    assert (tmp_path / "runs").read_text() == "\n\n"  # The second shows that it repeats.
    assert not any("forfeits" in game for game in games)


def test_a_host_with_another_count_plays_nothing(stage, benched, tmp_path, monkeypatch):  # noqa: F811
    job_id = stage.enter(benched(f"cat {tmp_path}/count") | {"on_failure": "forfeit"})
    awaited = AwaitedBenches(stage.redis, job_id, [{"name": "mine", "bench": ["cat"]}])
    assert not awaited.are_known()
    for host, count in (("first", 1234), ("second", 1235)):
        monkeypatch.setattr(socket, "gethostname", lambda host=host: host)
        (tmp_path / "count").write_text(f"Nodes: {count}")
        stage.perform(stage.mailbox.messages.pop(0))
        stage.step()
    played = stage.finish(job_id)
    assert "1,235 nodes on second, but gave 1,234 on first" in played.job.error
    assert [it["name"] for it in played.result["hosts"]] == ["first"]
    assert awaited.are_known()
    assert read_benches(stage.redis, job_id, ["mine"])["mine"]["nodes"] == 1234


@pytest.mark.parametrize(
    ("script", "keys", "parts"),
    [
        ("echo 1234 nodes", {"bench_nodes": 1000}, ["1,234 nodes on", "bench_nodes is 1,000"]),
        ("echo $$ nodes", {}, ["does not repeat", "and then"]),
        ("echo 1234 nodes; exit 3", {}, ["status 3", "1234 nodes"]),
        ("echo hello", {}, ["no node count", "hello"]),
        ("sleep 60", {"bench_timeout": 0.2}, ["no end within 0.2 s"]),
    ],
)
def test_a_bad_bench_fails_the_job_before_any_game(stage, benched, script, keys, parts):  # noqa: F811
    failed = stage.play(benched(script, **keys)).job
    assert (failed.state, failed.done) == ("failed", 0)
    assert all(it in failed.error for it in parts), failed.error


@pytest.mark.extended
def test_it_runs_in_the_sandbox(stage, benched, tmp_path):  # noqa: F811
    if sandbox_obstacle():
        pytest.skip(sandbox_obstacle())
    (tmp_path / "private").touch()
    script = f"test ! -e {tmp_path}/private && echo 7 nodes"
    fields = benched(script, sandbox=True, bench_nodes=7, command="python bot.py")
    assert stage.play(fields).checked()[0]["benches"]["mine"]["nodes"] == 7


@pytest.mark.extended
def test_a_guest_with_another_count_is_left_out(own_cluster, folder, tmp_path):  # noqa: F811
    if sandbox_obstacle():
        pytest.skip(sandbox_obstacle())
    own_cluster.up(workers=1)
    build = ["sh", "-c", "cp source.py bot.py; echo $(od -An -N6 -tu8 /dev/urandom) nodes > count"]
    fields = job(source=folder, build=build, bench="cat count", command="python bot.py")
    client, apart = own_cluster.client, {"PLYWORKS_CACHE": str(tmp_path / "laptop")}
    with (
        serving(own_cluster, token=TOKEN) as server,
        lending(client, server.url, tmp_path, "--shipped-code", "sandbox", **apart) as guest,
    ):
        guest.await_row()
        job_id = client.submit(fields | {"pairs": 100_000}).id

        def once_warned():
            found = server.http.get(f"/api/jobs/{job_id}?result=partial").json()
            assert found["state"] in ("queued", "running"), found
            return guest.name in str(found["result"]["warnings"]) and found["result"]

        result, here = eventually(once_warned, seconds=240), socket.gethostname()
    assert [it["name"] for it in result["hosts"]] == [here]
    assert f"but gave {result['benches']['mine']['nodes']:,} on {here}" in str(result["warnings"])


def test_check_bot_runs_it(folder):  # noqa: F811
    lines = ['game = "kamisado"']
    for name, count in (("right", 7), ("wrong", 8)):
        lines += ["[[players]]", f'name = "{name}"', 'source = "."', "sandbox = false", "depth = 1"]
        lines += [f"command = {json.dumps([*PYTHON, 'source.py'])}"]
        lines += ['bench = "echo 7 nodes"', f"bench_nodes = {count}"]
    (folder / "both.toml").write_text("\n".join(lines))
    found = check_tournament_bots(folder / "both.toml", {}, lambda text: None)
    assert found["right"][-1][:3] == (BENCH, "passed", "7 nodes")
    assert [it[:2] for it in found["wrong"]] == [(BENCH, "failed")]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"bench": 4712710}, "write bench_nodes = 4712710"),
        ({"bench_nodes": 0}, "bench_nodes needs a command"),
        ({"bench": "./bot bench | tail"}, "bench has no shell for"),
        ({"bench": "../bot bench"}, "leaves its folder"),
    ],
)
def test_mistakes_are_refused_at_submission(folder, keys, message):  # noqa: F811
    with pytest.raises(InputError, match=message):
        prepared(source=folder, **keys)


def test_only_shipped_code_has_one(benched):
    with pytest.raises(InputError, match="bench needs a source or git"):
        prepared(build=None, bench="./bot bench")
    with pytest.raises(InputError, match="'bench' is not accepted over HTTP"):
        refuse_local_keys({"players": [{"name": "a", "bot": "a", "bench": "true"}]}, True)
    with pytest.raises(ForbiddenError, match="the right to ship code"):
        refuse_local_keys(benched("true"))
    refuse_local_keys(benched("true"), may_ship_code=True)
