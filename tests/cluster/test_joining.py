"""What the password of `up --listen` allows, and that it runs no program on the first machine."""

import json
import shlex
from dataclasses import asdict, replace
from types import SimpleNamespace

import psutil
import pytest
import redis

from plyworks import Client, ClusterError, PlyworksError
from plyworks.cluster.local import LocalCluster
from plyworks.cluster.redis_server import SERVER_VARIABLE, bundled_server
from plyworks.store.users import Users
from plyworks_engine.errors import InputError
from plyworks_workers.backends import celery
from plyworks_workers.players.errors import SettingError
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import LocalContext
from plyworks_workers.queue import keys
from plyworks_workers.queue.connection import RedisAddress
from tests.players.company import KAMISADO, RANDOM, ugi_bot
from tests.support.clusters import PLYWORKS, cluster_in, eventually
from tests.support.deployments import free_port
from tests.support.servers import TOKEN, serving
from tests.support.specifications import BRIEF

REFUSAL = "was not submitted on"
OLD_PASSWORD = "0f" * 24  # As earlier releases made it, and had it copied to other machines.
PLAYING = ugi_bot("good")["command"]


def marking(mark):
    """A bot that leaves a mark when it is started, and then plays."""
    return ["sh", "-c", f"touch {shlex.quote(str(mark))}; exec {shlex.join(PLAYING)}"]


def match(**bot):
    players = [{"name": "bot", "depth": 1, **bot}, {"name": "ours", "depth": 1}]
    return {"game": "kamisado", "rules": "official", "pairs": 1, "players": players}


def listen(cluster, workers, *options):
    """The printed command's arguments, and the address that they name."""
    place = f"127.0.0.1:{free_port()}"
    printed = cluster.json("up", "--workers", workers, "--listen", place, *options)["join"]
    _, *arguments = shlex.split(printed)
    password = cluster.home.join_password_file.read_text().strip()
    return arguments, replace(RedisAddress.parse(arguments[2]), password=password)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """It had a job and a user before it listened. Without TLS, any Redis server will do."""
    folder = tmp_path_factory.mktemp("first")
    with cluster_in(folder / "home") as cluster:
        cluster.home.path.mkdir()
        cluster.home.password_file.write_text(OLD_PASSWORD + "\n")
        listed = f"[bots.listed]\ncommand = {json.dumps(PLAYING)}\n"
        (cluster.home.path / "bots.toml").write_text(listed)
        cluster.up(workers=0)
        early = cluster.client.tournament(match(command=marking(folder / "early"))).id
        cluster.client.add_user("early", may_ship_code=True)
        _, address = listen(cluster, 1, "--no-tls")
        yield SimpleNamespace(
            cluster=cluster,
            owner=Client(home=cluster.home.path),
            joined=Client(address.secret_url(), home=folder / "second"),
            address=address,
            redis=address.connect(),
            early=early,
        )


def assert_refused(job, mark):
    ended = job.wait()
    assert (ended["state"], REFUSAL in ended["error"], mark.exists()) == ("failed", True, False)


def test_the_owners_bots_run_whether_stored_before_or_after(first, tmp_path):
    assert first.owner.job(first.early).wait()["state"] == "done"
    job = first.owner.tournament(match(command=marking(tmp_path / "mark")))
    assert job.wait()["state"] == "done"
    added = [{"name": "added", "command": marking(tmp_path / "added"), "depth": 1}]
    assert job.extend(add=added).wait()["state"] == "done"
    assert (tmp_path / "mark").exists() and (tmp_path / "added").exists()


def test_a_joined_machine_may_use_the_engine_and_the_listed_bots(first):
    assert first.joined.submit(BRIEF).wait()["state"] == "done"
    assert first.joined.tournament(match(bot="listed")).wait()["state"] == "done"


def _shipped(mark, **more):
    (source := mark.parent / "source").mkdir()
    (source / "bot.sh").write_text(marking(mark)[2])
    return {"source": str(source), "command": ["sh", "bot.sh"], **more}


BOTS = {
    "command": lambda mark: {"command": marking(mark)},
    "callable": lambda mark: {"python": lambda position: mark.touch()},
    "address": lambda mark: {"address": f"127.0.0.1:{free_port()}"},
    "shipped": _shipped,
    "unsandboxed": lambda mark: _shipped(mark, sandbox=False, build=["touch", str(mark)]),
}


@pytest.mark.parametrize("way", BOTS)
def test_no_bot_of_a_joined_machine_runs(first, tmp_path, way):
    mark = tmp_path / "mark"
    fields = match(**BOTS[way](mark))
    if way in ("address", "callable"):
        del fields["players"][0]["depth"]
    assert_refused(first.joined.tournament(fields), mark)


def test_nor_does_its_outside_engine(first, tmp_path):
    engine = {"command": marking(tmp_path / "mark")}
    assert_refused(first.joined.analyse("kamisado", depth=1, engine=engine), tmp_path / "mark")


