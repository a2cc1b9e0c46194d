"""Runs a command under bubblewrap, which hides the network, other processes and most files."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from plyworks_workers.host.environment import (
    BOTS_VARIABLE,
    OWNER_HOME_VARIABLE,
    cache_folder,
    expanded,
)
from plyworks_workers.players.errors import SettingError
from plyworks_workers.players.outside.environment import (
    completed,
    toolchain_paths,
    toolchain_variables,
)
from plyworks_workers.players.outside.process import BotProcess

WRAPPERS = 2  # Bubblewrap's own processes, above the command's.

_ISOLATION = ("--unshare-all", "--die-with-parent", "--cap-drop", "ALL")
_FOR_NETWORKS = (
    *("/etc/hosts", "/etc/nsswitch.conf", "/etc/resolv.conf", "/etc/ssl/certs"),
    *("/etc/ssl/cert.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/ca-certificates"),
)
_PRIVATE_PATHS = (
    *(OWNER_HOME_VARIABLE, BOTS_VARIABLE),
    *("PLYWORKS_HOME", "PLYWORKS_PASSWORD_FILE", "PLYWORKS_TOKEN_FILE"),
)
_PRIVATE_AT_HOME = (
    *(".ssh", ".gnupg", ".aws", ".kube", ".docker", ".config", ".netrc", ".git-credentials"),
    *(".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml"),
)
_IN_A_CONTAINER = "a container needs the settings in docs/deployment.md, under Shipped bots"
# Bubblewrap's messages name the system call that failed, and not what forbade it.
_REMEDIES = {
    "RTM_NEWADDR|setting up uid map": (
        "AppArmor does this from Ubuntu 24.04, until `sudo sysctl "
        "kernel.apparmor_restrict_unprivileged_userns=0` or a profile for bwrap allows it"
    ),
    "mount proc": (
        f"parts of /proc are hidden: {_IN_A_CONTAINER}, and a systemd unit must do without "
        "ProtectKernelTunables, ProtectKernelLogs and ProtectHostname"
    ),
    "new namespace|make / slave": (
        "the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone must not be 0, "
        f"and {_IN_A_CONTAINER}"
    ),
    "Function not implemented": "a systemd unit must do without DynamicUser and RestrictSUIDSGID",
}


class Sandbox(NamedTuple):
    """A sandbox that shows its `root`, and the toolchains that the variables in `locating` name."""

    locating: Mapping[str, str]
    root: str
    mount: Sequence[str]  # Bubblewrap's options that put the root there, less the destination.
    home: str = "/tmp"
    keeps_network: bool = False

    def start(
        self,
        command: Sequence[str],
        folder: str,
        variables: Mapping[str, str],
        keeps_lines: bool,
        network: int | None = None,
    ) -> BotProcess:
        if obstacle := sandbox_obstacle():
            raise SettingError(f"this worker cannot make a sandbox: {obstacle}")
        words = [*_ISOLATION, *self._files(), "--chdir", folder]
        inside = {**toolchain_variables(self.locating), **variables, "HOME": self.home}
        inside |= {"TMPDIR": "/tmp", "XDG_CACHE_HOME": f"{self.home}/.cache"}
        for name, value in completed(inside, folder).items():
            words += ["--setenv", name, value]
        # Every user can read a command line, and bubblewrap itself must not obey LD_PRELOAD.
        with tempfile.TemporaryFile() as options:
            options.write(b"".join(os.fsencode(word) + b"\0" for word in words))
            options.seek(0)
            wrapped = [_program(), "--args", str(options.fileno()), "--", *command]
            return BotProcess(wrapped, folder, {}, keeps_lines, network, [options.fileno()])

    def _files(self) -> Iterator[str]:
        yield from ("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp")
        shown = toolchain_paths(self.locating)
        for path in map(str, shown):
            yield from ("--ro-bind-try", path, path)
        if self.keeps_network:
            yield "--share-net"
            for path in _FOR_NETWORKS:
                yield from ("--ro-bind-try", path, path)
        secrets = _secrets(shown)
        yield from _hiding(secrets, shown)
        yield from (*self.mount, self.root)
        yield from _hiding(secrets, [Path(self.root)])


@cache
def sandbox_obstacle() -> str | None:
    if not _program():
        return "bubblewrap is not installed"
    failure = _failure()
    for sign, remedy in _REMEDIES.items():
        if failure and re.search(sign, failure):
            return f"{failure} ({remedy})"
    return failure


@cache
def has_overlays(folder: Path) -> bool:
    """Whether overlays work here. They need bubblewrap 0.11, Linux 5.11 and a fit file system."""
    return not _failure("--overlay-src", str(folder), "--tmp-overlay", str(folder))


def _failure(*options: str) -> str | None:
    trial = [_program(), *_ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", *options, "true"]
    done = subprocess.run(trial, capture_output=True, text=True, check=False)
    return done.stderr.strip() or "bubblewrap fails" if done.returncode else None


def _program() -> str:
    return shutil.which("bwrap") or ""


def _secrets(shown: Sequence[Path]) -> list[Path]:
    named = [expanded(os.environ[it]) for it in _PRIVATE_PATHS if os.environ.get(it)]
    named += [user_data_path("plyworks"), cache_folder()]
    named += [expanded(f"~/{it}") for it in _PRIVATE_AT_HOME]
    named += [it / ".env" for it in shown]  # A project's folder may be on the PATH.
    return sorted({it.resolve() for it in filter(os.path.exists, named)}, reverse=True)


def _hiding(secrets: Sequence[Path], folders: Sequence[Path]) -> Iterator[str]:
    """Bubblewrap's options that hide secrets within shown folders.

    A bot's folder may be a home folder, with the cluster's data somewhere below it.
    """
    for folder in folders:
        prefix = os.path.realpath(folder).rstrip("/") + "/"
        for secret in secrets:
            if str(secret).startswith(prefix):
                place = str(folder / str(secret).removeprefix(prefix))
                yield from ("--tmpfs",) if secret.is_dir() else ("--ro-bind", os.devnull)
                yield place
