"""A `.git` for a build that asks git for its version.

It has the commit's ancestors and their tags, but nothing of their files, and no branch, remote or
setting.
"""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from plyworks.players.git import git, git_bytes
from plyworks_workers.players.shipped.archives import File

# The same objects then make the same bytes, wherever they were read.
_PACK = ("pack-objects", "-q", "--stdout", "--window=0", "--no-reuse-object", "--compression=6")
_CONFIG = """[core]
repositoryformatversion = 1
[extensions]
objectformat = {}
"""
_WITHOUT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def history_files(repository: Path, commit: str) -> Iterator[File]:
    """None for a folder within a repository, since nothing outside that folder may travel."""
    if git(repository, "rev-parse", "--show-prefix"):
        return
    listing = ("for-each-ref", f"--merged={commit}", "--format=%(objectname) %(refname)")
    tags = git_bytes(repository, *listing, "refs/tags")
    tips = b"\n".join([commit.encode(), *tags.split()[::2], b""])
    objects = ("rev-list", "--objects", "--no-object-names")
    names = {
        *git_bytes(repository, *objects, "--filter=tree:0", "--stdin", given=tips).split(),
        *git_bytes(repository, *objects, "--filter=blob:none", "--no-walk", commit, "--").split(),
    }
    pack = git_bytes(repository, *_PACK, given=b"\n".join([*sorted(names), b""]))
    hashing = git(repository, "rev-parse", "--show-object-format")
    config = _CONFIG.format(hashing)
    refs = _replaced_trees(repository, commit) + tags
    texts = {"HEAD": f"{commit}\n".encode(), "packed-refs": refs, "config": config.encode()}
    if git(repository, "rev-parse", "--is-shallow-repository") == "true":
        texts["shallow"] = git_bytes(repository, "rev-list", "--max-parents=0", commit, "--")
    yield from _indexed(texts, pack)


def _replaced_trees(repository: Path, commit: str) -> bytes:
    """Refs by which the commit's own tree stands in for those of its parents.

    `git show -s` reads those trees, but they hold the names and hashes of deleted files.
    """
    own = git(repository, "rev-parse", f"{commit}^{{tree}}")
    parents = git(repository, "rev-parse", f"{commit}^@").split()
    trees = {git(repository, "rev-parse", f"{it}^{{tree}}") for it in parents} - {own}
    return "".join(f"{own} refs/replace/{it}\n" for it in sorted(trees)).encode()


def _indexed(texts: dict[str, bytes], pack: bytes) -> Iterator[File]:
    with tempfile.TemporaryDirectory(prefix="plyworks-") as temporary:
        top = Path(temporary)

        def run(*arguments: str, given: bytes = b"") -> bytes:
            return git_bytes(top, *arguments, given=given, env=_WITHOUT_SETTINGS)

        for name in ("objects", "refs"):
            (top / ".git" / name).mkdir(parents=True)
        for name, text in texts.items():
            (top / ".git" / name).write_bytes(text)
        run("index-pack", "--stdin", given=pack)
        run("read-tree", "HEAD")
        # Git would take a file from Git LFS for an edit, and call the version dirty.
        run("update-index", "--assume-unchanged", "-z", "--stdin", given=run("ls-files", "-z"))
        for path in top.rglob("*"):
            name = path.relative_to(top).as_posix()
            yield File(name, is_folder=True) if path.is_dir() else File(name, path.read_bytes())
