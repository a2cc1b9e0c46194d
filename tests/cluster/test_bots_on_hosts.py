"""A bot author's tournaments on several hosts, each in namespaces of its own."""

import json
import shutil
from collections import Counter

import pytest

from tests.players.company import EXAMPLES, ugi_bot
from tests.support.repositories import commit
from tests.tournaments.stage import movers

pytestmark = pytest.mark.extended


def test_two_commits_reach_a_verdict_with_one_build_on_each_host(
    network, deployment, backend, tmp_path
):
    author, *hosts = map(network.add_host, ["author", "left", "right"])
    repository = shutil.copytree(EXAMPLES.parent / "bot-commits", tmp_path / "private" / "bot")
    builds, file = tmp_path / "builds", repository / "plyworks.toml"
    script = f"cc -o bot bot.c && echo $(hostname) $(grep -c 'WINS 1' bot.c) >> {builds}"
    usual = '["cc", "-O2", "-o", "bot", "bot.c"]'
    counting = f"{json.dumps(['sh', '-c', script])}\nsandbox = false"  # It writes outside.
    file.write_text(file.read_text().replace(usual, counting))
    old = commit(repository)
    source = repository / "bot.c"
    source.write_text(source.read_text().replace("TAKES_WINS 0", "TAKES_WINS 1"))
    new = commit(repository)
    for host in hosts:
        host.run("mount", "-t", "tmpfs", "nothing", repository.parent)

    deployment.start_redis(author)
    deployment.start_orchestrator(backend, host=author)
    left = deployment.start_workers(backend, 2, "--shipped-code", "allow", host=hosts[0])
    right = deployment.start_workers(backend, 1, host=hosts[1])
    deployment.await_workers(left, 2), deployment.await_workers(right)
    test = ["test", new, old, "--file", file, "--json"]
    there = author._replace(prefix=(*author.prefix, f"--wd={repository}"))
    assert "right do not allow" in deployment.run(*test, host=there, status=2).stderr
    right.terminate()
    right = deployment.start_workers(backend, 1, "--shipped-code", "allow", host=hosts[1])
    deployment.await_workers(right)

    result = json.loads(deployment.run(*test, host=there).stdout)["result"]
    assert result["sprt"]["verdict"] == "H1"
    assert [it["version"] for it in result["players"]] == [new, old]
    assert [it["name"] for it in result["hosts"]] == ["left", "right"]
    each_once = {f"{host.name} {version}": 1 for host in hosts for version in "01"}
    assert Counter(builds.read_text().splitlines()) == each_once


def test_one_host_of_four_whose_bot_is_late_is_flagged_and_replaced(network, deployment, tmp_path):
    first, *_ = hosts = list(map(network.add_host, ["a", "b", "c", "late"]))
    deployment.start_redis(first)
    deployment.start_orchestrator("celery", host=first)
    workers = []
    for host in hosts:
        command = ugi_bot("hang" if host.name == "late" else "good")["command"]
        (bots := tmp_path / f"{host.name}.toml").write_text(
            f"[bots.mine]\ncommand = {json.dumps(command)}"
        )
        workers.append(deployment.start_workers("celery", 1, "--bots", bots, host=host))
    for each in workers:
        deployment.await_workers(each)
    players = [{"name": "mine", "bot": "mine", "depth": 1, "timeout": 1}, *movers(1)]
    job = deployment.client.tournament({"game": "kamisado", "pairs": 1500, "players": players})
    flags = {it["name"]: it["flag"] for it in job.result()["hosts"]}
    assert "loss on time" in flags.pop("late") and flags == dict.fromkeys("abc")

    workers[-1].terminate()
    mended = job.extend(without_hosts="flagged").result()
    assert (mended["games"], [it["name"] for it in mended["hosts"]]) == (3000, [*"abc"])
