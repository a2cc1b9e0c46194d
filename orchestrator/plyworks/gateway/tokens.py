"""A server's token, as the server and its clients both find it, and where none is needed."""

import ipaddress
import os
import re

from plyworks.inputs.text_files import FilePath, read_text
from plyworks_engine.errors import InputError

TOKEN_VARIABLE = "PLYWORKS_TOKEN"
TOKEN_FILE_VARIABLE = "PLYWORKS_TOKEN_FILE"
SHORTEST_TOKEN = 16
USER_HEADER = "X-Plyworks-User"  # Says whose job `last` is, and grants nothing.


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


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"
