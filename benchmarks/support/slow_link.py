"""`slow_link.py HOST PORT TARGET_PORT SECONDS` delays TCP each way.

It stands in for netem, which not every kernel has.
"""

import socket
import sys
import threading
import time
from contextlib import suppress


def _carry(source: socket.socket, sink: socket.socket, delay: float) -> None:
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with suppress(OSError):
        while data := source.recv(1 << 22):
            time.sleep(delay)
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def serve(host: str, port: int, target_port: int, delay: float) -> None:
    with socket.create_server((host, port)) as server:
        while True:
            near, far = server.accept()[0], socket.create_connection((host, target_port))
            for ends in ((near, far), (far, near)):
                threading.Thread(target=_carry, args=(*ends, delay), daemon=True).start()


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4]))
