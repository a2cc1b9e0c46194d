"""Which files a bot's `git` revision and its `source` folder ship."""

import base64
import hashlib
import shutil

import pytest

from plyworks.players.sources import with_its_files
from plyworks_engine.errors import InputError
from plyworks_workers.players.shipped.archives import MAX_BYTES, read_packed
from tests.support.repositories import commit, git, needs_git

LOCAL_SUBMODULES = ("-c", "protocol.file.allow=always")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def packed(folder, **keys):
    entry = with_its_files({"name": "mine", **keys}, folder)
    files = read_packed(base64.b64decode(entry["source_data"]))
    return {it.name: it for it in files if not it.is_folder}


def shipped(folder, **keys):
    return {name: it.content.decode() for name, it in packed(folder, **keys).items()}


def pointer(content, size=None):
    digest = hashlib.sha256(content.encode()).hexdigest()
    text = f"oid sha256:{digest}\nsize {size or len(content)}\n"
    return digest, f"version https://git-lfs.github.com/spec/v1\n{text}"


def test_attributes_and_configuration_do_not_change_a_commit(tmp_path):
    attributes = "data export-ignore\nid export-subst ident\n*.bat eol=crlf\n*.up filter=up\n"
    files = {".gitattributes": attributes, "data/a": "1\n", "id": "$Format:%H$ $Id$\n"}
    files |= {"run.sh": "#!/bin/sh\n", "a.bat": "a\n", "a.up": "a\n", "é \t\n.txt": "", "link": ""}
    write(tmp_path, files)
    (tmp_path / "run.sh").chmod(0o755)
    (tmp_path / "link").unlink()
    (tmp_path / "link").symlink_to("data/a")
    commit(tmp_path)
    for setting in ("core.autocrlf=true", "filter.up.smudge=tr a A", "tar.umask=0177"):
        git(tmp_path, "config", *setting.split("="))
    assert shipped(tmp_path, git=".") == shipped(tmp_path, git=tmp_path.as_uri()) == files
    found = packed(tmp_path, git=".")
    assert [name for name, it in found.items() if it.is_executable] == ["run.sh"]
    assert found["link"].link == "data/a"
    assert shipped(tmp_path, git="data") == {"a": "1\n"}


def test_a_hooks_variables_do_not_choose_the_repository(tmp_path, monkeypatch):
    for name in "ab":
        commit(write(tmp_path / name, {name: ""}))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "b" / ".git"))
    assert shipped(tmp_path, git="a") == {"a": ""}


@pytest.fixture
def nested(tmp_path):
    """A bot whose submodule has one of its own, and has moved on since it was recorded."""
    commit(write(tmp_path / "core", {"c": "core"}))
    for outer, inner, path in (("lib", "core", "core"), ("bot", "lib", "src/lib")):
        commit(write(tmp_path / outer, {"main": outer}))
        git(tmp_path / outer, *LOCAL_SUBMODULES, "submodule", "add", f"../{inner}", path)
        commit(tmp_path / outer)
    git(tmp_path / "bot", *LOCAL_SUBMODULES, "submodule", "update", "--init", "--recursive")
    for folder in ("lib", "bot/src/lib"):
        commit(write(tmp_path / folder, {"main": "later"}))
    return tmp_path / "bot"


def test_submodules_come_at_their_recorded_commits(nested):
    expected = {"lib/main": "lib", "lib/core/c": "core"}
    assert shipped(nested, git="src").items() >= expected.items()
    git(nested, "rm", "-rf", "src/lib")
    commit(nested)
    shutil.rmtree(nested.parent / "lib")
    assert shipped(nested, git=".", rev="HEAD~")["src/lib/main"] == "lib"


def test_a_missing_submodule_is_cloned_where_git_allows_that(nested, monkeypatch):
    with pytest.raises(InputError, match=r"submodule 'src/lib' cannot be had.*not allowed"):
        shipped(nested, git=nested.as_uri())
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    assert shipped(nested, git=nested.as_uri()) == shipped(nested, git=".")


def test_a_submodule_that_nothing_declares_is_refused(tmp_path):
    commit(write(tmp_path / "lib", {"a": ""}))
    commit(write(tmp_path, {"b": ""}))
    assert shipped(tmp_path, git=".") == {"lib/a": "", "b": ""}
    shutil.rmtree(tmp_path / "lib")
    with pytest.raises(InputError, match=r"submodule 'lib' cannot be had.*no URL"):
        shipped(tmp_path, git=".")


