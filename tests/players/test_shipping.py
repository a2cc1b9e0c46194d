"""Bots that travel with their job: packing, building, the cache, and who may send them."""

import base64
import gzip
import io
import os
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyworks import kinds
from plyworks.submitting.revisions import between_revisions
from plyworks.submitting.tournament_file import submit_tournament
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import SHIPPED_CODE_VARIABLE
from plyworks_workers.players.outside.sandbox import sandbox_obstacle
from plyworks_workers.players.shipped import archives, cache
from plyworks_workers.protocol.context import LocalContext
from plyworks_workers.queue.members import Members
from tests.players.company import EXAMPLES, PYTHON
from tests.support.repositories import commit, git
from tests.tournaments.conftest import spare_redis, stage  # noqa: F401
from tests.tournaments.stage import movers


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    shutil.copy(EXAMPLES / "ugi_bot.py", tmp_path / "mine" / "source.py")
    return tmp_path / "mine"


@pytest.fixture
def own_builds(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv(SHIPPED_CODE_VARIABLE, "allow")
    return tmp_path / "cache" / "builds"


def job(**keys):
    player = {"name": "mine", "build": "cp source.py bot.py", "command": [*PYTHON, "bot.py"]}
    players = [*movers(2), player | {"depth": 1} | keys]
    return submit_tournament(dict, {"game": "kamisado", "pairs": 2, "players": players})


def prepared(**keys):
    fields = job(**keys)
    return kinds.prepare(fields.pop("kind"), fields)


def test_a_folder_is_packed_at_submission_and_built_once(stage, folder, own_builds, tmp_path):  # noqa: F811
    build = ["sh", "-c", f"cp source.py bot.py; echo >> {tmp_path / 'builds'}"]
    fields = job(source=folder, build=build, sandbox=False)  # So that it can count its builds.
    os.utime(folder / "source.py", (1, 1))
    assert job(source=folder, build=build, sandbox=False) == fields
    (folder / "source.py").write_text("broken")
    for _ in range(2):
        result, games = stage.play(fields).checked()
    assert (tmp_path / "builds").read_text() == "\n"
    version = result["players"][2]["version"]
    assert result["versions"] == {"mine": {version: 8}} and games[2]["versions"][1] == version
    assert not any("forfeits" in game for game in games)
    assert str(folder) not in str(result)


def test_a_revision_is_taken_as_it_was_committed(stage, folder, own_builds):  # noqa: F811
    first = commit(folder)
    git(folder, "tag", "-a", "v1", "-m", "One")
    (folder / "source.py").write_text("broken")
    commit(folder)
    assert job(git=folder, rev="v1") == job(git=folder.as_uri(), rev="HEAD~") != job(git=folder)
    assert stage.play(job(git=folder, rev="v1")).checked()[0]["versions"] == {"mine": {first: 8}}


@pytest.mark.parametrize(
    ("keys", "parts"),
    [
        ({"build": ["sh", "-c", "echo first; seq 99999; exit 3"]}, ["status 3", "first", "99999"]),
        ({"build": "no-such-compiler"}, ["no-such-compiler", "not found"]),
        ({"build": "sleep 60", "build_timeout": 0.2}, ["no end within 0.2 s"]),
    ],
)
def test_a_failed_build_fails_the_job_with_its_output(stage, folder, own_builds, keys, parts):  # noqa: F811
    failed = stage.play(job(source=folder, **keys)).job
    assert (failed.state, failed.done) == ("failed", 0)
    assert all(it in failed.error for it in parts) and len(failed.error) < 7000
    assert not list(own_builds.iterdir())


def test_or_else_it_forfeits_the_bots_games(stage, folder, own_builds):  # noqa: F811
    played = stage.play(job(source=folder, build="false") | {"on_failure": "forfeit"})
    details = [game["forfeits"][0]["detail"] for game in played.games(player="mine")]
    assert len(details) == 8 and all("the build" in it for it in details)


def test_a_worker_runs_shipped_code_only_if_it_may(stage, folder, own_builds, monkeypatch):  # noqa: F811
    monkeypatch.delenv(SHIPPED_CODE_VARIABLE)
    failed = stage.play(job(source=folder)).job
    assert failed.done == 0 and "--shipped-code" in failed.error and not own_builds.exists()
    Members(stage.redis).heartbeat("other", "worker", shipped_code="refuse")
    with pytest.raises(InputError, match="do not allow shipped code"):
        kinds.admit(stage.store, prepared(source=folder))
    monkeypatch.setenv(SHIPPED_CODE_VARIABLE, "allow")
    stage.store.control(failed.id, "resume")
    assert stage.finish(failed.id).checked()


@pytest.mark.extended
def test_a_worker_can_insist_on_a_sandbox(stage, folder, own_builds, monkeypatch, tmp_path):  # noqa: F811
    if sandbox_obstacle():
        pytest.skip(sandbox_obstacle())
    monkeypatch.setenv(SHIPPED_CODE_VARIABLE, "sandbox")
    (tmp_path / "private").touch()
    check = f"test ! -e {tmp_path / 'private'}"
    build = ["sh", "-c", f"{check} && cp source.py bot.py"]
    command = ["sh", "-c", f"{check} && python bot.py"]
    fields = job(source=folder, build=build, command=command, sandbox=False)
    assert not any("forfeits" in game for game in stage.play(fields).checked()[1])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"git": ".", "rev": "nowhere"}, "no revision 'nowhere'"),
        ({"git": ".", "rev": "--help"}, "no revision '--help'"),
        ({"git": ".", "rev": "0" * 40}, "no revision '000"),
        ({"git": ".."}, "not a git repository"),
        ({"source": "missing"}, "there is no folder"),
        ({"source": ".", "git": "."}, "either a source, or git"),
        ({"rev": "main"}, "either a source, or git"),
        ({}, "build needs a source or git"),
        ({"source": ".", "cwd": "../other"}, "leaves its folder"),
        ({"source": ".", "command": "python ../bot.py"}, "leaves its folder"),
        ({"source": ".", "build": "make && strip bot"}, "no shell for &&"),
    ],
)
def test_a_bad_source_is_refused_at_submission(folder, monkeypatch, keys, message):
    monkeypatch.chdir(folder)
    commit(folder)
    with pytest.raises(InputError, match=message):
        prepared(**keys)


