"""A host's only way out: one port on its loopback, which leads to ours after a delay.

It stands in for a firewall and for netem, which not every kernel has.
"""

import queue
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

_LISTENING = """
import socket, sys
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
socket.send_fds(socket.socket(fileno=int(sys.argv[2])), [b"."], [listener.fileno()])
"""


@contextmanager
def far_link(host, port, round_trip_seconds):
    """The host must be in a network namespace of its own."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        command = [*host.prefix, sys.executable, "-c", _LISTENING, str(port), str(theirs.fileno())]
        subprocess.run(command, pass_fds=[theirs.fileno()], check=True)
        [descriptor] = socket.recv_fds(ours, 1, 1)[1]
    with socket.socket(fileno=descriptor) as listener:
        _start(_accept, listener, port, round_trip_seconds / 2)
        try:
            yield
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def _start(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _accept(listener, port, delay):
    with suppress(OSError):
        while True:
            _start(_connect, listener.accept()[0], port, delay)


def _connect(near, port, delay):
    time.sleep(2 * delay)  # TCP's own handshake.
    with near, suppress(OSError), socket.create_connection(("127.0.0.1", port)) as far:
        for way in [_start(_carry, *ends, delay) for ends in ((near, far), (far, near))]:
            way.join()


def _carry(source, sink, delay):
    """Each piece is late by the delay, however many are under way."""
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    under_way = queue.SimpleQueue()

    def receive():
        with suppress(OSError):
            while piece := source.recv(1 << 20):
                under_way.put((time.monotonic() + delay, piece))
        under_way.put(None)

    _start(receive)
    with suppress(OSError):
        for due, piece in iter(under_way.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            sink.sendall(piece)
        sink.shutdown(socket.SHUT_WR)
