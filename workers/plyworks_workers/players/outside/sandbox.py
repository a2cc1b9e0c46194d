"""A command under bubblewrap: no network, no other process, and few of the machine's files."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from platformdirs import user_data_path

from plyworks_workers.host.environment import OWNER_HOME_VARIABLE
from plyworks_workers.players.errors import SettingError
from plyworks_workers.queue.files import cache_folder

WRAPPERS = 2  # Bubblewrap's own processes, above the command's.

_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache"),
)
_FOR_FINDING_LOCALHOST = ("/etc/hosts", "/etc/nsswitch.conf")
_PRIVATE_PATHS = (OWNER_HOME_VARIABLE, "PLYWORKS_PASSWORD_FILE", "PLYWORKS_TOKEN_FILE")


def sandboxed(
    command: Sequence[str],
    folder: str,
    variables: Mapping[str, str],
    *,
    root: str | None = None,
    may_write: bool = False,
    keeps_network: bool = False,
) -> list[str]:
    """It sees the system's programs, Plyworks's Python, and `root`, by default its folder.

    Run it with none of the worker's environment, which it could read from its wrappers.
    """
    if obstacle := sandbox_obstacle():
        raise SettingError(f"this worker cannot make a sandbox: {obstacle}")
    root = root or folder
    system = [*_SYSTEM, *map(str, Path("/etc").glob("java-*")), sys.base_prefix, sys.prefix]
    words = [_program(), *_ISOLATION, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    if keeps_network:
        words.append("--share-net")
        system += _FOR_FINDING_LOCALHOST
    for path in dict.fromkeys(system):
        words += ["--ro-bind-try", path, path]
    words += ["--bind" if may_write else "--ro-bind", root, root]
    for secret in _secrets_within([root, *system]):
        words += ["--tmpfs", secret] if Path(secret).is_dir() else ["--ro-bind", os.devnull, secret]
    path = os.pathsep.join([*os.get_exec_path(variables or None), folder])
    for name, value in {**variables, "PATH": path, "HOME": "/tmp", "LANG": "C.UTF-8"}.items():
        words += ["--setenv", name, value]
    return [*words, "--chdir", folder, "--", *command]


@cache
def sandbox_obstacle() -> str | None:
    if not _program():
        return "bubblewrap is not installed"
    trial = [_program(), *_ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    done = subprocess.run(trial, capture_output=True, text=True, check=False)
    return done.stderr.strip() or "bubblewrap fails" if done.returncode else None


def _program() -> str:
    return shutil.which("bwrap") or ""


def _secrets_within(folders: Sequence[str]) -> Iterator[str]:
    """A bot's folder may well be a home folder, with the cluster's data somewhere below."""
    named = [Path(os.environ[it]) for it in _PRIVATE_PATHS if os.environ.get(it)]
    for secret in (*named, user_data_path("plyworks"), cache_folder()):
        for folder in map(Path, folders):
            if secret.exists() and folder.resolve() in secret.resolve().parents:
                yield str(folder / secret.resolve().relative_to(folder.resolve()))
