"""The PI2C protocol: the games that it can play, and its messages on a socket.

A message is a 4-byte little-endian length, followed by that many bytes of UTF-8 JSON.
"""

import json
import os
import select
import socket
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from plyworks_engine.api.game import Game
from plyworks_engine.api.move_lists import excerpt, excerpt_json
from plyworks_engine.games import working_games
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.settings import Address

Message = dict[str, Any]
NewSocket = Callable[[int], socket.socket]  # From an address family.

MAX_MESSAGE_BYTES = 2**20
PING: Message = {"request": "ping"}

_LENGTH = struct.Struct("<I")


def has_pi2c(game: Game) -> bool:
    return game.pi2c_rules is not None and game.variant.rules == game.pi2c_rules


def pi2c_games() -> str:
    """Names the games that PI2C can play, for an error message."""
    games = (it for it in working_games() if it.pi2c_rules)
    return " and ".join(f"{it.title}, under the {it.pi2c_rules} rules" for it in games)


class RequestUnread(Misconduct):
    """The bot has not read the request, so it can be sent again."""

    def __init__(self, detail: str) -> None:
        super().__init__("crash", detail)


def encode(message: Message) -> bytes:
    body = json.dumps(message).encode()
    return _LENGTH.pack(len(body)) + body


def decode(body: bytes) -> Message:
    try:
        message = json.loads(body.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        shown = excerpt(body[:200].decode(errors="replace"), 80)
        raise Misconduct("unreadable move", f"the message is not a JSON object: {shown}")
    return message


def listen(address: Address, new_socket: NewSocket = socket.socket) -> socket.socket:
    listener = new_socket(socket.AF_INET6 if ":" in address.host else socket.AF_INET)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(128)
    except BaseException:
        listener.close()
        raise
    listener.setblocking(False)
    return listener


def connect(address: Address, wait: Wait, new_socket: NewSocket = socket.socket) -> socket.socket:
    try:
        candidates = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)
    except OSError as error:
        raise RequestUnread(f"cannot find {address.host}: {error.strerror}") from None
    cause = 0
    for family, _, _, _, target in candidates:
        try:
            connection = new_socket(family)
        except OSError as error:  # This machine has no IPv6.
            cause = cause or error.errno or 0
            continue
        try:
            connection.setblocking(False)
            connection.connect_ex(target)
            wait.until_ready(connection.fileno(), select.POLLOUT)
        except BaseException:
            connection.close()
            raise
        cause = connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        if not cause:
            return connection
        connection.close()
    raise RequestUnread(f"cannot connect to {address}: {os.strerror(cause)}")


def send(connection: socket.socket, message: Message, wait: Wait) -> None:
    data = encode(message)
    while data:
        try:
            data = data[connection.send(data) :]
        except BlockingIOError:
            wait.until_ready(connection.fileno(), select.POLLOUT)
        except OSError as error:
            raise RequestUnread(f"the connection broke: {error.strerror}") from None


def receive(connection: socket.socket, wait: Wait) -> Message:
    header = _read(connection, _LENGTH.size, wait)
    (length,) = _LENGTH.unpack(header)
    if length > MAX_MESSAGE_BYTES and header.startswith(b"{"):
        raise Misconduct("unreadable move", "the message lacks its 4-byte little-endian length")
    if length > MAX_MESSAGE_BYTES:
        raise Misconduct(
            "flood",
            f"the message's length, read as little-endian, is {length:,} bytes, and the limit is "
            f"{MAX_MESSAGE_BYTES:,}",
        )
    return decode(_read(connection, length, wait))


def exchange(connection: socket.socket, request: Message, wait: Wait) -> Message:
    send(connection, request, wait)
    wait.until_ready(connection.fileno(), select.POLLIN)
    # A listener that closes resets the connections that it has not accepted.
    if cause := connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
        with suppress(OSError):
            cause = 0 if connection.recv(1, socket.MSG_PEEK) else cause
    if cause:
        raise RequestUnread(f"the connection broke: {os.strerror(cause)}")
    return receive(connection, wait)


def ping(address: Address, wait: Wait, new_socket: NewSocket = socket.socket) -> None:
    with freeing_its_port(connect(address, wait, new_socket)) as connection:
        require_pong(exchange(connection, PING, wait))


def require_pong(response: Message) -> None:
    if response.get("response") != "pong":
        raise Misconduct("unreadable move", f"it answered a ping with {excerpt_json(response)}")


def if_small(value: object) -> object:
    """Returns a bot's value if it is small enough to be sent back, and otherwise None."""
    return None if excerpt_json(value).endswith("…") else value


def _read(connection: socket.socket, count: int, wait: Wait) -> bytes:
    data = bytearray()
    while len(data) < count:
        wait.until_ready(connection.fileno(), select.POLLIN)
        try:
            piece = connection.recv(count - len(data))
        except BlockingIOError:
            continue
        except OSError:
            piece = b""
        if not piece:
            raise Misconduct("crash", "the connection closed before a whole message had come")
        data += piece
    return bytes(data)


@contextmanager
def freeing_its_port(connection: socket.socket) -> Iterator[socket.socket]:
    """Closes the connection with a reset if the bot has hung up first.

    Otherwise the bot's port stays in TIME_WAIT for a minute. Most bots would then fail to listen
    again, and so would the next bot on that port.
    """
    with connection:
        try:
            yield connection
        finally:
            poller = select.poll()
            poller.register(connection, select.POLLIN)
            with suppress(OSError):
                if poller.poll(20) and not connection.recv(1):
                    no_lingering = struct.pack("ii", 1, 0)
                    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_lingering)
