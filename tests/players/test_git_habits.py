"""Places and revisions as git's users write them, and builds that ask git for their version."""

import base64

import pytest

from plyworks.players.sources import with_its_files
from plyworks_engine.errors import InputError
from plyworks_workers.players.shipped.archives import unpack
from tests.players.test_sources import shipped, write
from tests.support.repositories import commit, git
from tests.tournaments.test_revisions import submitted


@pytest.fixture
def bot(tmp_path, monkeypatch):
    """Two commits on `main`, and a third that only a pull request has."""
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    folder = tmp_path / "bot"
    git(tmp_path, "init", "-b", "main", "bot")
    for text in ("first", "second", "proposed"):
        commit(write(folder, {"bot.py": text}))
    git(folder, "update-ref", "refs/pull/7/head", "HEAD")
    git(folder, "reset", "--hard", "HEAD~")
    return folder


def test_a_url_has_the_revisions_of_a_clone_and_its_other_refs(bot):
    for revision, text in {
        "origin/main": "second",
        "origin/HEAD~1": "first",
        "refs/pull/7/head": "proposed",
        "pull/7/head~2": "first",
        git(bot, "rev-parse", "pull/7/head"): "proposed",
    }.items():
        assert shipped(bot, git=bot.as_uri(), rev=revision) == {"bot.py": text}
    with pytest.raises(InputError, match="no revision 'refs/pull/8/head'"):
        shipped(bot, git=bot.as_uri(), rev="refs/pull/8/head")


def test_a_pull_request_is_tested_against_its_base(bot):
    job, _ = submitted(bot.as_uri(), "refs/pull/7/head", "origin/main")
    assert job.settings["programs"] == git(bot, "rev-parse", "pull/7/head", "main").split()


def test_what_a_clone_lacks_comes_with_its_remedy(bot, tmp_path):
    git(bot, "branch", "idea")
    git(tmp_path, "clone", "--depth=1", bot.as_uri(), "shallow")
    git(tmp_path, "clone", bot.as_uri(), "whole")
    for place, revision, remedy in [
        ("shallow", "HEAD~1", "git fetch --unshallow"),
        ((tmp_path / "shallow").as_uri(), "HEAD~1", "git fetch --unshallow"),
        ("whole", "idea~1", "write 'origin/idea~1'"),
        ("whole", "pull/7/head", "fetch it first"),
    ]:
        with pytest.raises(InputError, match=remedy):
            shipped(tmp_path, git=place, rev=revision)


@pytest.mark.parametrize("place", ["myhost:me/bot.git", "me@myhost:bot", "myhost:/srv/bot"])
def test_a_colon_before_any_slash_makes_a_url(bot, tmp_path, monkeypatch, place):
    settings = write(tmp_path, {"settings": f'[url "{bot.as_uri()}"]\ninsteadOf = {place}\n'})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings / "settings"))
    entry = with_its_files({"git": place}, tmp_path)
    assert (entry["origin"], entry["commit"]) == ("url", git(bot, "rev-parse", "main"))


def test_a_folder_may_have_a_colon(bot, tmp_path):
    bot.rename(tmp_path / "v:2")
    assert "origin" not in with_its_files({"git": "v:2"}, tmp_path)
    for place in ("./v:3", "C:\\bots\\mine"):
        with pytest.raises(InputError, match="there is no folder"):
            shipped(tmp_path, git=place)


def unpacked(place, folder):
    entry = with_its_files({"git": place, "build": "make"}, folder.parent)
    unpack(base64.b64decode(entry["source_data"]), folder)
    return folder


def test_a_build_gets_the_answers_that_git_gives_its_author(bot, tmp_path):
    git(bot, "tag", "-a", "v1.0", "-m", "One", "HEAD~")
    git(bot, "tag", "light")
    commit(write(bot, {"src/more": ""}))
    git(bot, "merge", "pull/7/head", "-m", "Take the proposal")
    git(tmp_path, "clone", "--depth=2", bot.as_uri(), "shallow")
    for own in (bot, tmp_path / "shallow"):
        copy = unpacked(own, tmp_path / f"built-{own.name}")
        for question in (
            "describe --always --dirty",
            "describe --always --tags --long",
            "rev-list --count HEAD",
            "show -s --format=%h,%cd",
            "status --porcelain",
        ):
            assert git(copy, *question.split()) == git(own, *question.split())
    assert git(tmp_path / "built-bot", "describe").startswith("v1.0-4-g")


def test_no_old_content_travels_nor_anything_from_around_a_folder(bot, tmp_path):
    commit(write(bot, {"src/more": ""}))
    copy = unpacked(bot, tmp_path / "whole")
    kinds = git(copy, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()
    assert sorted(kinds) == ["commit"] * 3 + ["tree"] * 2
    assert [it.name for it in unpacked(bot / "src", tmp_path / "part").iterdir()] == ["more"]


def test_a_deleted_file_leaves_neither_its_name_nor_its_hash(bot, tmp_path):
    commit(write(bot, {"pin.txt": "1234"}))
    (bot / "pin.txt").unlink()
    commit(write(bot, {"bot.py": "third"}))
    copy = unpacked(bot, tmp_path / "copy")
    listing = git(copy, "--no-replace-objects", "cat-file", "--batch-all-objects", "--batch-check")
    trees = [it.split()[0] for it in listing.splitlines() if " tree " in it]
    assert trees == [git(bot, "rev-parse", "HEAD^{tree}")]
    assert git(copy, "show", "-s", "--format=%h") == git(bot, "show", "-s", "--format=%h")
