"""A small program between a worker and one bot, which keeps the bot from outliving the worker.

Its one argument is a socket's descriptor, from which it reads the bot's command. That socket closes
however the worker ends, and the reaper then kills the bot and all its descendants. It reports on
the socket in lines: `started PID`, and then `ended STATUS`, `failed CAUSE` or `interrupted`.

It starts once for each bot, so it imports little, and nothing of this package.
"""

import ctypes
import marshal
import os
import select
import signal
import sys
import time
from contextlib import suppress

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_TERMINATIONS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def main(line: int) -> None:
    os.set_inheritable(line, False)
    with os.fdopen(line, "rb", closefd=False) as orders:
        command, folder, environment, network = marshal.load(orders)
    signals, signal_writer = os.pipe()
    os.set_blocking(signal_writer, False)
    signal.set_wakeup_fd(signal_writer, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, *_TERMINATIONS):
        signal.signal(number, lambda *_: None)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # The bot's orphaned descendants become our children.

    bot = os.fork()
    if bot == 0:
        _become_bot(line, command, folder, environment, network)
    try:
        with suppress(OSError):  # Both sides do this, since either may run first.
            os.setpgid(bot, bot)
        os.closerange(0, 3)  # The worker must see the pipes close when the bot closes them.
        _report(line, f"started {bot}")
        ending = _watch(bot, line, signals)
    finally:
        _kill_everything(bot)
    _report(line, ending)


def _become_bot(
    line: int, command: list[str], folder: str, environment: dict[str, str], network: int | None
) -> None:
    failing = "its network"
    try:
        if network:
            _join_network(network)
        failing = f"its folder {folder!r}"
        os.setpgid(0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these; programs do not.
            signal.signal(number, signal.SIG_DFL)
        os.chdir(folder)
        failing = f"the program {command[0]!r}"
        os.execvpe(command[0], command, environment)
    except (OSError, ValueError) as error:
        _report(line, f"failed {failing}: {getattr(error, 'strerror', error)}")
    finally:
        os._exit(127)


def _join_network(holder: int) -> None:
    for kind in ("user", "net"):
        theirs = os.open(f"/proc/{holder}/ns/{kind}", os.O_RDONLY)
        is_ours = os.path.samestat(os.fstat(theirs), os.stat(f"/proc/self/ns/{kind}"))  # noqa: PTH116
        if not is_ours and ctypes.CDLL(None, use_errno=True).setns(theirs, 0) != 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _watch(bot: int, line: int, signals: int) -> str:
    poller = select.poll()
    poller.register(line, select.POLLIN)
    poller.register(signals, select.POLLIN)
    while line not in dict(poller.poll()):
        if set(os.read(signals, 4096)) & set(_TERMINATIONS):
            break
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            if child[0] == bot:
                return f"ended {os.waitstatus_to_exitcode(child[1])}"
    return "interrupted"


def _kill_everything(bot: int) -> None:
    with suppress(OSError):
        os.killpg(bot, signal.SIGKILL)
    deadline = time.monotonic() + 10  # A process that changed its user cannot be killed.
    with suppress(ChildProcessError):
        while time.monotonic() < deadline:
            time.sleep(0.001)
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
            for child in _children():
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)


def _children() -> list[int]:
    found = []
    for name in os.listdir("/proc") if sys.platform == "linux" else ():  # noqa: PTH208
        if name.isdigit():
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
                if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
    return found


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _report(line: int, text: str) -> None:
    with suppress(OSError):  # The worker may be gone.
        os.write(line, f"{text}\n".encode(errors="replace"))


if __name__ == "__main__":
    main(int(sys.argv[1]))
