import os

import pytest

from tests.support.clusters import Cluster
from tests.support.plugins import FOUR_IN_A_ROW, MAZE, forget_plugins, install
from tests.web.conftest import browser, open_page

__all__ = ["browser", "open_page"]

FAULTY = "circling mutable stuck raising forgetful lenient fragile askew colourless kernelless"
GAMES = {
    **MAZE,
    **FOUR_IN_A_ROW,
    **{name: f"faulty:{name}" for name in [*FAULTY.split(), "misnamed"]},
    "unfinished": "faulty:Unfinished",
    "absent": "no_such_module:Game",
    "exiting": "exiting:Game",
    "stranger": "json:dumps",
    "kamisado": "mazes:Maze",
    "nim": "faulty_kernels:Nim",
}


@pytest.fixture(scope="module")
def plugins(tmp_path_factory):
    """They are installed in this process, and for the commands that this runs."""
    folder = tmp_path_factory.mktemp("plugins")
    variables = install(folder, GAMES)
    (folder / "exiting.py").write_text("raise SystemExit('it needs a licence')")
    with pytest.MonkeyPatch.context() as patch:
        for path in variables["PYTHONPATH"].split(os.pathsep):
            patch.syspath_prepend(path)
        yield Cluster(folder / "home", **variables)
    forget_plugins()
