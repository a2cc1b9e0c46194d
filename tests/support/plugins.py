"""Installs plug-ins as a package would, in a folder that only a test puts on its path."""

import os
from pathlib import Path

import plyworks_engine.games

ROOT = Path(__file__).parents[2]
SOURCES = [ROOT / "tests" / "games" / "plugins", ROOT / "examples" / "four-in-a-row"]

MAZE = {"maze": "mazes:Maze"}
FOUR_IN_A_ROW = {"four-in-a-row": "four_in_a_row.referee:FourInARow"}


def install(folder, games, version="1.0", package="test_games"):
    """Returns the variables with which a process finds them."""
    about = folder / f"{package}-{version}.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n")
    lines = ["[plyworks.games]", *(f"{name} = {target}" for name, target in games.items())]
    (about / "entry_points.txt").write_text("\n".join(lines))
    return {"PYTHONPATH": os.pathsep.join(map(str, [folder, *SOURCES]))}


def forget_plugins():
    """Otherwise the next test to install a game of the same name would seem to have edited it."""
    games = plyworks_engine.games
    games.game_class.cache_clear()
    games.open_game.cache_clear()
    games._imported.clear()
    games._broken.clear()


def without_extras(folder):
    """Returns the variables with which a process cannot import the optional games' libraries."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        "import sys\nsys.modules.update(chess=None, pyspiel=None)"
    )
    return {"PYTHONPATH": str(folder)}
