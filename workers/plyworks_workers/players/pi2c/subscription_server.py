"""The server at which PI2C bots subscribe."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

from plyworks_engine.api.move_lists import excerpt_json
from plyworks_engine.errors import InputError
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c import wire
from plyworks_workers.players.settings import Address
from plyworks_workers.protocol.context import Context

_READING_SECONDS = 2.0
_NAME_LENGTH = 60
LONGEST_OWN_NAME = 1000


class Subscriber(NamedTuple):
    name: str  # Tidied and shortened for results.
    address: Address
    own_name: str  # As the bot sent it. The bot looks for this name among a state's players.
    matricules: str


def listen_for_bots(address: Address, new_socket: wire.NewSocket = socket.socket) -> socket.socket:
    """Opens the listening socket. Port 0 takes any free port."""
    try:
        return wire.listen(address, new_socket)
    except (OSError, OverflowError, UnicodeError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else error
        raise InputError(f"cannot listen for subscriptions at {address}: {cause}") from None


class SubscriptionServer:
    def __init__(self, listener: socket.socket, context: Context) -> None:
        self._listener = listener
        self._context = context
        self.address = Address(*listener.getsockname()[:2])
        self.last_refusal = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()

    def accept(
        self, wait: Wait, objection: Callable[[Subscriber], str] = lambda _: ""
    ) -> Subscriber | None:
        """Waits briefly for a subscription, and answers it. A non-empty `objection` refuses it."""
        if not wait.step(self._listener.fileno()):
            return None
        try:
            connection, peer = self._listener.accept()
        except OSError:
            return None
        with connection:
            connection.setblocking(False)
            reading = Wait(_READING_SECONDS, "subscription", self._context)
            try:
                subscriber = read_subscription(wire.receive(connection, reading), peer[0])
                if refusal := objection(subscriber):
                    raise InputError(refusal)
            except (Misconduct, InputError) as error:
                self.last_refusal = str(error)
                _answer(connection, {"response": "error", "error": str(error)})
                return None
            _answer(connection, {"response": "ok"})
            return subscriber


def read_subscription(message: wire.Message, host: str) -> Subscriber:
    """Checks a subscription. The bot is called back on the host that it came from, and no other."""
    if message.get("request") != "subscribe":
        raise InputError(f'expected {{"request": "subscribe", …}}, not {excerpt_json(message)}')
    port, name = message.get("port"), message.get("name")
    if isinstance(port, str) and port.isdecimal() and len(port) <= 5:
        port = int(port)
    if type(port) is not int or not 0 < port < 2**16:
        raise InputError(f"the port must be a number from 1 to 65535, not {excerpt_json(port)}")
    letters = name[:LONGEST_OWN_NAME] if isinstance(name, str) else ""
    printable = "".join(letter if letter.isprintable() else " " for letter in letters)
    if not printable.strip():
        raise InputError(f"the name must be a text, not {excerpt_json(name)}")
    tidy = " ".join(printable.split())[:_NAME_LENGTH].strip()
    own_name = letters.encode(errors="replace").decode()
    return Subscriber(tidy, Address(host, port), own_name, excerpt_json(message.get("matricules")))


def _answer(connection: socket.socket, message: wire.Message) -> None:
    with suppress(OSError):  # Some bots hang up without reading it.
        connection.send(wire.encode(message))
