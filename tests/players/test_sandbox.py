"""What bots and builds can see, what they leave for each other, and what stays on a host."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest

from plyworks import Client
from plyworks.kinds.tournament.extension import extend
from plyworks.kinds.tournament.specification import TournamentExtension
from plyworks.store.migrate import migrate
from plyworks.submitting.bot_checks import check_tournament_bots
from plyworks.web.local_keys import marked_as_sent
from plyworks_workers.host.environment import (
    OWNER_HOME_VARIABLE,
    SHIPPED_CODE_VARIABLE,
    cache_folder,
)
from plyworks_workers.players.errors import PlayerError, SettingError
from plyworks_workers.players.outside import launching, permission
from plyworks_workers.players.shipped.retention import forget_deleted_jobs
from plyworks_workers.protocol import records
from plyworks_workers.queue.task_store import RedisTaskStore
from plyworks_workers.tournaments.schedule import SETUP
from tests.players.company import EXAMPLES, KAMISADO, PYTHON, RANDOM, bot, needs_sandbox
from tests.players.test_shipping import folder, job, own_builds, prepared  # noqa: F401
from tests.release.redis_sample import as_format_1
from tests.support.clusters import eventually
from tests.support.repositories import commit
from tests.support.servers import serving
from tests.tournaments.conftest import spare_redis, stage  # noqa: F401

# ruff: noqa: F811

BOXED = [pytest.mark.extended, needs_sandbox]


def boxed(test):
    return pytest.mark.extended(needs_sandbox(test))


def shell(text):
    return ["sh", "-c", text]


def is_clean(played):
    return not any("forfeits" in game for game in played.checked()[1])


def test_a_bot_gets_only_the_variables_that_locate_programs(game_runner, monkeypatch):
    monkeypatch.setenv("API_KEY", "planted")
    monkeypatch.setenv("JAVA_HOME", "/java")
    command = [*PYTHON, "-c", "import os, sys; sys.exit(' '.join(['Has', *os.environ]))"]
    with pytest.raises(PlayerError) as caught:
        game_runner.play(KAMISADO.start(), [bot(command, env={"OWN": "1"}), RANDOM], 1)
    seen = str(caught.value).split()
    assert {"OWN", "JAVA_HOME", "PATH"} <= set(seen) and "API_KEY" not in seen


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=BOXED)])
def test_so_does_a_build(stage, folder, own_builds, monkeypatch, sandbox):
    monkeypatch.setenv("API_KEY", "planted")
    build = shell('echo "[$API_KEY|$OWN]"; false')
    fields = job(source=folder, build=build, env={"OWN": "own"}, sandbox=sandbox)
    assert "[|own]" in stage.play(fields).job.error


@boxed
def test_shipped_code_uses_toolchains_at_home_and_reads_no_secret_there(
    stage, folder, own_builds, tmp_path, monkeypatch
):
    home = tmp_path / "user"
    tools = {
        ".cargo/bin/cargo": 'exec "$RUSTUP_HOME/toolchains/manager/cargo"',
        ".pyenv/shims/pyshim": 'exec "$PYENV_ROOT/versions/3/python"',
        ".local/bin/uvtool": f"exec {home}/.local/share/uv/tools/it",
        "miniconda/bin/condatool": f"exec {home}/miniconda/lib/it",
        ".nvm/versions/node/v1/bin/npmtool": f"exec {home}/.nvm/versions/node/v1/lib/it",
        ".sdkman/candidates/java/21/bin/jtool": f"exec {home}/.sdkman/candidates/java/21/lib/it",
        "sdk/go/bin/gotool": f"exec {home}/sdk/go/pkg/tool/it",
    }
    parts = [
        *(".rustup/toolchains/manager/cargo", ".pyenv/versions/3/python", "miniconda/lib/it"),
        *(".local/share/uv/tools/it", ".nvm/versions/node/v1/lib/it", "sdk/go/pkg/tool/it"),
        ".sdkman/candidates/java/21/lib/it",
    ]
    secrets = [
        *(".ssh/id", ".cargo/credentials.toml", "miniconda/.condarc", "notes"),
        *(".local/share/plyworks/password", ".local/share/uv/credentials/it", "miniconda/lib/p/it"),
    ]
    for name, text in (tools | dict.fromkeys(parts + secrets, "true")).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(f"#!/bin/sh\n{text}\n")
        (home / name).chmod(0o700)
    (home / ".sdkman/candidates/java/current").symlink_to("21")
    path = [str((home / it).parent).replace("java/21", "java/current") for it in tools]
    monkeypatch.setenv("PATH", os.pathsep.join([*path, str(home), os.environ["PATH"]]))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PLYWORKS_HOME", str(home / "miniconda/lib/p"))
    for name in ("RUSTUP_HOME", "PYENV_ROOT"):
        monkeypatch.delenv(name, raising=False)
    own_builds.mkdir(parents=True)
    (own_builds / "another").touch()

    hidden = [*(home / it for it in secrets), own_builds / "another"]
    checks = [*(Path(it).name for it in tools), *(f"test ! -e {it}" for it in hidden)]
    script = "set -ex; " + "; ".join(checks)
    fields = job(
        source=folder,
        build=shell(f"{script}; echo built > ~/kept"),
        command=shell(f"{script}; test -s ~/kept; exec {sys.executable} -S source.py"),
        env={"LD_LIBRARY_PATH": str(home / ".ssh"), "RUSTUP_TOOLCHAIN": "manager"},
    )
    assert is_clean(stage.play(fields))


@boxed
def test_a_build_has_the_network_only_if_it_asks(stage, folder, own_builds):
    with socket.create_server(("127.0.0.1", 0)) as server:
        fetch = f"import socket; socket.create_connection({server.getsockname()})"
        keys = {
            "source": folder,
            "build": [*PYTHON, "-c", fetch],
            "command": [*PYTHON, "source.py"],
        }
        assert "`build_network = true`" in stage.play(job(**keys)).job.error
        assert is_clean(stage.play(job(**keys, build_network=True)))


def test_a_job_from_before_sandboxes_still_downloads_and_new_players_get_one(
    stage, folder, own_builds
):
    with socket.create_server(("127.0.0.1", 0)) as server:
        fetch = f"import socket; socket.create_connection({server.getsockname()})"
        keys = {"build": [*PYTHON, "-c", fetch], "command": [*PYTHON, "source.py"]}
        job_id = stage.store.submit(prepared(source=folder, **keys), 0, None)
        as_format_1(stage.redis, job_id)
        migrate(stage.redis)
        played = stage.finish(job_id)
        assert is_clean(played)

    added = job(source=folder, name="added")["players"][-1]
    extension = extend(stage.store, played.job, TournamentExtension(add=[added]))
    players = records.unpack(extension.inputs[SETUP])["players"]
    assert [it.get("sandbox") for it in players[2:]] == [False, None]


@boxed
def test_a_shipped_pi2c_bot_may_be_told_its_port(stage, folder, own_builds):
    shutil.copy(EXAMPLES / "pi2c_bot.py", folder)
    command = [*PYTHON, "pi2c_bot.py", "{port}", "{runner_port}"]
    fields = job(source=folder, command=command, protocol="pi2c", depth=None, time=30)
    assert is_clean(stage.play(fields | {"rules": "official"}))


@pytest.mark.parametrize(
    "way", ["plain", pytest.param("overlay", marks=BOXED), pytest.param("copy", marks=BOXED)]
)
def test_every_process_starts_from_the_submitted_source(
    stage, folder, own_builds, monkeypatch, way
):
    if way == "copy":  # As under an older bubblewrap.
        monkeypatch.setattr(launching, "has_overlays", lambda folder: False)
    saving = "test ! -e learned; echo > learned; cp source.py bot.py; echo broken > source.py"
    command = shell(f"set -e; {saving}; exec {sys.executable} -S bot.py")
    fields = job(source=folder, command=command, restart=True, sandbox=way != "plain")
    assert is_clean(stage.play(fields)) and is_clean(stage.play(fields))
    assert not list(own_builds.glob("*/source/learned"))


def test_even_if_it_writes_where_it_was_built(stage, folder, own_builds):
    build = shell('test ! -e learned && echo "$PWD" > place')
    saving = 'cat learned >&2; echo again > "$(cat place)/learned"; false'
    fields = job(source=folder, build=build, command=shell(saving), sandbox=False)
    first, second = (stage.play(fields).job.error for _ in range(2))
    assert "No such file" in first and "No such file" in second


_MISSING = "bubblewrap is not installed"


@pytest.mark.parametrize(
    ("obstacle", "policy", "keys", "outcome"),
    [
        (None, "", {}, True),
        (None, "allow", {}, True),
        (None, "", {"origin": "url", "sandbox": False}, False),
        (None, "", {"origin": "http", "sandbox": False}, True),
        (None, "allow", {"origin": "http", "sandbox": False}, False),
        (None, "sandbox", {"sandbox": False}, True),
        (None, "sandbox", {"build_network": True}, "has build_network"),
        (None, "", {"origin": "http", "build_network": True}, "has build_network"),
        (_MISSING, "", {}, False),
        (_MISSING, "", {"sandbox": True}, _MISSING),
        (_MISSING, "", {"origin": "url"}, "comes from a URL.*`sandbox = false`"),
        (_MISSING, "", {"origin": "url", "sandbox": False}, False),
        (_MISSING, "", {"origin": "http", "sandbox": False}, "over HTTP.*SHIPPED_CODE=allow"),
        (_MISSING, "allow", {"origin": "http"}, False),
    ],
)
def test_who_may_do_without_a_sandbox(monkeypatch, tmp_path, obstacle, policy, keys, outcome):
    monkeypatch.setattr(permission, "sandbox_obstacle", lambda: obstacle)
    monkeypatch.setenv(OWNER_HOME_VARIABLE, str(tmp_path))
    monkeypatch.setenv(SHIPPED_CODE_VARIABLE, policy)
    player = bot(["bot"], source="digest", **keys)
    if isinstance(outcome, str):
        with pytest.raises(SettingError, match=outcome):
            permission.permitted(player, is_owners=True)
    else:
        assert permission.permitted(player, is_owners=True)["sandbox"] is outcome


def test_code_from_a_url_is_marked_and_a_local_repository_is_not(folder, monkeypatch):
    commit(folder)
    url = "git://127.0.0.1:1/mine"  # Git is told to read it from the folder.
    settings = {"COUNT": "1", "KEY_0": f"url.{folder.as_uri()}.insteadOf", "VALUE_0": url}
    for name, value in settings.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    origins = [job(git=it)["players"][-1].get("origin") for it in (url, folder, folder.as_uri())]
    assert origins == ["url", None, None]


def test_code_over_http_is_marked_whatever_it_claims():
    sent = marked_as_sent({"add": [{"source_data": "", "origin": None}, {"depth": 1}]})
    assert sent == {"add": [{"source_data": "", "origin": "http"}, {"depth": 1}]}


@boxed
def test_a_crash_puts_no_secret_into_a_report(own_cluster, folder, tmp_path):
    own_cluster.environment["API_KEY"] = "planted-key"
    (tmp_path / "private").write_text("planted-file")
    (tmp_path / "token").write_text(token := "a-token-that-may-ship-code")
    crash = shell(f'echo "variable:$API_KEY:file:$(cat {tmp_path}/private):end" >&2; false')
    player = {"name": "mine", "source": folder, "command": crash, "sandbox": False}
    fields = {"game": "kamisado", "pairs": 1, "on_failure": "forfeit"}
    own_cluster.up(workers=1)
    with serving(own_cluster, "--code-token-file", tmp_path / "token", token="x" * 20) as server:
        sent = Client(server=server.url, token=token).tournament(
            fields, players=[player, {"name": "r", "random": True}]
        )
        sent.result()
    own_cluster.run("report", sent.id, "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "variable::file::end" in report and "planted" not in report


def test_a_build_stays_only_while_a_kept_job_has_used_it(stage, folder, own_builds):
    first, second = (stage.play(job(source=folder)).job for _ in range(2))
    stage.store.delete(first.id)
    forget_deleted_jobs(RedisTaskStore(stage.redis))
    assert list(own_builds.glob("*/source/bot.py"))
    stage.store.delete(second.id)
    eventually(
        lambda: forget_deleted_jobs(RedisTaskStore(stage.redis)) or not list(own_builds.iterdir())
    )


def test_deleting_a_job_takes_its_source_off_the_host(any_cluster, folder, tmp_path):
    name = f"mark-{os.urandom(8).hex()}"
    (folder / name).touch()
    player = {"name": "mine", "source": folder, "command": [*PYTHON, "source.py"], "depth": 1}
    archives = set(cache_folder().glob("files/*"))
    played = any_cluster.client.tournament(
        {"game": "kamisado", "pairs": 2, "players": [player, {"name": "r", "random": True}]}
    )
    played.result()
    assert list(cache_folder().glob(f"builds/*/source/{name}"))
    new = set(cache_folder().glob("files/*")) - archives
    assert not any(it.read_bytes().startswith(b"\x1f\x8b") for it in new)
    played.delete()
    eventually(lambda: not list(cache_folder().glob(f"builds/*/source/{name}")))


def test_checking_a_bot_leaves_nothing(folder, own_builds, tmp_path):
    shutil.copy(EXAMPLES / "ugi_bot.py", folder)
    command = json.dumps([*PYTHON, "ugi_bot.py"])
    (tmp_path / "t.toml").write_text(
        "game = 'kamisado'\n"
        f"players = [{{name = 'a', source = 'mine', command = {command}}}, "
        "{name = 'r', random = true}]"
    )
    verdicts = check_tournament_bots(str(tmp_path / "t.toml"), {"time": 10}, print)["a"]
    assert verdicts[0].status == "passed" and not list(own_builds.iterdir())


@boxed
def test_a_sandbox_in_the_home_folder_hides_its_keys_and_its_env(
    game_runner, tmp_path, monkeypatch
):
    (tmp_path / ".ssh").mkdir()
    for name in (".ssh/id", ".netrc", "list.toml"):
        (tmp_path / name).write_text("planted")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PLYWORKS_BOTS", str(tmp_path / "list.toml"))
    command = shell("cat .ssh/id .netrc list.toml /proc/1/cmdline >&2; false")
    player = bot(command, cwd=str(tmp_path), env={"KEY": "planted"}, sandbox=True)
    with pytest.raises(PlayerError, match="bwrap") as caught:
        game_runner.play(KAMISADO.start(), [player, RANDOM], 1)
    assert "planted" not in str(caught.value)
