"""A network namespace for one bot, in which every port is free and no route leads outside."""

import os
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

from plyworks_workers.players.outside.process import ReaperLost

_NAMESPACE_HOLDER = str(Path(__file__).with_name("namespace_holder.py"))


class NoOwnNetwork(Exception):
    """This machine does not allow network namespaces."""


class OwnNetwork:
    def __init__(self) -> None:
        if sys.platform != "linux":
            raise NoOwnNetwork("only Linux has network namespaces")
        self._line, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._holder = subprocess.Popen(
                [sys.executable, "-I", "-S", _NAMESPACE_HOLDER, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env={k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self.pid = self._holder.pid  # Other processes join the namespace by this pid.
        if (answer := self._line.recv(1000)) != b"ready":
            self.close()
            raise NoOwnNetwork(answer.decode()) if answer else _lost()

    def new_socket(self, family: int) -> socket.socket:
        try:
            self._line.send(bytes([family]))
            answer, descriptors, _, _ = socket.recv_fds(self._line, 1, 1)
        except ConnectionError:
            raise _lost() from None
        if descriptors:
            return socket.socket(fileno=descriptors[0])
        raise OSError(answer[0], os.strerror(answer[0])) if answer else _lost()

    def close(self) -> None:
        self._line.close()
        self._holder.kill()
        self._holder.wait()


@cache
def why_no_own_network() -> str:
    """Why this machine cannot make a network namespace, or an empty string if it can."""
    try:
        OwnNetwork().close()
    except NoOwnNetwork as error:
        return str(error)
    return ""


def _lost() -> ReaperLost:
    return ReaperLost("the process that holds a bot's network was ended from outside")
