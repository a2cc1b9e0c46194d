"""Which addresses are served from a data folder, and so may be sent its token.

A server holds a lock that is named for its address, for as long as it has the port. So whatever
takes the port after it, even after SIGKILL, is not mistaken for it.
"""

import socket
from contextlib import AbstractContextManager, suppress

from plyworks.cluster.home import Home

# An address that is listened on, and the one by which its own machine reaches it.
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listed(home: Home, host: str, port: int) -> AbstractContextManager[None]:
    return home.holding(_lock_name(host, port))


def own_address(home: Home, host: str, port: int) -> str | None:
    """The IP address to connect to, since a name may also lead to somebody else's listener."""
    is_this_machine = host in ("localhost", socket.gethostname().lower(), *_LOOPBACK_OF)
    for address in _LOOPBACK_OF.values() if is_this_machine else [host]:
        wildcards = [it for it, loopback in _LOOPBACK_OF.items() if loopback == address]
        with suppress(OSError):  # Another server's client needs no data folder.
            if any(home.is_locked(_lock_name(it, port)) for it in (address, *wildcards)):
                return address
    return None


def _lock_name(host: str, port: int) -> str:
    # Several machines may mount one data folder.
    return f"serve-{socket.gethostname()}-{host}-{port}"
