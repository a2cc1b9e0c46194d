"""Outside engines for the tests of analyses and books."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.clusters import eventually

_SCRIPT = Path(__file__).with_name("scripted_analyst.py")


def scripted(folder, fault="sound"):
    return [sys.executable, str(_SCRIPT), fault, str(folder / "engine.log")]


def heard(folder, word):
    """The lines of the scripted engine's log that begin with this word."""
    path = folder / "engine.log"
    lines = path.read_text().splitlines() if path.exists() else []
    return [it for it in lines if it.startswith(word)]


@contextmanager
def listing(cluster, **commands):
    """Lists these bots for a while."""
    path = cluster.home.path / "bots.toml"
    before = path.read_bytes() if path.exists() else None
    tables = (f"[bots.{name}]\ncommand = {json.dumps(it)}\n" for name, it in commands.items())
    path.write_text("".join(tables))
    try:
        yield
    finally:
        path.unlink() if before is None else path.write_bytes(before)


def await_listing(cluster, name):
    eventually(lambda: all(name in it["bots"] for it in cluster.client.cluster()["workers"]))
