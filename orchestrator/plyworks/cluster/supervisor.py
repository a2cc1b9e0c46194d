"""Keeps child processes running, each in a session of its own, and ends them by their IDs."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import psutil

from plyworks_workers.queue.members import MEMBER_VARIABLE, new_member_id

# The descriptor of a pipe, to which a part may write why it ends.
CAUSE_VARIABLE = "PLYWORKS_CAUSE_FD"
CAUSE_BYTES = 512  # A write of this size to a pipe is atomic.

_STOP_SECONDS = 10
_STARTING_SECONDS = 30
_CRASHES = (signal.SIGILL, signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGABRT)
_LONGEST_PAUSE_SECONDS = 3.0
_PR_SET_PDEATHSIG = 1

_log = logging.getLogger(__name__)


@dataclass
class Part:
    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict, repr=False)
    dependants: list["Part"] = field(default_factory=list)  # They start again when it does.
    locks: tuple[int, ...] = ()  # Open files that it holds for as long as it lives.
    umask: int = -1  # By default, the supervisor's own.
    # Set by the supervisor.
    process: subprocess.Popen[bytes] | None = None
    cause_pipe: int = -1
    member_id: str = ""
    started: float = 0.0
    failed_starts: int = 0
    not_before: float = 0.0


class Death(NamedTuple):
    name: str
    member_id: str
    ending: str  # Such as "was killed by SIGKILL".
    failed_starts: int  # How often in a row the part has exited by itself soon after starting.
    cause: str  # What the part wrote to its cause pipe, if anything.


class Supervisor:
    def __init__(self, on_death: Callable[[Death], None]) -> None:
        self.parts: list[Part] = []
        self.is_told_to_stop = False
        self._on_death = on_death
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._note_stop)

    def tend(self) -> bool:
        """Starts every part that is not running, and returns whether it started any."""
        started_any = False
        for part in self.parts:
            if part.process is not None and part.process.poll() is not None:
                self._handle_exit(part, part.process)
            if part.process is None and time.monotonic() >= part.not_before:
                try:
                    self._start(part)
                    started_any = True
                except OSError as error:  # Such as no memory, just after a part was killed for it.
                    _log.warning("the %s cannot be started: %s", part.name, error)
                    part.not_before = time.monotonic() + _LONGEST_PAUSE_SECONDS
        return started_any

    def running(self) -> list[psutil.Process]:
        """The parts' processes, in the order in which the parts were added."""
        return [psutil.Process(part.process.pid) for part in self.parts if part.process]

    def stop(self) -> None:
        """Ends the parts in reverse order. Parts with the same name are ended together."""
        for name in dict.fromkeys(part.name for part in reversed(self.parts)):
            children = [part.process for part in self.parts if part.process and part.name == name]
            end_processes(psutil.Process(it.pid) for it in children if it.returncode is None)
            for part in self.parts:
                if part.process and part.name == name:
                    _take_cause(part)
        self.parts = []

    def _start(self, part: Part) -> None:
        part.member_id, part.started = new_member_id(), time.monotonic()
        ours, its = os.pipe()
        own_variables = {MEMBER_VARIABLE: part.member_id, CAUSE_VARIABLE: str(its)}
        try:
            part.process = subprocess.Popen(
                part.command,
                env=os.environ | part.environment | own_variables,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
                pass_fds=(*part.locks, its),
                umask=part.umask,
                preexec_fn=_end_with_parent,
            )
            part.cause_pipe = os.dup(ours)
        finally:
            os.close(ours)
            os.close(its)

    def _handle_exit(self, part: Part, process: subprocess.Popen[bytes]) -> None:
        _kill_session(process.pid)
        ending = describe_exit(process.returncode)
        is_own_fault = process.returncode > 0 or -process.returncode in _CRASHES
        failed = is_own_fault and time.monotonic() - part.started < _STARTING_SECONDS
        part.failed_starts = part.failed_starts + 1 if failed else 0
        cause = _take_cause(part)
        pause = min(0.25 + part.failed_starts * 0.5, _LONGEST_PAUSE_SECONDS)
        part.process, part.not_before = None, time.monotonic() + pause
        self._on_death(Death(part.name, part.member_id, ending, part.failed_starts, cause))
        _log.warning("the %s with pid %d %s, and is started again", part.name, process.pid, ending)
        for dependant in part.dependants:
            if dependant.process:
                dependant.process.kill()

    def _note_stop(self, *_: object) -> None:
        self.is_told_to_stop = True


def _take_cause(part: Part) -> str:
    os.set_blocking(part.cause_pipe, False)  # A process that it started may hold the other end.
    with os.fdopen(part.cause_pipe, "rb", buffering=0) as pipe:
        return (pipe.read(CAUSE_BYTES) or b"").decode(errors="replace")


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"was killed by signal {-status}"


def end_processes(leaders: Iterable[psutil.Process]) -> None:
    """Sends each process SIGTERM, waits, and then kills the rest of its session and descendants."""
    asked, descendants = [], []
    for leader in leaders:
        with suppress(psutil.NoSuchProcess):
            descendants += leader.children(recursive=True)
            leader.terminate()
            leader.resume()
            asked.append(leader)
    await_exits(asked, _STOP_SECONDS)
    for leader in asked:
        _kill_session(leader.pid)
    for process in descendants:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    await_exits([*asked, *descendants], _STOP_SECONDS)


def await_exits(processes: list[psutil.Process], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while processes := [process for process in processes if not _has_exited(process)]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def _has_exited(process: psutil.Process) -> bool:
    try:
        process.wait(0)  # Also reaps a child of ours.
    except psutil.TimeoutExpired:
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE and process.ppid() != os.getpid()
    return True


def _kill_session(leader_pid: int) -> None:
    """Kills a part's whole session. Its process group would miss Ray's workers, which leave it."""
    for pid in psutil.pids():
        with suppress(ProcessLookupError, PermissionError):
            if pid and os.getsid(pid) == leader_pid:
                os.kill(pid, signal.SIGKILL)


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
