"""Nothing that one version of a plug-in found is believed of the next."""

import os
import shutil

import pytest

from tests.support.clusters import cluster_in, eventually
from tests.support.plugins import SOURCES, install

REFEREE = """
from four_in_a_row.referee import FourInARow


class Edited(FourInARow):
    name = "edited"
    kernel = None

    def has_kernel_for(self, mode):
        return False
"""
SOLVE = ["analyse", "edited", "--rules", "4x4", "--moves", "121212", "--solve"]
LEAGUE = """
game = "edited"
rules = "4x4"
players = [{ name = "a", depth = 1 }, { name = "b", random = true }]
"""


@pytest.fixture
def designer(tmp_path):
    """A cluster with a plug-in that is installed as `pip install -e` does it."""
    folder = tmp_path / "plugin"
    install(folder, {"edited": "edited:Edited"})
    shutil.copytree(SOURCES[1] / "four_in_a_row", folder / "four_in_a_row")
    (folder / "edited.py").write_text(REFEREE)
    (tmp_path / "league.toml").write_text(LEAGUE)
    with cluster_in(tmp_path / "home", PYTHONPATH=os.fspath(folder)) as cluster:
        yield cluster, folder / "four_in_a_row" / "referee.py"


def make_four_lose(referee):
    text = referee.read_text()
    referee.write_text(text.replace("Outcome(3 - self.seat,", "Outcome(self.seat,"))
    return text


@pytest.mark.parametrize("backend", ["celery", pytest.param("ray", marks=pytest.mark.extended)])
def test_an_edit_counts_at_once_and_no_earlier_value_is_reused(designer, tmp_path, backend):
    cluster, referee = designer
    cluster.up(backend, 1)
    before = cluster.json(*SOLVE, "--key", "mine")
    assert [before["result"]["positions"][0][it] for it in ("proved", "plies")] == ["win", 1]
    league = cluster.json("tournament", tmp_path / "league.toml", "--pairs", 2)
    endless = cluster.json("tournament", tmp_path / "league.toml", "--pairs", 10**7, "--detach")

    original = make_four_lose(referee)
    after = cluster.json(*SOLVE)["result"]
    assert after["positions"][0]["proved"] == "draw"
    assert after["fingerprint"] != before["result"]["fingerprint"]
    assert after["fingerprint"] in cluster.run("result", "last").stdout.replace("\n", "")
    assert "is a different job" in cluster.run(*SOLVE, "--key", "mine", status=2).stderr
    for job, option in ((league, "--pairs"), (before, "--time")):
        assert "other code" in cluster.run("extend", job["id"], option, 20, status=2).stderr
    endless = cluster.client.job(endless["id"])
    assert "other code" in eventually(lambda: endless.status()["error"])

    referee.write_text(original)
    assert cluster.json("extend", league["id"], "--pairs", 3)["result"]["games"] == 6
