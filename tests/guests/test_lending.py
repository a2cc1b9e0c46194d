"""Real guests of real clusters."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.protocol import records
from plyworks_workers.queue import keys
from plyworks_workers.queue.leases import TaskName
from tests.support.clusters import eventually
from tests.support.deployments import free_port
from tests.support.far_link import far_link
from tests.support.guests import lending
from tests.support.networks import can_make_hosts, network_in
from tests.support.servers import TOKEN, serving

_BOTS = Path(__file__).parents[2] / "examples" / "bots"
_ROSTER = _BOTS.parent / "rosters" / "unusual.toml"
_ENDLESS = 100_000  # Pairs. Near a job's end, an idle host takes a guest's games for itself.


def tournament(client, pairs=_ENDLESS, **options):
    players = [{"name": "one", "nodes": 20_000}, {"name": "other", "nodes": 10_000}]
    fields = {"game": "kamisado", "rules": "official", "pairs": pairs, "seed": 1}
    return client.tournament(fields, players=players, **options)


def games_of(job):
    kept = ("players", "start", "moves", "winner", "reason", "scores", "depths")
    return {game["index"]: repr([game[key] for key in kept]) for game in job.games()}


def assert_same_without_guests(client, job, submit=tournament):
    job.cancel()
    games = games_of(job)
    reference = submit(client, max(it["opening"] for it in job.games()) + 1, guests=False)
    assert [it for it in reference.result(600)["hosts"] if it["name"].startswith("guest:")] == []
    assert games.items() <= games_of(reference).items()


def played_by(job, guest):
    status = job.snapshot()
    assert not status["error"] and "gets no more" not in str(status), status
    hosts = (status["result"] or {}).get("hosts", ())
    return sum(it["games"] for it in hosts if it["name"] == f"guest:{guest.name}")


def await_games(job, guest, beyond=0):
    eventually(lambda: played_by(job, guest) > beyond, 240, "the guest's games")


def test_a_guest_plays_the_same_games_until_its_token_is_revoked(cluster, tmp_path):
    client = cluster.client
    with serving(cluster) as server, lending(client, server.url, tmp_path) as guest:
        assert guest.await_row()["sandboxes"] == 0
        assert f"{guest.name} " in cluster.run("cluster").stdout
        assert guest.token not in str([it.cmdline() for it in guest.processes()])
        await_games(job := tournament(client), guest)
        job.pause()

        client.revoke_user(guest.name, cause="the laptop was sold")
        assert guest.process.wait(120) == 3
        assert guest.log().endswith("token was revoked: the laptop was sold\n")
    assert_same_without_guests(client, job)


def test_a_guest_that_cannot_start_says_why(cluster, tmp_path):
    (token := tmp_path / "token").write_text("pw_nobody_" + "0" * 48)

    def error(*arguments, status=2, **environment):
        return cluster.run(*arguments, status=status, env=cluster.environment | environment).stderr

    with serving(cluster, token=TOKEN) as server:
        named = {"PLYWORKS_SERVER_URL": server.url}
        assert "needs a worker's token" in error("worker", **named)
        assert "talks to Redis itself" in error("orchestrator", **named)
        assert "needs the role worker" in error("worker", status=3, PLYWORKS_TOKEN=TOKEN, **named)
        guest = ["worker", "--server", server.url, "--token-file", token]
        assert "not this server's token" in error(*guest, status=3)
        assert "only in a sandbox" in error(*guest, "--shipped-code", "allow")
        assert "takes no --bots" in error(*guest, "--bots", "bots.toml")
    assert "give its server with --server" in error("worker", "--token-file", token)


@pytest.mark.extended
def test_the_games_are_the_same_when_a_guest_is_killed_frozen_and_cut_off(any_cluster, tmp_path):
    client, redis, port = any_cluster.client, any_cluster.redis(), free_port()
    lost = set()

    def lent_games():
        held = (it for it, by in redis.hgetall(keys.HOLDERS).items() if by.endswith(b" offer"))
        names = (TaskName.parse(it.decode()) for it in held)
        tasks = (redis.hget(keys.job(job.id, "tasks"), it.task) for it in names if it.job == job.id)
        return {game for task in tasks if task for game in records.unpack(task)["games"]}

    def freeze_in_a_task():
        guest.await_row()
        job.resume()
        while guest.await_row(job) and guest.freeze() and not (games := lent_games()):
            guest.thaw()
        lost.update(games)
        job.pause()

    with ExitStack() as first_server:
        url = first_server.enter_context(serving(any_cluster, port=port)).url
        with lending(client, url, tmp_path) as guest:
            guest.await_row()
            job = tournament(client)
            freeze_in_a_task()
            [worker] = (it for it in guest.processes() if "guest" in it.cmdline())
            worker.kill()
            guest.thaw()
            eventually(lambda: "was killed by SIGKILL" in guest.log() and not lent_games())

            freeze_in_a_task()
            eventually(lambda: not lent_games() and not guest.row(), what="the lease to expire")
            first_server.close()
            guest.thaw()
            eventually(lambda: "cannot reach the server" in guest.log(), what="the outage")
            with serving(any_cluster, port=port):
                guest.await_row()
                before = played_by(job, guest)
                job.resume()
                await_games(job, guest, before)
                job.pause()
    job.resume()
    eventually(lambda: lost <= games_of(job).keys(), 240, "the games that the guest has lost")
    assert_same_without_guests(client, job)


@pytest.mark.extended
def test_a_guest_searches_and_plays_three_seats_from_a_standing_book(cluster, tmp_path):
    client, where = cluster.client, {"armies": "AC/GY/CG", "roster": _ROSTER}
    with serving(cluster) as server, lending(client, server.url, tmp_path) as guest:
        book = client.keep_book("lent", "specdescent", **where, positions=5, depth=3, proof_nodes=1)
        book.job.wait()
        guest.await_row()
        players = [{"name": it, "depth": 2, "book": "lent"} for it in "abc"]
        fields = {"game": "specdescent", **where, "random_plies": 0, "seed": 1, "players": players}

        def submit(client, pairs, **options):
            return client.tournament(fields | {"pairs": pairs}, **options)

        await_games(job := submit(client, 10_000), guest)
        assert_same_without_guests(client, job, submit)
        assert next(job.games())["moves"][0] == book.probe()["pv"][0]
        book.drop()

        job = client.analyse("kamisado", positions=["d1d5"] * 5_000, nodes=100_000)
        eventually(lambda: (job.snapshot()["result"] or {}).get("guests"), 240, "its searches")
        job.cancel()
        answers = [it for it in job.positions() if it.get("pv")]
        assert len({(it["score"], it["depth"], *it["pv"]) for it in answers}) == 1


@pytest.mark.extended
def test_a_distant_guest_plays_a_shipped_bot_which_cannot_read_its_token(cluster, tmp_path):
    if obstacle := sandbox_obstacle() or (not can_make_hosts() and "namespaces need root"):
        pytest.skip(obstacle)
    # The sandbox shows every folder on the PATH, so the token lies in the worst of places.
    (shown := tmp_path / "tools").mkdir()
    (shown / "shown").write_text("")
    (source := tmp_path / "bot").mkdir()
    shutil.copy(_BOTS / "ugi_bot.py", source)
    client = cluster.client
    with network_in(tmp_path) as network, serving(cluster, "--self-signed") as server:
        laptop = network.add_lone_host("laptop")
        assert laptop.run("ip", "-oneline", "address").count(" lo ") and not laptop.run(
            "ip", "route"
        )
        options = {"host": laptop, "PATH": f"{os.environ['PATH']}:{shown}"}
        with (
            far_link(laptop, server.port, 0.1),
            lending(client, server.url, shown, "--shipped-code", "sandbox", **options) as guest,
        ):
            assert guest.await_row()["sandboxes"] == 1
            # On the guest it plays only if it is in a sandbox and finds no token there.
            snooping = f"""
                if [ "$(cat /proc/sys/kernel/hostname)" = laptop ]; then
                    [ -e {shown}/shown ] && [ ! -e {source} ] || exit 1
                    grep -qs pw_guest {guest.token_file} /proc/*/environ && exit 1
                fi
                exec python ugi_bot.py
            """
            bot = {"source": source, "command": ["sh", "-c", snooping], "sandbox": False}
            players = [bot | {"name": "shipped", "time": 60}, {"name": "ours", "depth": 1}]
            job = client.tournament({"game": "kamisado", "pairs": _ENDLESS}, players=players)
            await_games(job, guest)
            job.cancel()
            assert not any("forfeits" in it for it in job.games())
