"""Notices that a thread has hung. Python cannot end a thread, so its process must then go."""

import faulthandler
import logging
import sys
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

HUNG = "it hung"  # How the cause of every hang begins.

_TICK_SECONDS = 0.5
_LAST_RESORT_SECONDS = 15
_STANDARD_ERROR = 2

_log = logging.getLogger(__name__)
_restarting = threading.Lock()


class Vitals(NamedTuple):
    thread: int
    signs: object  # Anything that changes while the thread gets on.
    limit: float  # Seconds, for which they may stay the same.


def watch(read: Callable[[], Vitals], on_hang: Callable[[str], None]) -> None:
    """Calls `on_hang` with the cause, once. Neither function may wait for the watched thread."""
    threading.Thread(target=_watch, args=[read, on_hang], daemon=True).start()


def restart_last_resort(read: Callable[[], Vitals]) -> None:
    """Native code that keeps the interpreter's lock stops the watchdog too, but not this timer."""
    with _restarting:
        seconds = read().limit + _LAST_RESORT_SECONDS
        faulthandler.dump_traceback_later(seconds, file=_STANDARD_ERROR, exit=True)


def _watch(read: Callable[[], Vitals], on_hang: Callable[[str], None]) -> None:
    # Ticks are counted and no clock is read, so that a suspended process has not hung.
    vitals, still = read(), 0.0
    while still < vitals.limit:
        restart_last_resort(read)
        time.sleep(_TICK_SECONDS)
        before, vitals = vitals, read()
        still = still + _TICK_SECONDS if vitals.signs == before.signs else 0

    stack = traceback.extract_stack(sys._current_frames()[vitals.thread])
    _log.error("this process ends, since it has hung here:\n%s", "".join(stack.format()).rstrip())
    place = f"{stack[-1].name} ({Path(stack[-1].filename).name}, line {stack[-1].lineno})"
    on_hang(f"{HUNG} for {vitals.limit:g} s in {place}")
