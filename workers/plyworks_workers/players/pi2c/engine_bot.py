"""Our engine as a PI2C bot, which subscribes to somebody's runner and then answers it."""

import select
import socket
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from plyworks_engine.api.capabilities import Pi2c
from plyworks_engine.api.game import Game
from plyworks_engine.api.move_lists import excerpt_json
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.values.findings import Limits
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.own_engine import Style, warm_engine
from plyworks_workers.players.pi2c import wire
from plyworks_workers.players.settings import Address
from plyworks_workers.protocol.context import LocalContext

DEFAULT_SECONDS = 2.0  # Of the 3 that a runner allows.

_SUBSCRIBING_SECONDS = 10.0
_READING_SECONDS = 2.0


class EngineBot:
    def __init__(
        self, game: Game, style: Style, limits: Limits, tell: Callable[[str], None]
    ) -> None:
        """Loads the engine now, before any runner's clock is running."""
        self._style = style
        self._limits = limits
        self._tell = tell
        self._context = LocalContext()
        self._states = Pi2c.of(game).pi2c()
        self._engine = warm_engine(game.name, style.table_mb)

    def enter(self, runner: Address, port: int, name: str, matricules: Sequence[str]) -> NoReturn:
        """Subscribes, and then answers requests for ever.

        It listens only on the address from which it subscribes, and port 0 takes any free port.
        """
        with self._connect(runner) as connection:
            own = Address(connection.getsockname()[0], port)
            try:
                listener = wire.listen(own)
            except OSError as error:
                raise InputError(f"cannot listen at {own}: {error.strerror}") from None
            own = own._replace(port=listener.getsockname()[1])
            request = {"port": own.port, "name": name, "matricules": list(matricules)}
            wait = Wait(_SUBSCRIBING_SECONDS, "answer", self._context)
            try:
                wire.send(connection, {"request": "subscribe"} | request, wait)
                response = wire.receive(connection, wait)
            except Misconduct as error:
                raise PlyworksError(f"cannot subscribe at {runner}: {error}") from None
        if response.get("response") != "ok":
            refusal = excerpt_json(response.get("error", response))
            raise PlyworksError(f"the runner at {runner} refused the subscription: {refusal}")
        self._tell(f"subscribed at {runner} as {name!r}, and listening at {own}; Ctrl-C leaves")
        with listener:
            while True:
                select.select([listener], [], [])
                with suppress(OSError, Misconduct), listener.accept()[0] as connection:
                    self._serve(connection)

    def respond(self, request: wire.Message) -> wire.Message:
        if request.get("request") == "ping":
            return {"response": "pong"}
        try:
            if request.get("request") != "play":
                raise InputError(f"unknown request {excerpt_json(request.get('request'))}")
            position = self._states.read_state(request.get("state"))
        except InputError as error:
            self._tell(str(error))
            return {"response": "error", "error": str(error)}
        if position.outcome is None:
            move, _ = self._style.choose(self._engine, position, self._limits)
        elif not (move := self._states.move_after_the_end(position) or ""):
            return {"response": "giveup"}
        return {"response": "move", "move": self._states.write_move(position, move)}

    def _serve(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        request = wire.receive(connection, Wait(_READING_SECONDS, "request", self._context))
        response = self.respond(request)
        wire.send(connection, response, Wait(_READING_SECONDS, "room", self._context))

    def _connect(self, runner: Address) -> socket.socket:
        """Connects with retries, since the runner may be starting at the same moment."""
        deadline = time.monotonic() + _SUBSCRIBING_SECONDS
        while True:
            try:
                return wire.connect(runner, Wait(_SUBSCRIBING_SECONDS, "connection", self._context))
            except Misconduct as error:
                if time.monotonic() > deadline:
                    raise PlyworksError(f"no runner answers at {runner}: {error}") from None
                time.sleep(0.2)