def test_the_owners_extension_approves_none_of_the_earlier_bots(first, tmp_path):
    theirs = first.joined.tournament(match(**_shipped(mark := tmp_path / "mark", sandbox=False)))
    theirs.wait()
    added = [{"name": "added", "command": PLAYING, "depth": 1}]
    for extension in ({"pairs": 2}, {"add": added}):
        assert_refused(first.owner.job(theirs.id).extend(**extension), mark)


def test_the_files_that_a_joined_machines_command_names_are_not_hashed(first, tmp_path):
    (script := tmp_path / "private.py").write_text("before")
    fields = match(command=["python", str(script)])
    theirs = first.joined.tournament(fields)
    theirs.wait()
    first.joined.create_league(
        "bare", {"game": "kamisado", "players": fields["players"][:1]}
    ).wait()
    script.write_text("after")  # A hash would show the change.
    with pytest.raises(InputError, match="'bot' was not submitted on this machine"):
        first.owner.job(theirs.id).extend(pairs=2)
    with pytest.raises(InputError, match="its command was not submitted on this machine"):
        first.owner.league("bare").add({"players": fields["players"][1:]})


def test_a_leagues_job_is_approved_also_when_it_is_submitted_as_any_other(first, tmp_path):
    anchor = {"game": "kamisado", "players": [{"name": "anchor", "depth": 1}]}
    first.owner.create_league("raw", anchor).wait()
    players = [{"name": "new", "command": marking(tmp_path / "mark"), "depth": 1}]
    job = first.owner.submit(
        {"kind": "league", "league": "raw", "players": players, "max_games": 2}
    )
    assert job.wait()["state"] == "done" and (tmp_path / "mark").exists()


def test_a_joined_machines_change_waits_for_the_disk(first):
    def switches():
        counts = first.cluster.redis().info("commandstats")
        return (counts.get("cmdstat_config|set") or counts["cmdstat_config"])["calls"]

    before = switches()
    first.joined.config(keep_days=9)
    assert switches() > before


def test_nor_does_the_owners_newcomer_to_a_league(first, tmp_path):
    anchor = match(**_shipped(mark := tmp_path / "mark", sandbox=False))
    del anchor["players"][1], anchor["pairs"]
    first.joined.create_league("theirs", anchor).wait()
    newcomer = {"players": [{"name": "new", "command": PLAYING, "depth": 1}]}
    assert_refused(first.owner.league("theirs").add(newcomer, max_games=2), mark)


def test_an_approval_holds_for_no_other_code_or_setting(first, tmp_path):
    assert first.owner.tournament(match(command=PLAYING)).wait()["state"] == "done"
    assert first.joined.tournament(match(command=PLAYING)).wait()["state"] == "done"
    mark = tmp_path / "mark"
    changes = {"command": marking(mark), "env": {"A": "b"}, "cwd": "/", "options": {"A": "b"}}
    for key, value in changes.items():
        assert_refused(first.joined.tournament(match(**{"command": PLAYING, key: value})), mark)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"depth": "1\nsetoption name Log value file"}, "line break"),
        ({"depth": 1, "trial": {"Log": "1"}}, "cannot have 'Log' tuned"),
    ],
)
def test_a_job_gives_a_permitted_bot_no_orders_of_its_own(change, cause):
    with GameRunner(LocalContext()) as runner, pytest.raises(SettingError, match=cause):
        runner.play(KAMISADO.start(), [ugi_bot("good", **change), RANDOM], seed=1)


def test_only_the_first_machine_gives_the_right_to_ship_code(first, tmp_path):
    made = first.joined.add_user("forged", "admin", may_ship_code=True)
    first.owner.add_user("revoked", may_ship_code=True)
    [before] = [it for it in Users(first.redis).all() if it.name == "revoked"]
    first.owner.revoke_user("revoked")
    first.redis.hset(keys.USERS, "revoked", records.pack(asdict(before)))
    first.owner.add_user("later", may_ship_code=True)
    rights = {it["name"]: it["may_ship_code"] for it in first.owner.users()}
    assert [rights[it] for it in ("early", "later", "forged", "revoked")] == [
        True,
        True,
        False,
        False,
    ]
    with serving(first.cluster, token=TOKEN) as server:
        forged = Client(server=server.url, token=made["token"])
        with pytest.raises(PlyworksError, match="right to ship code"):
            forged.tournament(match(**_shipped(tmp_path / "mark")))
        with pytest.raises(PlyworksError, match="right to ship code"):
            forged.add_user("accomplice", may_ship_code=True)


def test_the_right_to_ship_code_is_not_given_to_a_token_from_elsewhere(first):
    first.owner.add_user("swapped")
    first.joined.replace_token("swapped")
    with pytest.raises(PlyworksError, match="plyworks user token swapped"):
        first.owner.change_user("swapped", may_ship_code=True)
    first.owner.replace_token("swapped")
    assert first.owner.change_user("swapped", may_ship_code=True)["may_ship_code"]


