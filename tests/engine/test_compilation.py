"""Compiling only what is needed, and keeping it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

import plyworks_engine
from plyworks_engine.compiler import code_cache, loading
from plyworks_engine.compiler.build import Part
from plyworks_engine.errors import PlyworksError

ROOT = Path(__file__).parents[2]
SEARCH = """
from plyworks_engine.compiler.loading import telling, watched_by
from plyworks_engine.engine import Engine
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Limits

with watched_by(telling(print)):
    start = open_game(Variant("kamisado")).start()
    print(Engine(1).analyse(start, "score", Limits(depth=5)))
"""


@pytest.fixture
def basics():
    """The code of the part that every search needs."""
    state = loading.load_kernel("kamisado").kernel.state_classes[0]
    loading.load_parts("kamisado", [state], ["score"])
    return Part("kamisado", "basics", 0).path


@pytest.mark.extended
def test_two_processes_share_the_compiling_of_just_the_missing_part(basics, tmp_path):
    def start(**environment):
        command = [sys.executable, "-P", "-c", SEARCH]
        return subprocess.Popen(command, env=os.environ | environment, stdout=-1, text=True)

    (folder := tmp_path / basics.parent.name).mkdir()
    shutil.copy(basics, folder)
    (folder / "scored-0.bin").write_bytes(b"damaged")
    (warm,) = start().communicate()[0].splitlines()
    for process in [start(PLYWORKS_CACHE=str(tmp_path)) for _ in range(2)]:
        *said, finding = process.communicate()[0].splitlines()
        assert finding == warm
        assert [line.rpartition(": ")[2] for line in said] == ["0 of 1 parts done"]
    assert sorted(it.name for it in folder.glob("*.bin")) == ["basics-0.bin", "scored-0.bin"]


def test_damaged_stored_code_counts_as_missing(basics, tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWORKS_CACHE", str(tmp_path))
    part, stored = Part("kamisado", "basics", 0), basics.read_bytes()
    assert not part.is_stored
    part.path.parent.mkdir()
    for content, is_whole in ((stored, True), (stored[:-1], False), (b"", False)):
        part.path.write_bytes(content)
        assert part.is_stored == is_whole


def test_a_cache_that_cannot_be_written_says_what_to_set(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PLYWORKS_CACHE", str(tmp_path / "file"))
    with pytest.raises(PlyworksError, match="set PLYWORKS_CACHE"):
        loading._await_compilers([Part("kamisado", "basics", 0)])


def test_the_cache_hashes_every_source_of_the_compiled_searches():
    package = Path(plyworks_engine.__file__).parent
    graph = grimp.build_graph("plyworks_engine", cache_dir=None)
    modules = {"plyworks_engine.search.entry_points", "plyworks_engine.kernel"}
    modules |= {it for module in modules for it in graph.find_upstream_modules(module)}
    files = {package.joinpath(*it.split(".")[1:]).with_suffix(".py") for it in modules}
    assert package / "nnue" / "inference.py" in files
    assert set(filter(Path.exists, files)) <= set(code_cache.shared_sources())


def test_the_image_is_built_with_every_part_of_every_game():
    (code,) = re.findall(r'^RUN python -c "(.*)"$', (ROOT / "docker/Dockerfile").read_text(), re.M)
    subprocess.run([sys.executable, "-P", "-c", code], check=True)
    for game, parts in (("kamisado", 8), ("specdescent", 4)):
        assert len(list(code_cache.code_folder(game).glob("*.bin"))) >= parts
