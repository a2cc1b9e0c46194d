"""A small program that holds one bot's network namespace, and makes sockets inside it.

Its one argument is a socket's descriptor, on which it says `ready` or why it is not. For each
address family that it then reads, it sends back a new socket. A socket stays in the namespace that
it was made in, so the worker talks to the bot directly. It ends when its own socket closes.

It starts once for each bot, so it imports little, and nothing of this package.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from contextlib import suppress

_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_RTM_NEWROUTE, _REQUEST_TO_CREATE = 24, 0x401
_TABLE_LOCAL, _PROTOCOL_BOOT, _SCOPE_HOST, _TYPE_LOCAL, _RTA_OIF = 255, 3, 254, 2, 4


def main(line: socket.socket) -> None:
    try:
        _leave_the_network()
        with socket.socket() as control:
            fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    except OSError as error:
        remedy = "docs/deployment.md says what Ubuntu and containers need, under Shipped bots"
        line.send(f"the kernel refuses a network namespace ({error.strerror}; {remedy})".encode())
        return
    with suppress(OSError):
        _make_every_address_local()
    line.send(b"ready")
    while family := line.recv(1):
        try:
            with socket.socket(family[0]) as made:
                socket.send_fds(line, [b"\0"], [made.fileno()])
        except OSError as error:
            line.send(bytes([error.errno or 1]))


def _leave_the_network() -> None:
    library = ctypes.CDLL(None, use_errno=True)
    if library.unshare(_CLONE_NEWNET) == 0:
        return
    # Anybody but root needs a user namespace too. The bot keeps its user and group in it.
    user, group = os.geteuid(), os.getegid()
    if library.unshare(_CLONE_NEWUSER | _CLONE_NEWNET) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "w") as file:  # noqa: PTH123
            file.write(text)


def _make_every_address_local() -> None:
    """Does `ip route add local default dev lo`, since many bots hard-code a runner's address."""
    kind = (_TABLE_LOCAL, _PROTOCOL_BOOT, _SCOPE_HOST, _TYPE_LOCAL)
    route = struct.pack("B3x4B4x", socket.AF_INET, *kind)
    route += struct.pack("HHI", 8, _RTA_OIF, socket.if_nametoindex("lo"))
    header = struct.pack("IHH8x", 16 + len(route), _RTM_NEWROUTE, _REQUEST_TO_CREATE)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW) as kernel:
        kernel.send(header + route)


if __name__ == "__main__":
    with suppress(ConnectionError):  # The worker has gone.
        main(socket.socket(fileno=int(sys.argv[1])))
