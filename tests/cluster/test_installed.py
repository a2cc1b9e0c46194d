"""Plyworks as a user installs it, far from this checkout."""

import asyncio
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import rattler

from plyworks.cluster.redis_server import bundled_server
from tests.support.reference import cases, value_of

pytestmark = pytest.mark.extended

ROOT = Path(__file__).parents[2]
_SHADOWS = ["engine", "workers", "orchestrator", "redis", "celery", "numba", "msgpack"]
_SCRIPT = """
import engine, plyworks
print(engine.OWNER, plyworks.__file__)
print(plyworks.Client().analyse("kamisado", solve=True).result()["positions"][0]["proved"])
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def from_a_wheel(folder):
    run("uv", "build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def from_a_git_url(folder):
    """A repository of the files as they are now, committed or not."""
    unwanted = shutil.ignore_patterns("__pycache__")
    for name in ("engine", "workers", "orchestrator"):
        shutil.copytree(ROOT / name, folder / name, ignore=unwanted)
    for name in (
        "pyproject.toml",
        "README.md",
        ".gitignore",
        *(it.name for it in ROOT.glob("LICEN*")),
    ):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    run(*git, "init"), run(*git, "add", "."), run(*git, "commit", "--message", "All")
    return f"git+{folder.as_uri()}"


@pytest.mark.timeout(1200)
@pytest.mark.parametrize(("source", "backend"), [(from_a_wheel, "ray"), (from_a_git_url, None)])
def test_the_main_job_runs_beside_a_users_own_engine_py(tmp_path, source, backend):
    environment, work = tmp_path / "environment", tmp_path / "my bot"
    run("uv", "venv", environment, cwd=ROOT)
    run("uv", "pip", "install", "--python", environment, source(tmp_path / "source"), cwd=tmp_path)
    work.mkdir()
    for name in _SHADOWS:
        (work / f"{name}.py").write_text("raise SystemExit('the user\\'s file was imported')\n")
    variables = {**os.environ, "PLYWORKS_HOME": str(tmp_path / "home")}
    variables.pop("PYTHONPATH", None)
    plyworks, options = environment / "bin" / "plyworks", {"cwd": work, "env": variables}
    try:
        if backend:
            run(plyworks, "up", "--backend", backend, "--workers", 2, **options)
        main_job = ["analyse", "kamisado", "--solve", "--all-moves", "--json"]
        result = json.loads(run(plyworks, *main_job, **options))["result"]
        values = {it["move"]: value_of(it) for it in result["positions"][0]["moves"]}
        assert values == {it["move"]: it["value"]["ladder"] for it in cases("kamisado_first_moves")}

        for file in work.glob("*.py"):
            file.unlink()
        (work / "engine.py").write_text("OWNER = 'mine'\n")
        (work / "study.py").write_text(_SCRIPT)
        owner, module, proved = run(environment / "bin" / "python", "study.py", **options).split()
        assert (owner, proved) == ("mine", "win")
        assert Path(module).is_relative_to(environment)
    finally:
        run(plyworks, "down", **options)


def newest_python(folder):
    async def install():
        found = rattler.VirtualPackage.detect()
        records = await rattler.solve(
            ["conda-forge"], ["python 3.15.* *_cp315"], virtual_packages=found
        )
        await rattler.install(records, folder, show_progress=False)

    asyncio.run(install())
    return folder / "bin" / "python"


@pytest.mark.timeout(1200)
def test_the_newest_python_fetches_a_server_which_opens_the_wheels_data(own_cluster, tmp_path):
    own_cluster.environment["PLYWORKS_REDIS_SERVER"] = str(bundled_server())
    old = own_cluster.json("analyse", "kamisado", "--depth", 3)
    own_cluster.down()

    environment = tmp_path / "environment"
    run("uv", "venv", "--python", newest_python(tmp_path / "python"), environment)
    run("uv", "pip", "install", "--python", environment, from_a_wheel(tmp_path), cwd=tmp_path)
    variables = os.environ | {
        "PATH": str(environment / "bin"),
        "PLYWORKS_HOME": str(own_cluster.home.path),
        "PLYWORKS_CACHE": str(tmp_path / "cache"),
    }

    def plyworks(*words):
        command = [environment / "bin" / "plyworks", *words, "--json"]
        return subprocess.run(command, capture_output=True, text=True, env=variables, timeout=600)

    try:
        first = plyworks("analyse", "kamisado", "--solve", "--all-moves")
        assert first.returncode == 0, first.stderr
        assert "fetching valkey-server" in first.stderr
        assert "of 3 parts done" in first.stderr
        moves = json.loads(first.stdout)["result"]["positions"][0]["moves"]
        due = {it["move"]: it["value"]["ladder"] for it in cases("kamisado_first_moves")}
        assert {it["move"]: value_of(it) for it in moves} == due
        assert json.loads(plyworks("result", old["id"]).stdout) == old
        assert "Ray is not installed" in plyworks("up", "--backend", "ray").stderr
    finally:
        plyworks("down")
