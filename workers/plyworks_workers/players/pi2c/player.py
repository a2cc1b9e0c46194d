"""A PI2C bot as a player: one that runs by itself at an address, or one that we start."""

import json
import math
import socket
import time
from contextlib import ExitStack, suppress
from hashlib import sha256

from plyworks_engine.api.capabilities import Pi2c
from plyworks_engine.api.move_lists import excerpt_json
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import cache_folder
from plyworks_workers.players.base import GameInProgress
from plyworks_workers.players.errors import Misconduct, PlayerError
from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.outside.host_locks import ADDRESS, host_lock
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c import ports, wire
from plyworks_workers.players.pi2c.networks import NoOwnNetwork, OwnNetwork
from plyworks_workers.players.pi2c.subscription_server import SubscriptionServer, listen_for_bots
from plyworks_workers.players.pi2c.wire import has_pi2c, pi2c_games
from plyworks_workers.players.record import Stream
from plyworks_workers.players.settings import LOOPBACK, Address, Player
from plyworks_workers.protocol.context import Context

# These five values match the original PI2C runner's.
DEFAULT_MOVE_SECONDS = 3.0
DEFAULT_LIVES = 3
_DEFAULT_MARGIN = 0.3
_CONNECTION_TRIES = 10
_SECONDS_AFTER_A_LATE_MOVE = 3.0

_SECONDS_AFTER_A_CRASH = 0.3  # One hiccup should not take every life in a millisecond.
_SECONDS_BETWEEN_TRIES = 0.02  # Times the number of tries so far.
_CONNECTING_SECONDS = 1.5
_PING_SECONDS = 5.0


class Absence:
    """Records since when a bot has been away, so that all its games on this host share one wait.

    Only the holder of the address's host lock may use it.
    """

    def __init__(self, job_id: str, address: str) -> None:
        self._job_id = job_id
        self._path = cache_folder() / "absences" / sha256(address.encode()).hexdigest()[:32]

    def seconds(self) -> float:
        """How long the bot has been away. The first call starts the count."""
        with suppress(OSError, ValueError):
            job_id, since = self._path.read_text().split(" ")
            if job_id == self._job_id:
                return time.time() - float(since)
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.write_text(f"{self._job_id} {time.time()}")
        return 0.0

    def end(self) -> None:
        self._path.unlink(missing_ok=True)


