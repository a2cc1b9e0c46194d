"""The first command, on machines that lack what a developer's has."""

import json
import os
import shlex
import subprocess
import zoneinfo
from pathlib import Path

import pytest

from plyworks.cluster.redis_server import SERVER_VARIABLE
from plyworks.cluster.server_download import fetched_server
from plyworks_engine.compiler.code_cache import cache_folder
from tests.support.clusters import cluster_in
from tests.support.networks import can_make_hosts
from tests.support.reference import cases, value_of

ROOT = Path(__file__).parents[2]
QUICK_JOB = ["analyse", "kamisado", "--depth", 1]


def test_the_systems_time_zones_are_not_needed(tmp_path):
    with cluster_in(tmp_path / "home", PYTHONTZPATH="/nonexistent") as cluster:
        assert cluster.json(*QUICK_JOB)["state"] == "done"


@pytest.mark.extended
@pytest.mark.parametrize("variable", ["LANG", "LC_COLLATE", "LC_ALL"])
def test_redis_8_starts_under_a_locale_that_is_not_installed(own_cluster, variable):
    server = fetched_server("redis-server", has_fallback=False)
    del own_cluster.environment["LC_COLLATE"]
    own_cluster.environment |= {SERVER_VARIABLE: str(server), variable: "xx_XX.UTF-8"}
    assert int(own_cluster.up(workers=0)["redis"]["version"].split(".")[0]) >= 8


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise OSError('a library is missing')", "OSError: a library is missing"),
        ("import os; os.kill(os.getpid(), 4)", "it was killed by SIGILL"),
    ],
)
def test_a_part_that_keeps_dying_ends_the_command_with_its_cause(tmp_path, code, cause):
    (tmp_path / "kombu.py").write_text(code)
    with cluster_in(tmp_path / "home", PYTHONPATH=str(tmp_path)) as cluster:
        for command in (QUICK_JOB, ["up"]):
            said = " ".join(cluster.run(*command, status=3).stderr.split())
            assert f"keeps dying as it starts: {cause}" in said
        cluster.down()
        del cluster.environment["PYTHONPATH"]
        assert cluster.json("wait", "last")["state"] == "done"


@pytest.mark.extended
def test_the_readmes_first_command_needs_only_a_path_and_a_home(tmp_path):
    if not can_make_hosts():
        pytest.skip("hiding the time zones needs root and util-linux")
    first = (ROOT / "README.md").read_text().partition("```sh\n")[2].splitlines()[0]
    (tmp_path / ".cache").mkdir()
    cache_folder().mkdir(parents=True, exist_ok=True)
    (tmp_path / ".cache" / "plyworks").symlink_to(cache_folder())  # It saves compiling again.
    hide = [f"mount -t tmpfs none {it}" for it in zoneinfo.TZPATH if Path(it).is_dir()]
    bare = shlex.join(["env", "-i", f"PATH={os.environ['PATH']}", f"HOME={tmp_path}"])
    script = "; ".join([*hide, f"{bare} {first} --json"])
    with cluster_in(tmp_path / ".local" / "share" / "plyworks") as cluster:
        command = ["unshare", "--mount", "sh", "-ec", script]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=500)
        assert done.returncode == 0, done.stderr
        assert cluster.home.log.exists()
    moves = json.loads(done.stdout)["result"]["positions"][0]["moves"]
    due = {it["move"]: it["value"]["ladder"] for it in cases("kamisado_first_moves")}
    assert {it["move"]: value_of(it) for it in moves} == due