def test_an_lfs_file_has_its_content_or_is_refused(tmp_path):
    digest, text = pointer("weights")
    commit(write(tmp_path, {"net.bin": text}))
    stored = f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}"
    with pytest.raises(InputError, match=r"'net\.bin' is in Git LFS"):
        shipped(tmp_path, git=".")
    with pytest.raises(InputError, match="does not have its hash"):
        shipped(write(tmp_path, {stored: "damaged"}), git=".")
    assert shipped(write(tmp_path, {stored: "weights"}), git=".") == {"net.bin": "weights"}
    commit(write(tmp_path, {"net.bin": pointer("", MAX_BYTES + 1)[1]}))
    with pytest.raises(InputError, match="limit of 100 MB"):
        shipped(tmp_path, git=".")


def test_a_name_of_both_a_tag_and_a_branch_is_refused(tmp_path):
    commit(write(tmp_path, {"a": "tag"}))
    git(tmp_path, "tag", "-a", "idea", "-m", "One")
    git(tmp_path, "branch", "idea")
    assert shipped(tmp_path, git=".", rev="idea") == {"a": "tag"}
    git(tmp_path, "branch", "-f", "idea", commit(write(tmp_path, {"a": "branch"})))
    for end in ("", "~0"):
        with pytest.raises(InputError, match=f"refs/tags/idea{end} or refs/heads/idea{end}"):
            shipped(tmp_path, git=".", rev=f"idea{end}")
    assert shipped(tmp_path, git=".", rev="refs/heads/idea") == {"a": "branch"}
    with pytest.raises(InputError, match="no revision"):
        shipped(tmp_path, git=".", rev="^HEAD")


FILES = {".gitignore": "*.key\nout/\n", "bot.py": "", "a/.gitignore": "b\n!c.key\n", "a/c.key": ""}
IGNORED = {".env": "", "a/.env.local": "", ":(x.key": "", "a/b": "", "out/bot": "", "out/x/n": ""}


@pytest.mark.parametrize("place", ["none", "top", "inside", "ignored", "broken", "nested"])
@needs_git
def test_a_source_leaves_ignored_files_and_secrets_behind(tmp_path, place):
    folder = write(tmp_path / "bots" / "mine", FILES | IGNORED)
    if place in ("top", "nested"):
        git(folder, "init")
    if place in ("inside", "ignored", "nested"):
        git(write(tmp_path, {".gitignore": "bots/" * (place == "ignored")}), "init")
    if place == "broken":
        write(folder, {".git": "gitdir: ../gone"})
    assert shipped(tmp_path, source=folder) == FILES
    assert shipped(tmp_path, source="bots") == {f"mine/{name}": it for name, it in FILES.items()}


def test_a_repositorys_own_rules_count_and_tracked_files_travel(tmp_path):
    commit(write(tmp_path, {"mine/kept.key": ""}))
    write(tmp_path, {".gitignore": "*.key", ".git/info/exclude": "notes"})
    write(tmp_path / "mine", {"new.key": "", "notes": "", "new": ""})
    assert shipped(tmp_path, source="mine") == {"kept.key": "", "new": ""}


def test_a_plain_folder_needs_no_git_and_keeps_its_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert shipped(write(tmp_path, {"bot": "", ".env": "KEY=1"}), source=".") == {"bot": ""}


@pytest.mark.parametrize(
    ("include", "added"),
    [
        (["out/x/n"], {"out/x/n"}),
        (["out"], {"out/bot", "out/x/n"}),
        (["*"], IGNORED.keys() - {".env", "a/.env.local"}),
        (".env", {".env"}),
    ],
)
@needs_git
def test_include_ships_what_is_ignored(tmp_path, include, added):
    write(tmp_path, FILES | IGNORED)
    assert shipped(tmp_path, source=".", include=include).keys() == FILES.keys() | added


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"command": "./out/bot"}, r"needs 'out/bot'.*include = \[\"out/bot\"\]"),
        ({"command": ["python", "../bot.py", "--net=b"], "cwd": "a"}, "needs 'a/b'"),
        ({"include": ["*.bin"]}, "nothing in it matches"),
        ({"include": ["../x"]}, "must be a path within it"),
        ({"include": [1]}, "must be a list of paths"),
        ({"source": "all"}, "all of its files are ignored"),
    ],
)
@needs_git
def test_a_source_that_would_lack_its_files_is_refused(tmp_path, keys, message):
    write(tmp_path, FILES | IGNORED | {"all/.gitignore": "*", "all/bot": ""})
    with pytest.raises(InputError, match=message):
        shipped(tmp_path, **{"source": "."} | keys)


@needs_git
def test_a_build_may_make_the_command_and_the_rest_is_named(tmp_path):
    entry = {"name": "mine", "source": ".", "build": "make", "command": "out/bot"}
    (note,) = with_its_files(entry, write(tmp_path, FILES | IGNORED))["source_notes"]
    assert "'.env', ':(x.key', 'a/.env.local', 'a/b', 'out'" in note
