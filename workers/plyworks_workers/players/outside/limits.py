"""Enforces limits on the memory, threads and processes of a bot and its descendants.

The system's rlimits do not fit. The memory limit counts address space, of which Java and Go reserve
far more than they use. The process limit counts all of a user's processes.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from plyworks_workers.players.settings import Player

_WATCH_SECONDS = 0.05
_LISTS_CHILDREN = Path("/proc/thread-self/children").exists()


class ResourceLimits(NamedTuple):
    memory_mb: int | None
    threads: int | None
    processes: int | None
    wrappers: int = 0  # The levels of sandbox processes above the bot, which are not counted.

    @classmethod
    def of(cls, player: Player, wrappers: int) -> "ResourceLimits | None":
        limits = player.get("memory_mb"), player.get("threads"), player.get("processes")
        return cls(*limits, wrappers) if any(limits) else None


class LimitMonitor:
    """Polls a bot's process tree in a thread, and ends the bot when it exceeds a limit."""

    def __init__(self, reaper: int, allowance: ResourceLimits, end_it: Callable[[], None]) -> None:
        self.breach: str | None = None
        self._reaper = reaper
        self._allowance = allowance
        self._end_it = end_it
        self._dismissed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def dismiss(self) -> None:
        self._dismissed.set()

    def inspect(self) -> None:
        if self.breach is None and (breach := self._find_breach()):
            self.breach = breach
            self._end_it()

    def _watch(self) -> None:
        while self.breach is None and not self._dismissed.wait(_WATCH_SECONDS):
            self.inspect()

    def _find_breach(self) -> str | None:
        allowance, family = self._allowance, self._process_tree()
        counts = {"processes": len(family), "threads": _total(family, psutil.Process.num_threads)}
        for what, count in counts.items():
            if (limit := getattr(allowance, what)) and count > limit:
                return f"it had {count:,} {what}, and its limit is {limit:,}"
        if allowance.memory_mb:
            used = _total(family, lambda it: it.memory_info().rss)
            if used > allowance.memory_mb << 20 and len(family) > 1:
                used = _total(family, _share_of_memory)
            if used > allowance.memory_mb << 20:
                return (
                    f"it used {used >> 20:,} MB of memory, and its limit is {allowance.memory_mb:,}"
                )
        return None

    def _process_tree(self) -> list[psutil.Process]:
        family, generation, depth = [], [self._reaper], 0
        while generation := [child for parent in generation for child in _children(parent)]:
            depth += 1
            for pid in generation if depth > self._allowance.wrappers else ():
                with suppress(psutil.Error):
                    if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
                        family.append(process)
        return family


def _children(pid: int) -> list[int]:
    found: list[int] = []
    with suppress(OSError, psutil.Error):
        if not _LISTS_CHILDREN:  # This way reads every process of the machine.
            return [it.pid for it in psutil.Process(pid).children()]
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with suppress(OSError):
                found += map(int, (thread / "children").read_text().split())
    return found


def _share_of_memory(process: psutil.Process) -> int:
    """The proportional set size. It is slower to read than RSS, but counts shared pages once."""
    try:
        memory = process.memory_full_info()
    except psutil.AccessDenied:  # On macOS, and on Linux for a process that forbids tracing.
        return int(process.memory_info().rss)
    return int(getattr(memory, "pss", memory.uss))


def _total(family: list[psutil.Process], measure: Callable[[psutil.Process], int]) -> int:
    total = 0
    for process in family:
        with suppress(psutil.Error):
            total += measure(process)
    return total
