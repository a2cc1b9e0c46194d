"""The README's tour and the tutorials, as written, on a wheel installed elsewhere."""

import csv
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from tests.players.company import needs_namespaces, needs_sandbox
from tests.support.clusters import BACKENDS, cluster_in

pytestmark = pytest.mark.extended

ROOT = Path(__file__).parents[2]
KNOWN_TO_GIT = "```sh\nexport GIT_{AUTHOR,COMMITTER}_{NAME=Test,EMAIL=test@localhost}\n```"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    place = tmp_path_factory.mktemp("wheel")
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", place, ROOT], check=True)
    return next(place.glob("*.whl"))


@pytest.fixture(scope="module")
def follow(wheel, tmp_path_factory):
    with installed(wheel, tmp_path_factory.mktemp("installed")) as run:
        yield run


@pytest.fixture(scope="module")
def follow_with_chess(wheel, tmp_path_factory):
    with installed(f"{wheel}[chess]", tmp_path_factory.mktemp("chess")) as run:
        yield run


@contextmanager
def installed(package, place):
    """Gives a function that runs a page's shell blocks in a folder, and returns their output."""
    tools = {"UV_TOOL_DIR": str(place / "tools"), "UV_TOOL_BIN_DIR": str(place / "bin")}
    install = ["uv", "tool", "install", "-q", "--python", "3.11", package]
    subprocess.run(install, env=os.environ | tools, check=True)

    with cluster_in(place / "home", PATH=f"{place / 'bin'}:{os.defpath}") as cluster:
        cluster.environment.pop("VIRTUAL_ENV", None)

        def run(page, folder):
            script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
            command = ["bash", "-euo", "pipefail", "-c", script]
            done = subprocess.run(
                command, cwd=folder, env=cluster.environment, capture_output=True, text=True
            )
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        yield run


def copy_of(name, tmp_path):
    folder = Path(shutil.copytree(ROOT / "examples" / name, tmp_path / "my work"))
    return (folder / "README.md").read_text(), folder


def test_the_bot_authors_tutorial(follow, tmp_path):
    printed = follow(*copy_of("bot-author", tmp_path))
    assert re.search(r"\bH1\b", printed)
    assert "threw the win away" in printed


def test_the_tutorial_from_a_commit_to_a_verdict(follow, tmp_path):
    page, folder = copy_of("bot-commits", tmp_path)
    printed = follow(KNOWN_TO_GIT + page, folder)
    assert "SPRT: H1" in printed
    assert "new stderr: no idea" in printed and "threw the win away" in printed


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_chess_authors_tutorial(follow_with_chess, tmp_path, backend):
    page, folder = copy_of("chess-author", tmp_path)
    up = f"```sh\nplyworks down\nplyworks up --backend {backend} --workers 2\n```"
    printed = follow_with_chess(KNOWN_TO_GIT + up + page, folder)
    assert "The bot can play" in printed and printed.count("warning") == 1
    assert "SPRT: H1" in printed
    games = (folder / "games.pgn").read_text()
    assert games.count('[White "new"]') == games.count('[Black "new"]') > 10
    assert '[TimeControl "10+0.1"]' in games and '[Termination "adjudication"]' in games


def test_the_designers_tutorial(follow, tmp_path):
    page, folder = copy_of("designer", tmp_path)
    printed = follow(page, folder)
    assert "d4f6" in printed and "Wrote elephants.weights" in printed
    standings = (folder / "standings.csv").read_text(encoding="utf-8-sig").splitlines()
    elo = {row["name"]: float(row["elo"]) for row in csv.DictReader(standings)}
    assert len(elo) == 10 and elo["R3N3B3"] > elo["R3N3E"]
    for_two, _for_three = re.findall(r"^E Elephant +3 .* none +(\S+)", printed, re.MULTILINE)
    assert float(for_two) < 2.75


