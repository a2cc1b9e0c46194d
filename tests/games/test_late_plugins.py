"""Plug-ins that are installed beside a running cluster."""

import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.clusters import BACKENDS, PLYWORKS, cluster_in, eventually
from tests.support.plugins import FOUR_IN_A_ROW, SOURCES, install

SOLVE = ["analyse", "four-in-a-row", "--rules", "4x4", "--moves", "121212", "--solve"]


@pytest.fixture
def packages(tmp_path, monkeypatch):
    """The site-packages of a new environment, which borrows the rest. Commands run in it."""
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    borrowed = [f"import site; site.addsitedir({it!r})\n" for it in site.getsitepackages()]
    (packages / "borrowed.pth").write_text("".join(borrowed))
    command = [str(folder / "bin" / "python"), *PLYWORKS[1:]]
    monkeypatch.setattr("tests.support.clusters.PLYWORKS", command)
    return packages


@pytest.mark.extended
@pytest.mark.parametrize("backend", BACKENDS)
def test_an_editable_install_is_taken_up(packages, tmp_path, backend):
    source = shutil.copytree(SOURCES[1], tmp_path / "source")
    with cluster_in(tmp_path / "home") as cluster:
        before = cluster.up(backend, 1)["orchestrators"][0]["pid"]
        installer = ["uv", "pip", "install", "--python", tmp_path / "environment", "-e", source]
        subprocess.run(installer, check=True, cwd=tmp_path)
        assert cluster.json(*SOLVE)["result"]["positions"][0]["proved"] == "win"
        eventually(
            lambda: {it["pid"] for it in cluster.client.cluster()["orchestrators"]} - {before}
        )


def test_a_running_program_finds_an_editable_install(packages, tmp_path):
    install(tmp_path / "new", FOUR_IN_A_ROW)
    (tmp_path / "new" / "game.pth").write_text(str(SOURCES[1]))
    program = (
        "import shutil, sys; from plyworks_engine.games import game_class\n"
        "shutil.copytree(*sys.argv[1:], dirs_exist_ok=True)\n"
        "print(game_class('four-in-a-row').name)"
    )
    command = [tmp_path / "environment/bin/python", "-c", program, tmp_path / "new", packages]
    assert subprocess.check_output(command, text=True) == "four-in-a-row\n"


def test_a_game_that_failed_to_import_at_first_gets_the_hash_of_its_whole_code(packages, tmp_path):
    install(packages, FOUR_IN_A_ROW)
    program = (
        "import pathlib, sys; from plyworks_engine.games import fault_of, loaded_code\n"
        "print(bool(fault_of('four-in-a-row')))\n"
        "pathlib.Path(sys.argv[1]).write_text(sys.argv[2])\n"
        "print(loaded_code('four-in-a-row'))"
    )
    python = tmp_path / "environment/bin/python"
    command = [python, "-c", program, packages / "game.pth", SOURCES[1]]
    late, fresh = (subprocess.check_output(command, text=True).split() for _ in range(2))
    assert (late[0], fresh[0]) == ("True", "False")
    assert late[1] == fresh[1]


def test_the_cluster_shows_why_a_job_waits_until_its_game_is_whole(packages, tmp_path):
    def orchestrators_note():
        return "".join(it["note"] or "" for it in cluster.client.cluster()["orchestrators"])

    with cluster_in(tmp_path / "home") as cluster:
        cluster.up(workers=1)
        cluster.environment |= install(tmp_path / "the client's", FOUR_IN_A_ROW)
        job = cluster.json(*SOLVE, "--detach")
        eventually(lambda: "lacks the game 'four-in-a-row'" in orchestrators_note())
        assert "lacks" in cluster.run("cluster").stdout

        install(packages, FOUR_IN_A_ROW)
        eventually(lambda: "No module named 'four_in_a_row'" in orchestrators_note())
        (packages / "game.pth").write_text(str(SOURCES[1]))
        assert cluster.json("wait", job["id"])["result"]["positions"][0]["proved"] == "win"
        eventually(lambda: not orchestrators_note())
