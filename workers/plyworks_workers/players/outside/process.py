"""A bot's program, run under a reaper, with bounds on all that it writes."""

import marshal
import os
import re
import select
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.outside.limits import LimitMonitor, ResourceLimits
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.record import Listener

MAX_LINE_BYTES = 2**16
MAX_OUTPUT_BYTES = 4 * 2**20  # On each stream, for each move.
STDERR_TAIL = 2_000  # Characters.

_NOISY_BYTES = 2**17  # A bot that has written this much and no move is flooding, not thinking.
_READ_BYTES = 2**16
_OUTPUTS = 3  # Standard output, standard error and the reaper's reports.
_STEPS_TO_AWAIT_AN_EXIT = 100
_REAPER = str(Path(__file__).with_name("reaper.py"))
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class ReaperLost(RuntimeError):
    """Something else killed a bot and its reaper. The game must be played again."""


class BotProcess:
    def __init__(
        self,
        command: Sequence[str],
        folder: str,
        environment: Mapping[str, str],
        keeps_lines: bool,
        network: int | None = None,
        descriptors: Sequence[int] = (),
    ) -> None:
        """Starts the command under a reaper.

        Without `keeps_lines`, its standard output is counted and discarded. `network` is the pid of
        a process whose network namespace it joins. It inherits `descriptors`, and only the
        variables of `environment`.
        """
        self._line, theirs = socket.socketpair()
        with theirs:
            self._reaper = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", _REAPER, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"},
                pass_fds=[theirs.fileno(), *descriptors],
                start_new_session=True,
            )
        self._line.sendall(marshal.dumps((list(command), folder, dict(environment), network)))
        assert self._reaper.stdin and self._reaper.stdout and self._reaper.stderr
        self._pipes = self._reaper.stdin, self._reaper.stdout, self._reaper.stderr
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        self._reports = self._line.fileno()
        self.outputs = {self._stdout, self._stderr, self._reports}  # Those still open.
        for descriptor in (self._stdin, *self.outputs):
            os.set_blocking(descriptor, False)
        self.poller = select.poll()
        for descriptor in self.outputs:
            self.poller.register(descriptor, select.POLLIN)

        self._keeps_lines = keeps_lines
        self._lines: deque[bytes] = deque()
        self._partial_line = self._tail = self._report = b""
        self._written = {self._stdout: 0, self._stderr: 0}
        self._monitor: LimitMonitor | None = None
        self.listener: Listener | None = None
        self.files: object = None  # Keeps its working copy from being removed while it runs.

    def enforce(self, allowance: ResourceLimits) -> None:
        self._monitor = LimitMonitor(self._reaper.pid, allowance, self._tell_reaper_to_end)

    def raise_if_over_limit(self) -> None:
        if self._monitor:
            self._monitor.inspect()
            if self._monitor.breach:
                raise Misconduct("over limit", self._monitor.breach, is_fatal=True)

    @property
    def stderr_tail(self) -> str:
        text = self._tail.decode(errors="replace").replace("\r\n", "\n")
        return _CONTROL_CHARACTERS.sub("\ufffd", text).strip()[-STDERR_TAIL:]

    @property
    def has_ended(self) -> bool:
        return self._reports not in self.outputs

    @property
    def exit_status(self) -> int | None:
        """The exit status, which is negative for a signal.

        It is None if the bot runs or never ran.
        """
        status = self._reported("ended")
        return None if status is None or self._reported("failed") else int(status)

    def send(self, text: str, wait: Wait) -> None:
        if self.listener:
            self.listener("in", text)
        data = f"{text}\n".encode()
        while data:
            try:
                data = data[os.write(self._stdin, data) :]
            except BlockingIOError:
                wait.until_ready(self._stdin, select.POLLOUT)
            except BrokenPipeError:
                return  # Reading its answer will show how it ended.

    @property
    def has_line(self) -> bool:
        """Whether `next_line` has no need to wait for more output."""
        return bool(self._lines) or self._stdout not in self.outputs or self.has_ended

    def next_line(self, wait: Wait) -> str:
        while not self._lines:
            if len(self.outputs) < _OUTPUTS:
                self._raise_if_mute(wait)
            wait.step()
        return self._lines.popleft().decode("utf-8", "replace").lstrip("\ufeff").strip()

    def _raise_if_mute(self, wait: Wait) -> None:
        self.raise_if_ended()
        if self._stdout not in self.outputs:
            for _ in range(_STEPS_TO_AWAIT_AN_EXIT):
                if not wait.is_over:
                    wait.step()
                self.raise_if_ended()
            raise Misconduct("crash", "it closed its standard output", is_fatal=True)

    def begin_turn(self) -> None:
        """Discards what the bot wrote out of turn, and resets its output limit."""
        self._written = {self._stdout: 0, self._stderr: 0}
        if ready := self.poller.poll(0):
            self.read(dict(ready))
        self._lines.clear()

    def read(self, ready: Container[int]) -> None:
        if self._stdout in ready:
            self._read_output(self._stdout)
        if self._stderr in ready:
            self._read_output(self._stderr)
        if self._reports in ready:
            self._report += self._take(self._reports)
            if self.has_ended:
                while self._read_output(self._stderr) or self._read_output(self._stdout):
                    pass

    def raise_if_ended(self) -> None:
        if not self.has_ended:
            return
        self.raise_if_over_limit()
        if cause := self._reported("failed"):
            raise Misconduct("crash", cause, is_fatal=True)
        if self.exit_status is None:
            raise ReaperLost("the process that watches over a bot was ended from outside")
        raise Misconduct("crash", _describe_exit(self.exit_status), is_fatal=True)

    def raise_if_noisy(self, limit: int = _NOISY_BYTES) -> None:
        for descriptor, name in ((self._stdout, "output"), (self._stderr, "error")):
            if (count := self._written[descriptor]) > limit:
                detail = f"it wrote {count:,} bytes to standard {name} without giving its answer"
                raise Misconduct("flood", detail, is_fatal=True)

    def end(self) -> None:
        """Kills the bot and its descendants. `stderr_tail` can still be read afterwards."""
        if self._line.fileno() < 0:
            return
        if self._monitor:
            self._monitor.dismiss()
        self._tell_reaper_to_end()
        with suppress(subprocess.TimeoutExpired):  # The reaper then finishes by itself.
            self._reaper.wait(0.5)
        self._report += self._take(self._reports)
        self._keep_tail(self._take(self._stderr))
        if (self._reaper.returncode or 0) < 0 and (pid := self._reported("started")):
            with suppress(OSError):
                os.killpg(int(pid), signal.SIGKILL)
        for pipe in self._pipes:
            pipe.close()
        self._line.close()
        self.outputs.clear()
        self.poller = select.poll()
        self.files = None

    def _tell_reaper_to_end(self) -> None:
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)

    def _read_output(self, descriptor: int) -> bool:
        data = self._take(descriptor)
        self._written[descriptor] += len(data)
        if descriptor == self._stderr:
            self._keep_tail(data)
        elif self._keeps_lines:
            pending = self._partial_line + data
            lines = pending.split(b"\n")
            self._partial_line = lines.pop()
            self._lines.extend(lines)
            if self.listener:
                self.listener("out", b"\n".join(lines).decode(errors="replace"))
            # Only the first line can be longer than one read.
            if len(lines[0] if lines else pending) > MAX_LINE_BYTES:
                detail = f"it wrote a line of more than {MAX_LINE_BYTES:,} bytes"
                raise Misconduct("flood", detail, is_fatal=True)
        if self._written[descriptor] > MAX_OUTPUT_BYTES:
            self.raise_if_noisy(MAX_OUTPUT_BYTES)
        return bool(data)

    def _take(self, descriptor: int) -> bytes:
        try:
            data = os.read(descriptor, _READ_BYTES)
        except BlockingIOError:
            return b""
        except ConnectionError:
            data = b""
        if not data and descriptor in self.outputs:
            self.outputs.remove(descriptor)
            self.poller.unregister(descriptor)
        return data

    def _keep_tail(self, data: bytes) -> None:
        if self.listener:
            self.listener("err", data.decode(errors="replace"))
        self._tail = (self._tail + data)[-4 * STDERR_TAIL :]

    def _reported(self, word: str) -> str | None:
        found = re.search(rf"^{word} (.*)$", self._report.decode(errors="replace"), re.MULTILINE)
        return found[1] if found else None


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    return f"it was ended by signal {-status} ({signal.strsignal(-status)})"