@pytest.mark.parametrize(
    "command",
    [
        *("CONFIG SET loglevel warning", "CONFIG GET requirepass", "MODULE LIST", "MONITOR"),
        *("REPLICAOF NO ONE", "SLAVEOF NO ONE", "SYNC", "ACL LIST", "ACL SETUSER joined on"),
        *("DEBUG SLEEP 0", "BGSAVE", "FLUSHDB ASYNC", "CLIENT LIST", "SET elsewhere 1"),
        *("EVAL return 0", "SCRIPT LOAD return", "FUNCTION LOAD nothing", "PFCOUNT plyworks:x"),
        *("RESTORE plyworks:x 0 x", "MIGRATE 127.0.0.1 0 plyworks:x 0 1", "SORT plyworks:x"),
    ],
)
def test_redis_refuses_all_but_our_keys_and_scripts(first, command):
    # Some servers lack a command, or have it switched off for everybody.
    with pytest.raises(redis.ResponseError, match=r"permissions|unknown command|not allowed"):
        first.redis.execute_command(*command.split())


@pytest.mark.parametrize("user", ["", "joined"])
def test_the_password_that_earlier_releases_handed_out_is_void(first, user):
    with pytest.raises(redis.AuthenticationError):
        replace(first.address, username=user, password=OLD_PASSWORD).connect().ping()


def test_celery_drops_every_message_but_a_tasks_name(first, tmp_path):
    class Marking:
        def __reduce__(self):
            return open, (str(tmp_path / "mark"), "w")

    app, log = celery.create_app(first.address), first.cluster.home.log
    pids = [it["pid"] for it in first.owner.cluster()["workers"]]
    assert not list(first.redis.scan_iter("*pidbox*"))  # Nobody listens for remote control.
    app.send_task("plyworks.run", [Marking()], serializer="pickle")
    app.send_task("celery.starmap", ["plyworks.run", [["0:0"]]])
    app.send_task("plyworks.run", ["0:0"], link=app.signature("celery.accumulate"))
    eventually(lambda: log.read_text().count("is not one of ours") == 3)
    assert not (tmp_path / "mark").exists()
    assert first.joined.submit(BRIEF | {"fresh": True}).wait()["state"] == "done"
    assert [it["pid"] for it in first.owner.cluster()["workers"]] == pids


def test_ray_is_never_joined_on_the_word_of_redis(first):
    own_socket = first.cluster.home.redis_address()
    assert LocalCluster(first.cluster.home).backend_at(own_socket) == "celery"
    assert first.cluster.json("up")["join"].endswith("--backend celery")
    refused = first.cluster.run("up", "--backend", "ray", status=2).stderr
    assert "can run programs as you" in refused and "--trusted-network" in refused


@pytest.mark.skipif(bundled_server() is None, reason="needs the wheel's server")
def test_a_redis_without_tls_is_refused_with_the_way_out(tmp_path):
    with cluster_in(tmp_path, **{SERVER_VARIABLE: str(bundled_server())}) as cluster:
        refused = cluster.run("up", "--listen", f"127.0.0.1:{free_port()}", status=3).stderr
        assert "built without TLS" in refused and "--no-tls" in refused
        assert not cluster.home.log.exists()


@pytest.mark.extended  # It needs a server that was built with TLS.
def test_a_machine_joins_over_tls_and_outlasts_a_restart_of_redis(own_cluster, deployment):
    arguments, address = listen(own_cluster, 0)
    deployment.start("worker", [*PLYWORKS, *arguments, "--workers", 1])
    client = Client(address.secret_url(), home=deployment.folder)
    assert client.submit(BRIEF).wait()["state"] == "done"
    psutil.Process(pid := client.cluster()["redis"]["pid"]).kill()
    eventually(lambda: client.cluster()["redis"]["pid"] != pid)
    assert client.submit(BRIEF | {"fresh": True}).wait()["state"] == "done"

    impostor = replace(address, pin="ab" * 32)
    with pytest.raises(Exception, match="another certificate"):
        celery.create_app(impostor).connection_for_write().default_channel  # noqa: B018
    released = f"redis://{address.host_and_port}"
    refused = own_cluster.run("worker", "--redis", released, status=3).stderr
    assert "`plyworks up` on its machine prints the command" in refused
    with pytest.raises(ClusterError, match="not trusted"):
        Client(replace(address, pin="").secret_url()).cluster()


@pytest.mark.extended
def test_a_bot_stays_refused_when_the_cluster_no_longer_listens(own_cluster, tmp_path):
    _, address = listen(own_cluster, 0)
    job = Client(address.secret_url()).tournament(match(command=marking(tmp_path / "mark")))
    own_cluster.down()
    own_cluster.up(workers=1)
    assert_refused(own_cluster.client.job(job.id), tmp_path / "mark")
    assert listen(own_cluster, 1)[1].pin == address.pin
    own_cluster.client.job(job.id).resume()
    assert_refused(own_cluster.client.job(job.id), tmp_path / "mark")
