"""Arrays through the command line, Python and HTTP, and the tutorial that learns from them."""

import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.plugins import ROOT
from tests.web.conftest import server, shared_server

__all__ = ["server", "shared_server"]


def test_every_interface_gives_the_same_arrays(cluster, server, tmp_path):
    job = cluster.client.selfplay("kamisado", games=10, depth=2, lines=2)
    job.result()
    cluster.run("games", job.id, "--out", tmp_path / "all.npz")
    written = cluster.json("games", job.id, "--out", tmp_path / "part.npz", "--shard-rows", 60)
    assert [Path(it).name for it in written["files"][:2]] == ["part-00000.npz", "part-00001.npz"]
    path = f"/api/jobs/{job.id}/downloads"
    assert "positions.npz" in [it["name"] for it in server.http.get(path).json()]
    served = io.BytesIO(server.http.get(f"{path}/positions.npz").content)

    whole = np.load(tmp_path / "all.npz")
    assert len(whole["action"]) == sum(len(game["moves"]) for game in job.games())
    for parts in (list(map(np.load, written["files"])), list(job.arrays(60)), [np.load(served)]):
        for name in ("observation", "legal", "action", "values", "result"):
            joined = np.concatenate([part[name] for part in parts])
            assert np.array_equal(joined, whole[name], equal_nan=True)

    refused = cluster.run("games", job.id, "--shard-rows", 60, status=2)
    assert "--out rows.npz" in " ".join(refused.stderr.split())


@pytest.mark.extended
def test_the_tutorials_network_beats_the_random_mover_in_nine_games_of_ten(cluster, tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "policy-network", tmp_path / "my work")
    script = "".join(re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL))
    variables = cluster.environment | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    subprocess.run(["bash", "-ec", script], cwd=folder, env=variables, check=True)
    network = cluster.client.job("last").result()["standings"][0]
    # It wins about 950, and the standard deviation of that count is 7.
    assert (network["name"], network["games"]) == ("network", 1000)
    assert network["wins"] >= 900
