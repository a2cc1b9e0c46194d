"""A server's token: where it is found, and which addresses may be sent a data folder's own.

A server holds a lock that is named for its address, for as long as it has the port. So whatever
takes the port after it, even after SIGKILL, is not mistaken for it.
"""

import os
import re
import socket
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from plyworks.cluster.home import Home
from plyworks.inputs.text_files import FilePath, read_text
from plyworks_engine.errors import InputError

TOKEN_VARIABLE = "PLYWORKS_TOKEN"
TOKEN_FILE_VARIABLE = "PLYWORKS_TOKEN_FILE"
SHORTEST_TOKEN = 16
USER_HEADER = "X-Plyworks-User"  # Says whose job `last` is, and grants nothing.

# An address that is listened on, and the one by which its own machine reaches it.
_LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def find_token(token: str | None, token_file: FilePath | None) -> str | None:
    """Arguments come before the environment. No error quotes the token."""
    if token is None and token_file is None:
        token = os.environ.get(TOKEN_VARIABLE) or None
        token_file = os.environ.get(TOKEN_FILE_VARIABLE) or None
    source = "the token"
    if token is None:
        if token_file is None:
            return None
        token, source = read_text(token_file, max_bytes=4096), f"the token in {token_file}"
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise InputError(f"{source} must be one word of ASCII letters, digits and punctuation")
    return token.strip()


class OwnServer(NamedTuple):
    address: str  # An IP address, since a name may also lead to somebody else's listener.
    pin: str  # Empty without TLS.


def listed(home: Home, host: str, port: int, pin: str = "") -> AbstractContextManager[None]:
    return home.holding(_lock_name(host, port), pin)


def own_server(home: Home, host: str, port: int) -> OwnServer | None:
    is_this_machine = host in ("localhost", socket.gethostname().lower(), *_LOOPBACK_OF)
    for address in _LOOPBACK_OF.values() if is_this_machine else [host]:
        wildcards = [it for it, loopback in _LOOPBACK_OF.items() if loopback == address]
        for name in (_lock_name(it, port) for it in (address, *wildcards)):
            with suppress(OSError):  # Another server's client needs no data folder.
                if home.is_locked(name):
                    return OwnServer(address, home.note_of(name))
    return None


def _lock_name(host: str, port: int) -> str:
    # Several machines may mount one data folder.
    return f"serve-{socket.gethostname()}-{host}-{port}"