def test_so_are_a_link_out_and_too_large_a_folder(folder):
    (folder / "link").symlink_to("../secret")
    commit(folder)
    for key in ("source", "git"):
        with pytest.raises(InputError, match="the link 'link' leaves the folder"):
            prepared(**{key: folder})
    with (folder / "large").open("wb") as file:
        file.truncate(archives.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        prepared(source=folder)


_PATHS = st.lists(st.sampled_from(["a", "b", "..", ".", ""]), min_size=1, max_size=3).map("/".join)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.tuples(_PATHS, st.none() | _PATHS), max_size=3))
def test_no_archive_reaches_out_of_its_folder(tmp_path_factory, members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, link in members:
            header = tarfile.TarInfo(name)
            header.type, header.linkname = tarfile.SYMTYPE if link else tarfile.REGTYPE, link or ""
            archive.addfile(header)
    outer = tmp_path_factory.mktemp("outer")
    (inner := outer / "inner").mkdir()
    try:
        archives.unpack(packed.getvalue(), inner)
    except InputError:
        assert not list(inner.iterdir())
    assert list(outer.iterdir()) == [inner]
    assert all(os.path.realpath(it).startswith(str(inner)) for it in inner.rglob("*"))


@pytest.mark.parametrize("data", ["?", b"junk", gzip.compress(b"junk" * 999, mtime=0)])
def test_what_is_no_archive_is_refused(data):
    with pytest.raises(InputError, match="the source of player 'mine'"):
        prepared(source_data=data if isinstance(data, str) else base64.b64encode(data).decode())


def test_the_cache_builds_once_and_forgets_the_oldest_that_nobody_uses(own_builds, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BUILDS", 3)
    made = []
    with ThreadPoolExecutor(4) as workers:
        held = list(
            workers.map(
                lambda _: cache.obtain("held", made.append, LocalContext(), "job"), range(4)
            )
        )
    assert made == [held[0].folder]
    for key in "abcd":
        cache.obtain(key, made.append, LocalContext(), "job")
    assert sorted(it.name for it in own_builds.iterdir() if it.is_dir()) == ["c", "d", "held"]


def test_a_test_from_a_subfolder_takes_the_whole_repository(tmp_path, monkeypatch):
    for name in (".git", "src"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "src")
    fields = between_revisions({"players": [{}]}, tmp_path / "src" / "..", "new", "old")
    assert [it["git"] for it in fields["players"]] == [str(tmp_path.resolve())] * 2


def test_a_build_may_ask_git_for_its_version(stage, folder, own_builds):  # noqa: F811
    commit(folder)
    git(folder, "tag", "-a", "v1", "-m", "One")
    build = ["sh", "-c", 'test "$(git describe --dirty)" = v1 && cp source.py bot.py']
    _, games = stage.play(job(git=folder, build=build)).checked()
    assert games and not any("forfeits" in game for game in games)
    failed = stage.play(job(source=folder, build="git describe")).job
    assert "Only a whole repository, given as `git`" in failed.error