@needs_namespaces
@needs_sandbox
def test_the_teachers_tutorial(follow, tmp_path):
    page, folder = copy_of("class", tmp_path)
    printed = follow(page, folder)
    assert "3 of 4 bots can play" in printed
    assert "team_unfinished forfeited 18 games" in printed and printed.count("forfeited") == 2
    assert re.search(r"team_\w+ wins the knockout", printed)
    assert re.search(r"\(seat \d\) wins: ", printed)
    for name, part in (("league", "crosstable"), ("cup", "bracket")):
        report = (folder / f"{name}.html").read_text()
        assert f'id="{part}"' in report and "No module named &#39;strategy&#39;" in report


@needs_namespaces
@needs_sandbox
def test_the_teams_tutorial(follow, tmp_path):
    folder = Path(shutil.copytree(ROOT / "examples", tmp_path / "examples")) / "team"
    page = (folder / "README.md").read_text()
    # Other terminals become background jobs on loopback, and the reader's patience becomes a wait.
    for line, in_one_script in {
        "plyworks serve --host 0.0.0.0 --self-signed": """
            trap 'kill $(jobs -p) || true' EXIT
            plyworks serve --self-signed --port 0 --json > served &
            until grep -q sha256 served; do sleep 0.1; kill -0 $!; done""",
        "'https://HOST:8000#sha256=HEX'": "$(grep -o 'https://[^\"]*' served | head -1)",
        "--workers 1 --shipped-code sandbox": "--workers 1 --shipped-code sandbox & guest=$!",
        "plyworks cluster\n": """
            until [[ $(plyworks result last) = *guest:laptop* ]]; do kill -0 $guest; done
            plyworks cluster
            match=$(plyworks status last | awk 'NR == 1 { print $2 }')
            plyworks cancel $match --token-file author.token 2>&1 || true
            """,
        "plyworks user list": """
            plyworks user list
            wait $guest || echo guest ended with $?
            plyworks down""",
    }.items():
        assert page.count(line) == 1, line
        page = page.replace(line, in_one_script)
    printed = follow(KNOWN_TO_GIT + page, folder)
    elo = dict(re.findall(r"^ *\d+ +(first|second|depth 1) +(\S+)", printed, re.MULTILINE))
    assert float(elo["first"]) == 0 and min(float(elo["second"]), float(elo["depth 1"])) > 100
    assert "only tester or an admin" in printed
    assert "guest ended with 3" in printed


def test_the_club_players_tutorial(follow, tmp_path):
    page, folder = copy_of("club", tmp_path)
    printed = follow(page.replace("--out again.pgn", "--out again.pgn <<< $'hint\\nc3c4'"), folder)
    assert "Seat 1 gave up 1 point with move 20, Brown Forward 3 Orange" in printed
    assert re.search(r"Brown Forward 1 Green +win, \+2 points by purple", printed)
    assert re.search(r"^Fill +Value", printed, re.MULTILINE) and "[1] 1. Orange" in printed
    assert (folder / "puzzles.html").read_text().count("<svg") == 6
    assert "Hint: c3" in printed and re.search(r"c3c4 +win, \+2 .*best", printed)


def test_the_example_notebook(cluster, tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "notebook" / "tour.ipynb", as_version=4)
    kernel = AsyncKernelManager(transport="ipc", ip=str(tmp_path / "kernel"))
    client = NotebookClient(notebook, km=kernel, resources={"metadata": {"path": tmp_path}})
    client.execute(env=cluster.environment, cleanup_kc=True)
    outputs = [it for cell in notebook.cells for it in cell.get("outputs", ())]
    drawn = "".join(it.get("data", {}).get("text/html", "") for it in outputs)
    # Each of the two tournaments has standings, a crosstable and a table of hosts.
    # The round robin also has its head-to-head table.
    assert (drawn.count("<svg"), drawn.count("<table>")) == (6, 9)
    assert "Ratings in Elo, with 95% intervals" in drawn and "Log-likelihood ratio" in drawn


def test_the_readmes_tour(follow, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    tour = (ROOT / "README.md").read_text().split("## A tour")[1].split("\n## ")[0]
    assert "win in" in follow(re.sub(r"plyworks (serve|play).*", "", tour), tmp_path)
    assert (tmp_path / "proof.book").exists()
