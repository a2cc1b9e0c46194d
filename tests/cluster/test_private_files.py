"""Other users can read nothing that Plyworks keeps, whatever the folder's mode and the umask."""

import os
import stat

import pytest

from plyworks.cluster import disk
from plyworks.cluster.home import Home
from plyworks.cluster.log_repair import repair_log
from tests.support.clusters import BACKENDS, cluster_in, eventually


@pytest.fixture
def folder(tmp_path):
    """A data folder that exists and is open to all, under a umask that hides nothing."""
    earlier = os.umask(0)
    (tmp_path / "home").mkdir(0o755)
    yield tmp_path / "home"
    os.umask(earlier)


def open_to_others(folder):
    return [it for it in folder.rglob("*") if it.lstat().st_mode & 0o077]


@pytest.mark.parametrize(
    "backend", [BACKENDS[0], pytest.param(BACKENDS[1], marks=pytest.mark.extended)]
)
def test_a_cluster_writes_only_private_files(folder, backend):
    with cluster_in(folder) as cluster:
        cluster.up(backend, 0, "--redis-mb", 100)
        cluster.client.selfplay("kamisado", games=1, depth=1)
        eventually(cluster.home.reserve.exists)
        assert list(cluster.home.redis_data.rglob("*.aof"))
        assert open_to_others(folder) == []
        assert stat.S_IMODE(cluster.home.short_folder().stat().st_mode) == 0o700


def test_what_an_earlier_release_left_open_is_closed_and_nothing_else_is(folder):
    (folder / "redis" / "appendonlydir").mkdir(parents=True)
    for name in ("cluster.log", "cluster.old.log", "reserve", "redis/appendonlydir/1.aof", "mine"):
        (folder / name).write_text("a secret")
    Home(folder).create()
    assert open_to_others(folder) == [folder / "mine"]
    assert stat.S_IMODE(folder.stat().st_mode) == 0o755


def test_copies_of_the_logs_are_private(folder):
    home = Home(folder)
    home.redis_data.mkdir()
    (home.redis_data / "appendonly.aof").write_bytes(b"*1\r\n$4\r\nPING\r\n" + bytes(100))
    home.log.write_bytes(bytes(disk.LARGEST_LOG_BYTES + 1))
    home.create()
    disk.rotate_log(home)
    assert list(repair_log(home))
    assert home.old_log.exists() and list(home.redis_data.glob("*.before-*"))
    assert open_to_others(folder) == []
