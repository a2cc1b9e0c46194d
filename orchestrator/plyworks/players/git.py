"""Runs git on the submitter's machine, and makes a `.git` for builds that ask for their version.

That `.git` holds the commit's ancestors and their tags. It holds none of the ancestors' files, and
no branch, remote or setting.
"""

import os
import subprocess
import tempfile
from collections.abc import Container, Iterator, Mapping
from pathlib import Path

from plyworks_engine.errors import InputError
from plyworks_workers.players.shipped.archives import File

_SECONDS = 600
# Inside one of git's hooks, these would send every command to the hook's repository.
_LOCATING = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}
# A file system monitor is a program that the repository names, and it may be somebody else's.
_GIT = ("git", "--no-replace-objects", "--no-optional-locks", "-c", "core.fsmonitor=")

# The same objects then make the same bytes, wherever they were read.
_PACK = ("pack-objects", "-q", "--stdout", "--window=0", "--no-reuse-object", "--compression=6")
_CONFIG = """[core]
repositoryformatversion = 1
[extensions]
objectformat = {}
"""
_WITHOUT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git_bytes(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    fine: Container[int] = (0,),
    env: Mapping[str, str] = {},
) -> bytes:
    """Runs git and returns its output.

    `given` is its input, and `fine` lists the exit statuses that count as success.
    """
    variables = {name: it for name, it in os.environ.items() if name not in _LOCATING} | dict(env)
    if is_bare(folder):  # Git's copy of a removed submodule names a work tree that is gone.
        variables["GIT_WORK_TREE"] = "."
    try:
        done = subprocess.run(
            [*_GIT, "-C", str(folder), *arguments],
            input=given,
            capture_output=True,
            env=variables,
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise InputError("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise InputError(f"git took more than {_SECONDS} s") from None
    if done.returncode not in fine:
        raise InputError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")[:500])
    return done.stdout


def git(folder: Path, *arguments: str, fine: Container[int] = (0,)) -> str:
    return os.fsdecode(git_bytes(folder, *arguments, fine=fine)).removesuffix("\n")


def is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir()


def records(output: bytes) -> list[str]:
    """Splits the output that git writes with `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def some_of(paths: list[str]) -> str:
    """Names the first five paths, for an error message."""
    named = ", ".join(f"{it!r:.80}" for it in sorted(paths)[:5])
    return f"{named} and {len(paths) - 5:,} more" if len(paths) > 5 else named


def history_files(repository: Path, commit: str) -> Iterator[File]:
    """The files of the `.git` to ship.

    A subfolder of a repository gets none, since nothing outside it may be shipped.
    """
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
    """Replace refs that substitute the commit's own tree for its parents' trees.

    `git show -s` reads the parents' trees, but shipping them would reveal the names and hashes of
    deleted files.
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
