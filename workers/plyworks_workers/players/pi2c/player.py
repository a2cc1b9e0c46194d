"""A PI2C bot as a player: one that runs by itself at an address, or one that we start."""

import socket
from contextlib import ExitStack, suppress

from plyworks_engine.errors import InputError
from plyworks_engine.move_lists import excerpt_json
from plyworks_workers.players.addresses import LOOPBACK, RUNNER_PORT, Address
from plyworks_workers.players.bench import Bench
from plyworks_workers.players.errors import Misconduct, PlayerError
from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.turns import ADDRESS, turn_at
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c import wire
from plyworks_workers.players.pi2c.desk import Desk
from plyworks_workers.players.pi2c.games import has_pi2c, pi2c_games
from plyworks_workers.players.settings import Player
from plyworks_workers.players.table import Table

DEFAULT_MOVE_SECONDS = 3.0
DEFAULT_LIVES = 3

OWN_PORT_MARK = "{port}"
RUNNER_PORT_MARK = "{runner_port}"

_PING_SECONDS = 5.0
_RETRY_SECONDS = 0.3


class Pi2cBot(Bot):
    """Each request holds the whole state, so one bot can fill both seats."""

    fills_any_seats = True

    def __init__(self, player: Player, bench: Bench) -> None:
        super().__init__(player, bench)
        self.lives = player.get("lives", DEFAULT_LIVES)
        self.has_answered = player.get("has_played", False) and "command" not in player
        self._command = player.get("command", [])
        self._given_address = Address.parse(player["address"]) if "address" in player else None
        self._address = self._given_address
        self._has_fixed_port = bool(self._command) and not self._mentions(OWN_PORT_MARK)
        self._errors: dict[int, list[wire.Message]] = {}
        self._seat = 1
        self._attempt: wire.Message = {}  # The last state that it was sent, and its move.
        self._has_just_crashed = False

    @property
    def needs_alone(self) -> str | None:
        if not self._command:
            return f"{ADDRESS}{self._address}"
        # Two bots' own ports are unknown until they run, and may well be the same one.
        return "fixed ports" if self._has_fixed_port else None

    @property
    def address(self) -> Address:
        assert self._address is not None
        return self._address

    def greet(self, table: Table) -> None:
        position = table.position
        game = position.game
        if table.match or not has_pi2c(game) or not game.pi2c().can_write(position):
            raise PlayerError(
                f"bot {self.player['name']!r} speaks PI2C, which has only single rounds of "
                f"{pi2c_games()}, with plain pieces"
            )
        self._errors, self._has_just_crashed = {1: [], 2: []}, False
        if not self._command:
            self._reach()
            return
        if self.process:
            try:
                self.process.begin_turn()
                self._ping(self.wait(_PING_SECONDS, "answer to a ping"))
            except Misconduct:  # What it did after its last game is no fault in this one.
                self.kill()
        if self.process is None:
            self._start()

    def choose(self, table: Table) -> str:
        position = table.position
        states = position.game.pi2c()
        seat = self._seat = position.seat
        state = states.write_state(position, [player["name"] for player in table.players])
        self._attempt = {"state": state, "move": None}
        if self.process:
            self.process.begin_turn()
        if self._has_just_crashed:  # One hiccup should not take every life in a millisecond.
            self._has_just_crashed = False
            self.wait(2 * _RETRY_SECONDS, "").pause(_RETRY_SECONDS)

        errors, wait = self._errors[seat], self.wait_for_move(table, seat)
        request = {"request": "play", "lives": self.lives - len(errors), "errors": errors}
        try:
            response = wire.exchange(
                self.address, request | {"state": state}, wait, self._has_fixed_port
            )
        finally:
            if clock := table.clocks.get(seat):
                clock.remaining -= wait.elapsed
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
            self._has_just_crashed = misconduct.reason == "crash"
        return super().note(misconduct, is_out)

    def _reach(self) -> None:
        """The ping also lets it finish a request that an abandoned game has left with it."""
        if self.has_answered:
            with suppress(Misconduct):  # If it stays silent, that will cost it its lives.
                self._ping(self.wait(self.player.get("time", _PING_SECONDS), "answer to a ping"))
            return
        wait = self.wait(self.player.get("start_timeout", _PING_SECONDS), "answer to a ping")
        while cause := self._refusal(wait):
            try:
                wait.pause(0.1)
            except Misconduct:
                raise Misconduct("crash", cause) from None

    def _start(self) -> None:
        """A bot that is given a runner's port, or has no known port of its own, must subscribe."""
        port, runner_port = _free_port(), self.player.get("runner_port", 0)
        self._address = self._given_address if self._has_fixed_port else Address(LOOPBACK, port)
        if not (runner_port or self._address or self._mentions(RUNNER_PORT_MARK)):
            runner_port = RUNNER_PORT
        if runner_port or self._mentions(RUNNER_PORT_MARK):
            self._address = None
        with ExitStack() as stack:
            if runner_port:
                stack.enter_context(turn_at(f"runner {runner_port}", self.bench))
            try:
                desk = stack.enter_context(Desk(Address(LOOPBACK, runner_port), self.bench))
            except InputError as error:
                raise PlayerError(f"bot {self.player['name']!r} did not start: {error}") from None
            command = [
                word.replace(OWN_PORT_MARK, str(port)).replace(
                    RUNNER_PORT_MARK, str(desk.address.port)
                )
                for word in self._command
            ]
            self._await_first_answer(self.launch(command, keeps_lines=False), desk)

    def _await_first_answer(self, process: BotProcess, desk: Desk) -> None:
        wait = self.wait_to_start("sign of life")
        cause = f"it must subscribe at {desk.address}"
        try:
            while cause:
                if subscriber := desk.attend(wait):
                    self._address = subscriber.address
                process.raise_if_ended()
                cause = self._refusal(wait) if self._address else desk.last_refusal or cause
        except Misconduct as misconduct:
            if misconduct.reason == "time":
                raise Misconduct("time", f"{misconduct}: {cause}") from None
            raise

    def _refusal(self, wait: Wait) -> str:
        """Pings it. Gives the cause if nothing listens there yet."""
        try:
            self._ping(wait)
        except Misconduct as misconduct:
            if misconduct.reason != "crash" or misconduct.is_fatal:
                raise
            return misconduct.detail
        return ""

    def _ping(self, wait: Wait) -> None:
        wire.ping(self.address, wait, self._has_fixed_port)

    def _mentions(self, mark: str) -> bool:
        return any(mark in word for word in self._command)


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])
