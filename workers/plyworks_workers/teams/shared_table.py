"""The memory that one host's members of a team share.

It is a file with no name, which is not in /dev/shm. A member gets it from those who have it, at a
socket with no path. So both last exactly as long as some member does, however that ends.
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
_COURIER_LOCK, _KEEPER_LOCK = 0, 1  # Bytes of the file. A lock dies with its process.
_MAP_FIXED, _MADV_COLLAPSE = 0x10, 25  # Linux's, which Python does not name.


class SharedTable:
    """Where it cannot be shared, as outside Linux, this process counts as a host of its own."""

    def __init__(self, team: str, table_mb: int, furnish: Callable[[Hub], None]) -> None:
        """If the table is new, `furnish` fills it before any other member gets it."""
        self._file: int | None = None
        self._is_open = True
        self._is_huge_to = 0
        self._held = threading.Lock(), threading.Lock()  # A file's lock is the whole process's.
        door, self._file, is_new = _find_or_found(team, Hub.bytes_for(table_mb))
        if door is None or self._file is None:
            self.hub = Hub.for_threads(table_mb)
            furnish(self.hub)
            return
        self._block = _map_aligned(self._file)
        self.hub = Hub(self._block)
        if is_new:
            self.hub.clear()
            furnish(self.hub)
        threading.Thread(target=self._answer_the_door, args=(door,), daemon=True).start()

    def close(self) -> None:
        self._is_open = False

    def become_courier(self) -> bool:
        """Whether this member speaks for its host."""
        return self._lock(_COURIER_LOCK)

    def resign(self) -> None:
        self._unlock(_COURIER_LOCK)

    @contextmanager
    def one_at_a_time(self) -> Iterator[None]:
        """Or all the same after a wait, since the member inside may have been frozen."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (is_ours := self._lock(_KEEPER_LOCK)):
            if time.monotonic() > deadline:
                break
            time.sleep(0.005)
        try:
            yield
        finally:
            if is_ours:
                self._unlock(_KEEPER_LOCK)

    def use_huge_pages(self) -> None:
        """Shared memory gets them only if it asks. This covers the table's next size too."""
        if self._file is None:
            return
        start, end = self._is_huge_to, min(2 * self.hub.bytes_in_use - HUGE_PAGE, len(self._block))
        if end - start >= HUGE_PAGE:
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

    def _answer_the_door(self, door: socket.socket) -> None:
        assert self._file is not None
        waiting = select.poll()
        waiting.register(door, select.POLLIN)
        with door:
            while self._is_open:
                with suppress(OSError):  # Another member may have answered first.
                    if waiting.poll(100):
                        with door.accept()[0] as caller:
                            if _is_ours(caller):
                                socket.send_fds(caller, [b"."], [door.fileno(), self._file])
        file, self._file = self._file, None
        os.close(file)


def _find_or_found(team: str, size: int) -> tuple[socket.socket | None, int | None, bool]:
    """The socket, the file, and whether they are new."""
    name = hashlib.sha256(f"{os.getuid()} {socket.gethostname()} {team}".encode()).hexdigest()
    address = f"\0plyworks-{name[:32]}"
    for _ in range(_TRIES if sys.platform == "linux" else 0):
        door = socket.socket(socket.AF_UNIX)
        with suppress(OSError):
            door.bind(address)
            door.listen(1024)
            door.setblocking(False)
            file = os.memfd_create("plyworks-table")
            os.ftruncate(file, size)
            return door, file, True
        door.close()
        try:
            with socket.socket(socket.AF_UNIX) as caller:
                caller.settimeout(_PATIENCE_SECONDS)
                caller.connect(address)
                if not _is_ours(caller):
                    break
                listener, file = socket.recv_fds(caller, 1, 2)[1]
                door = socket.socket(fileno=listener)
                door.setblocking(False)
                return door, file, False
        except TimeoutError:
            break
        except (OSError, ValueError):  # Its founder is not listening yet, or has just left.
            time.sleep(0.005)
    return None, None, True


def _is_ours(peer: socket.socket) -> bool:
    """A socket with no path has no permissions, so each side asks who the other is."""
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
