"""The transposition table that one host's members of a team share.

It is an anonymous memory file, so the size of /dev/shm does not limit it. A new member receives its
descriptor from another member, over an abstract Unix socket. The kernel frees both when the last
member has gone, even after a crash.
"""

import ctypes
import fcntl
import hashlib
import mmap
import os
import select
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from plyworks_engine.search.parallel.hub import HUGE_PAGE, Hub, address_of

_TRIES = 20
_PATIENCE_SECONDS = 2.0
_SPARE_MB = 256  # Of free memory, which no table takes.
_RELAY_LOCK, _SAVING_LOCK = 0, 1  # Bytes of the file. A lock dies with its process.
_MAP_FIXED, _MADV_COLLAPSE = 0x10, 25  # Linux's, which Python does not name.


class SharedTable:
    """Where it cannot be shared, as outside Linux, this process counts as a host of its own."""

    def __init__(self, team: str, table_mb: int, fill: Callable[[Hub], None]) -> None:
        """If the table is new, `fill` fills it before any other member gets it."""
        self._file: int | None = None
        self._is_open = True
        self._is_huge_to = 0
        self._held = threading.Lock(), threading.Lock()  # A file's lock is the whole process's.
        server, self._file, is_new = _open_or_create(team, Hub.bytes_for(table_mb))
        if server is None or self._file is None:
            self.hub = Hub.for_threads(table_mb)
            fill(self.hub)
            return
        self._block = _map_aligned(self._file)
        self.hub = Hub(self._block)
        if is_new:
            self.hub.clear()
            fill(self.hub)
        threading.Thread(target=self._hand_out_table, args=(server,), daemon=True).start()

    def close(self) -> None:
        self._is_open = False

    def become_relay(self) -> bool:
        """Whether this member is now the one that talks to other hosts."""
        return self._lock(_RELAY_LOCK)

    def resign_as_relay(self) -> None:
        self._unlock(_RELAY_LOCK)

    @contextmanager
    def one_at_a_time(self) -> Iterator[None]:
        """A lock between members. It is ignored after a wait, since its holder may be frozen."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (is_ours := self._lock(_SAVING_LOCK)):
            if time.monotonic() > deadline:
                break
            time.sleep(0.005)
        try:
            yield
        finally:
            if is_ours:
                self._unlock(_SAVING_LOCK)

    def prepare_to_grow(self, free_megabytes: Callable[[], int]) -> None:
        """Takes the memory for the table's next size, or stops it growing if that is not free.

        Shared memory gets huge pages only on request.
        """
        if self._file is None:
            return
        start, end = self._is_huge_to, min(2 * self.hub.bytes_in_use - HUGE_PAGE, len(self._block))
        if end - start >= HUGE_PAGE:
            if not self.hub.allow_growth((free_megabytes() - _SPARE_MB) << 20):
                return
            self._is_huge_to = end = end - end % HUGE_PAGE
            bytes(self._block[start:end:HUGE_PAGE])  # Only a page that exists can grow.
            place = ctypes.c_void_p(self.hub.address + start)
            ctypes.CDLL(None).madvise(place, ctypes.c_size_t(end - start), _MADV_COLLAPSE)

    def _lock(self, byte: int) -> bool:
        if not self._held[byte].acquire(blocking=False):
            return False
        try:
            if self._file is not None:
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except OSError:
            self._held[byte].release()
            return False
        return True

    def _unlock(self, byte: int) -> None:
        with suppress(OSError):
            if self._file is not None:
                fcntl.lockf(self._file, fcntl.LOCK_UN, 1, byte)
        self._held[byte].release()

    def _hand_out_table(self, server: socket.socket) -> None:
        assert self._file is not None
        waiting = select.poll()
        waiting.register(server, select.POLLIN)
        with server:
            while self._is_open:
                with suppress(OSError):  # Another member may have answered first.
                    if waiting.poll(100):
                        with server.accept()[0] as caller:
                            if _is_same_user(caller):
                                socket.send_fds(caller, [b"."], [server.fileno(), self._file])
        file, self._file = self._file, None
        os.close(file)


def _open_or_create(team: str, size: int) -> tuple[socket.socket | None, int | None, bool]:
    """The socket, the file, and whether they are new."""
    name = hashlib.sha256(f"{os.getuid()} {socket.gethostname()} {team}".encode()).hexdigest()
    address = f"\0plyworks-{name[:32]}"
    for _ in range(_TRIES if sys.platform == "linux" else 0):
        server = socket.socket(socket.AF_UNIX)
        with suppress(OSError):
            server.bind(address)
            server.listen(1024)
            server.setblocking(False)
            file = os.memfd_create("plyworks-table")
            os.ftruncate(file, size)
            return server, file, True
        server.close()
        try:
            with socket.socket(socket.AF_UNIX) as caller:
                caller.settimeout(_PATIENCE_SECONDS)
                caller.connect(address)
                if not _is_same_user(caller):
                    break
                listener, file = socket.recv_fds(caller, 1, 2)[1]
                server = socket.socket(fileno=listener)
                server.setblocking(False)
                return server, file, False
        except TimeoutError:
            break
        except (OSError, ValueError):  # Its creator is not listening yet, or has just left.
            time.sleep(0.005)
    return None, None, True


def _is_same_user(peer: socket.socket) -> bool:
    """An abstract socket has no permissions, so each side asks who the other is."""
    _, user, _ = struct.unpack("3i", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return bool(user == os.getuid())


def _map_aligned(file: int) -> memoryview:
    """On a huge page's boundary, which Python's own mapping of a file cannot promise."""
    size = os.fstat(file).st_size
    room = mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    start = -address_of(room) % HUGE_PAGE
    map_file = ctypes.CDLL(None, use_errno=True).mmap
    map_file.restype = ctypes.c_void_p
    place, access = address_of(room) + start, mmap.PROT_READ | mmap.PROT_WRITE
    arguments = ctypes.c_size_t(size), access, mmap.MAP_SHARED | _MAP_FIXED, file, ctypes.c_long(0)
    if map_file(ctypes.c_void_p(place), *arguments) != place:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return memoryview(room)[start : start + size]