class Pi2cBot(Bot):
    """A PI2C bot. Each request holds the whole state, so one bot can fill both seats."""

    fills_any_seats = True

    def __init__(self, player: Player, context: Context, job_id: str = "") -> None:
        super().__init__(player | {"margin": player.get("margin", _DEFAULT_MARGIN)}, context)
        self.lives = player.get("lives", DEFAULT_LIVES)
        self.has_answered = player.get("has_played", False) and "command" not in player
        self.own_name = player.get("subscribed_as", player["name"])
        self._is_ours = "command" in player  # Whether we start and end its process.
        self._given_address = Address.parse(player["address"]) if "address" in player else None
        self._address = self._given_address
        self._network: OwnNetwork | None = None
        is_awaited = player.get("return_timeout") and job_id and not self._is_ours
        self._absence = Absence(job_id, player["address"]) if is_awaited else None
        self._errors: dict[int, list[wire.Message]] = {}
        self._seat = 1
        self._attempt: wire.Message = {}  # The last state that it was sent, and its move.
        self._rest = 0.0  # Seconds before it is asked again.

    @property
    def lock_name(self) -> str | None:
        if not self._is_ours:
            return f"{ADDRESS}{self._address}"
        # Two bots' own ports are unknown until they run, and may well be the same one.
        shares_ports = ports.has_fixed_port(self.player) and not ports.is_isolated(self.player)
        return "fixed ports" if shares_ports else None

    @property
    def address(self) -> Address:
        assert self._address is not None
        return self._address

    def find_address(self) -> Address:
        """The bot's address. If only its subscription can tell that, the bot is started."""
        if self._address is None:
            self._start()
        return self.address

    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        super().begin(ongoing, seat, seed)
        ongoing.own_names[seat] = self.own_name

    def greet(self, ongoing: GameInProgress) -> None:
        position = ongoing.position
        game = position.game
        if ongoing.match or not has_pi2c(game) or not Pi2c.of(game).pi2c().can_write(position):
            raise PlayerError(
                f"bot {self.player['name']!r} speaks PI2C, which has only single rounds of "
                f"{pi2c_games()}, with plain pieces"
            )
        self._errors, self._rest = {1: [], 2: []}, 0.0
        if not self._is_ours:
            self._reach()
            return
        if self.process:
            try:
                self.process.begin_turn()
                wire.require_pong(self.ask(wire.PING, self.wait(_PING_SECONDS, "answer to a ping")))
            except Misconduct:  # What it did after its last game is no fault in this one.
                self.kill()
        if self.process is None:
            self._start()

    def choose(self, ongoing: GameInProgress) -> str:
        position = ongoing.position
        states = Pi2c.of(position.game).pi2c()
        seat = self._seat = position.seat
        state = states.write_state(position, self.names(ongoing, seat))
        self._attempt = {"state": state, "move": None}
        if self.process:
            self.process.begin_turn()
        rest, self._rest = self._rest, 0.0
        self._pause(rest)

        errors, wait = self._errors[seat], self.wait_for_move(ongoing, seat)
        request = {"request": "play", "lives": self.lives - len(errors), "errors": errors}
        self._log("in", request | {"state": state})
        try:
            response = self.ask(request | {"state": state}, wait)
        finally:
            if clock := ongoing.clocks.get(seat):
                clock.remaining -= wait.elapsed
        self._log("out", response)
        self.seconds = wait.elapsed
        if response.get("response") == "giveup":
            raise Misconduct("resignation", "it gave up", is_fatal=True)
        if response.get("response") != "move":
            raise Misconduct("unreadable move", f"expected a move, not {excerpt_json(response)}")
        self._attempt["move"] = wire.if_small(response.get("move"))
        move = states.read_move(position, response.get("move"))
        if clock:
            clock.charge(0)
        return move

    def note(self, misconduct: Misconduct, is_out: bool) -> str:
        if not is_out:
            self._errors[self._seat].append({"message": misconduct.detail} | self._attempt)
            rests = {"crash": _SECONDS_AFTER_A_CRASH, "time": _SECONDS_AFTER_A_LATE_MOVE}
            self._rest = rests.get(misconduct.reason, 0.0)
        return super().note(misconduct, is_out)

    def kill(self) -> None:
        super().kill()
        if self._network:
            self._network.close()
            self._network = None

    def ask(self, request: wire.Message, wait: Wait) -> wire.Message:
        """Sends a request and returns the response.

        The time to connect is not charged to the bot.
        """
        tries = 0
        while True:
            try:
                with wire.freeing_its_port(self.connect()) as connection:
                    wait.resume()
                    return wire.exchange(connection, request, wait)
            except wire.RequestUnread:
                tries += 1
                if tries == _CONNECTION_TRIES:
                    raise

    def connect(self) -> socket.socket:
        """Connects with retries, since a bot may reopen its socket or restart between moves."""
        tries = 0
        while True:
            try:
                connection = self._connect_once()
            except wire.RequestUnread as error:
                tries = min(tries + 1, _CONNECTION_TRIES)
                if tries == _CONNECTION_TRIES:
                    self._give_up_unless_awaited(error.detail)
                self._pause(tries * _SECONDS_BETWEEN_TRIES)
            else:
                if self._absence:
                    self._absence.end()
                return connection

    def _connect_once(self) -> socket.socket:
        wait = self.wait(_CONNECTING_SECONDS, f"connection to {self.address}")
        try:
            return wire.connect(self.address, wait, self._new_socket)
        except Misconduct as error:
            raise wire.RequestUnread(error.detail) if error.reason == "time" else error from None

    def _give_up_unless_awaited(self, cause: str) -> None:
        if self._absence is None:
            raise Misconduct("crash", cause)
        if self._absence.seconds() >= (patience := self.player["return_timeout"]):
            detail = f"it did not come back within {patience:g} s: {cause}"
            raise Misconduct("crash", detail, is_fatal=True)

    def names(self, ongoing: GameInProgress, seat: int) -> list[str]:
        """The players' names by seat. A bot finds its seat by its name, so the two must differ."""
        rival = ongoing.own_names.get(3 - seat, ongoing.players[2 - seat]["name"])
        if rival == self.own_name:
            rival += " (rival)"
        return [self.own_name, rival] if seat == 1 else [rival, self.own_name]

    def _reach(self) -> None:
        """Pings a bot that runs by itself, which lets it finish an abandoned game's request."""
        if self.has_answered:
            wait = self.wait(self.player.get("time", _PING_SECONDS), "answer to a ping")
            with suppress(Misconduct):  # If it stays silent, that will cost it its lives.
                wire.ping(self.address, wait)
            return
        wait = self.wait(self.player.get("start_timeout", _PING_SECONDS), "answer to a ping")
        while cause := self._refusal(wait):
            try:
                wait.pause(0.1)
            except Misconduct:
                raise Misconduct("crash", cause) from None

    def _start(self) -> None:
        self.kill()
        with ports.reserved_port() as port:
            self._start_at(port)

    def _start_at(self, port: int) -> None:
        runner_port = ports.runner_port(self.player)
        is_fixed = ports.has_fixed_port(self.player)
        self._address = self._given_address if is_fixed else Address(LOOPBACK, port)
        if runner_port is not None:
            self._address = None
        with ExitStack() as stack:
            try:
                if ports.is_isolated(self.player):
                    self._network = OwnNetwork()
                elif runner_port:
                    stack.enter_context(host_lock(f"runner {runner_port}", self.context))
                at = Address("0.0.0.0" if self._network else LOOPBACK, runner_port or 0)
                server = stack.enter_context(
                    SubscriptionServer(listen_for_bots(at, self._new_socket), self.context)
                )
            except (InputError, NoOwnNetwork) as error:
                raise PlayerError(f"bot {self.player['name']!r} did not start: {error}") from None
            command = [
                word.replace(ports.OWN_PORT_MARK, str(port)).replace(
                    ports.RUNNER_PORT_MARK, str(server.address.port)
                )
                for word in self.player["command"]
            ]
            network = self._network.pid if self._network else None
            self._await_first_answer(
                self.launch(command, keeps_lines=False, network=network), server
            )

    def _await_first_answer(self, process: BotProcess, server: SubscriptionServer) -> None:
        wait = self.wait_to_start("sign of life")
        cause = f"it must subscribe at {Address(LOOPBACK, server.address.port)}"
        try:
            while cause:
                if subscriber := server.accept(wait):
                    self._address, self.own_name = subscriber.address, subscriber.own_name
                process.raise_if_ended()
                cause = self._refusal(wait) if self._address else server.last_refusal or cause
        except Misconduct as misconduct:
            if misconduct.reason == "time":
                hint = " (it has a network of its own, unless isolated = false)" * bool(
                    self._network
                )
                raise Misconduct("time", f"{misconduct}: {cause}{hint}") from None
            raise

    def _refusal(self, wait: Wait) -> str:
        """Pings the bot, and returns the cause if nothing listens at its address yet."""
        try:
            wire.ping(self.address, wait, self._new_socket)
        except Misconduct as misconduct:
            if misconduct.reason != "crash" or misconduct.is_fatal:
                raise
            return misconduct.detail
        return ""

    def _log(self, stream: Stream, message: wire.Message) -> None:
        if self.listener:
            self.listener(stream, json.dumps(message, separators=(",", ":")))

    def _pause(self, seconds: float) -> None:
        self.wait(math.inf, "").pause(seconds)

    def _new_socket(self, family: int) -> socket.socket:
        return self._network.new_socket(family) if self._network else socket.socket(family)
