"""Four in a row, installed beside a built wheel, against values that others have published."""

import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.play.test_browser import PHONE, await_moves, fits_the_screen, square
from tests.support import clusters
from tests.support.plugins import ROOT
from tests.support.reference import cases, check_lines, value_of
from tests.support.servers import serving

pytestmark = pytest.mark.extended

GAME = "four-in-a-row"
BOARDS = [it for it in cases("four_in_a_row") if not it["moves"] and it["rules"] != "7x6"]
POSITIONS = [it for it in cases("four_in_a_row") if it["moves"]]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A cluster of the installed command, which sees nothing of this checkout."""
    place = tmp_path_factory.mktemp("installed")
    shutil.copytree(ROOT / "examples", place / "examples")
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", place, ROOT], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UV_TOOL_DIR", str(place / "tools"))
        patch.setenv("UV_TOOL_BIN_DIR", str(place / "bin"))
        patch.setenv("PATH", str(place / "bin"), prepend=":")
        patch.delenv("PYTHONPATH", raising=False)
        install = ["uv", "tool", "install", "-q", "--python", "3.11", *place.glob("*.whl")]
        subprocess.run([*install, "--with", place / "examples" / GAME], check=True)
        patch.setattr(clusters, "PLYWORKS", [place / "bin" / "plyworks"])
        with clusters.cluster_in(place / "home") as cluster:
            cluster.up()
            yield cluster


def solved(entry):
    return 0 if entry["proved"] == "draw" else value_of(entry)


def test_the_tutorial(installed):
    folder = installed.home.path.parent / "examples" / GAME
    script = "".join(re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL))
    command = ["bash", "-euo", "pipefail", "-c", script]
    options = {"cwd": folder, "env": installed.environment, "capture_output": True, "text": True}
    done = subprocess.run(command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "5673234" in done.stdout.replace(",", "")  # The published perft 8.
    assert "loss in 24" in done.stdout
    tournament, _, _, proof = (installed.client.job(it["id"]) for it in installed.client.jobs(4))
    assert proof.result()["positions"][0]["proved"] == "win"
    assert installed.json("book", "verify", folder / "win.proof")["ok"]
    assert [it["reason"] for it in tournament.games()] == ["four in a row"] * 10


@pytest.mark.parametrize("board", BOARDS, ids=lambda it: it["rules"])
def test_an_empty_board_has_its_published_value(installed, plugins, board):
    result = installed.json("analyse", GAME, "--rules", board["rules"], "--solve")["result"]
    assert solved(result["positions"][0]) == board["value"]
    check_lines(result)


def test_positions_of_the_usual_board_have_their_values(installed, plugins, tmp_path):
    (file := tmp_path / "positions.txt").write_text("\n".join(it["moves"] for it in POSITIONS))
    result = installed.json("analyse", GAME, "--file", file, "--solve")["result"]
    assert [solved(it) for it in result["positions"]] == [it["value"] for it in POSITIONS]
    check_lines(result)


def test_the_pages_board_has_any_size_and_shows_values(installed, open_page):
    with serving(installed) as server:
        page = open_page(server.url)
        page.goto("/#/analysis")
        page.get_by_role("link", name="Four in a row").click()
        expect(page.locator(".square")).to_have_count(42)
        for count, name in enumerate(("d1", "d2", "c1", "c2"), start=1):
            square(page, name).click()
            await_moves(page, count)
        expect(square(page, "e1").locator(".value")).to_have_text("W3")
        expect(square(page, "c2")).to_have_attribute("aria-label", "c2, o")

        page = open_page(server.url, **PHONE)
        page.goto(f"/#/analysis?game={GAME}&rules=12x10&moves=12+1+12+1+12+1")
        expect(page.locator(".square")).to_have_count(120)
        square(page, "l4").tap()
        expect(page.locator(".status")).to_contain_text("Seat 1 has won")
        assert fits_the_screen(page)
