"""Runs git on the submitter's machine."""

import os
import subprocess
from collections.abc import Container, Mapping
from pathlib import Path

from plyworks_engine.errors import InputError

_SECONDS = 600
# Inside one of git's hooks, these would send every command to the hook's repository.
_LOCATING = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}
# A file system monitor is a program that the repository names, and it may be somebody else's.
_GIT = ("git", "--no-replace-objects", "--no-optional-locks", "-c", "core.fsmonitor=")


def git_bytes(
    folder: Path,
    *arguments: str,
    given: bytes = b"",
    fine: Container[int] = (0,),
    env: Mapping[str, str] = {},
) -> bytes:
    """Its output. `given` is its input, and `fine` has the exit statuses that are no failure."""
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
    """Those that git writes under `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def some_of(paths: list[str]) -> str:
    """For a message."""
    named = ", ".join(f"{it!r:.80}" for it in sorted(paths)[:5])
    return f"{named} and {len(paths) - 5:,} more" if len(paths) > 5 else named
