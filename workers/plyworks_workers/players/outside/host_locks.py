"""Locks by which one machine's workers share what only one game can use, such as a bot's port."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256

import psutil

from plyworks_workers.host.environment import cache_folder
from plyworks_workers.protocol.context import Context

ADDRESS = "address "  # The prefix of the lock of a bot that runs by itself at an address.


class HostLock:
    """A held lock.

    Its file records the holder's pid, and the last job in which the bot answered.
    """

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        text = os.pread(descriptor, 200, 0).decode(errors="replace")
        self.holder, _, self.answered_in = text.strip().partition(" ")

    def write(self, answered_in: str) -> None:
        os.pwrite(self._descriptor, f"{os.getpid()} {answered_in}".encode().ljust(200), 0)


@contextmanager
def host_lock(name: str, context: Context) -> Iterator[HostLock]:
    """Waits for the named lock. The system releases it if its holder is killed."""
    from filelock import lock_descriptor  # Few jobs need it, and it is slow to import.

    cache = cache_folder()
    (cache / "turns").mkdir(mode=0o700, parents=True, exist_ok=True)
    path = cache / "turns" / sha256(name.encode()).hexdigest()[:32]
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        while not lock_descriptor(descriptor, blocking=False):
            # A suspended worker asks its bot nothing, though it keeps the ports that it opened.
            if name.startswith(ADDRESS) and _is_suspended(HostLock(descriptor).holder):
                break
            context.stopped.wait(0.01)
            context.raise_if_stopped()
        turn = HostLock(descriptor)
        turn.write(turn.answered_in)
        yield turn
    finally:
        os.close(descriptor)


def _is_suspended(pid: str) -> bool:
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_STOPPED
    except (psutil.Error, ValueError):
        return False
