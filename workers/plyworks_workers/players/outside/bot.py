"""What UGI, UCI and PI2C bots have in common: starting, time limits, and being ended."""

import shutil
import time
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count

from plyworks_workers.players.base import BasePlayer, GameInProgress
from plyworks_workers.players.errors import Misconduct, PlayerError
from plyworks_workers.players.outside.launching import Built, raise_if_noexec, start_process
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.program import Program
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.record import Listener
from plyworks_workers.players.settings import Player
from plyworks_workers.protocol.context import Context

DEFAULT_MARGIN = 0.2  # All in seconds.
DEFAULT_TIMEOUT = 60.0
DEFAULT_START_TIMEOUT = 20.0

_TRIES_TO_START_AGAIN = 3
_SECONDS_TO_START_AGAIN = 20.0
_SECONDS_BETWEEN_TRIES = 0.5
_DEBIANS_ENGINES = "/usr/games:/usr/local/games"


class Bot(BasePlayer):
    def __init__(self, player: Player, context: Context) -> None:
        super().__init__(player)
        self.context = context
        self.process: BotProcess | None = None
        self.has_answered = False  # Once it has, a failure to start loses it the game.
        self.notices: set[str] = set()  # Warnings for the job's owner.
        self.listener: Listener | None = None
        self.build: Built | None = None  # Held, so that the cache keeps its files.
        self._program: Program | None = None
        self._is_broken = False  # Retries have failed, so it gets no more.

    @property
    def can_idle(self) -> bool:
        """Whether the bot is running, and can wait for its next game without blocking another."""
        return False

    @property
    def lock_name(self) -> str | None:
        """The name of the host lock that the bot needs during a game, if it needs one."""
        return None

    @abstractmethod
    def greet(self, ongoing: GameInProgress) -> None:
        """Starts the bot if it is not running, and makes sure that it is there."""

    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        self._listen(partial(ongoing.transcript.add, seat) if ongoing.transcript else None)
        try:
            self._greet_with_retries(ongoing)
        except Misconduct as misconduct:
            if self.build and not self.has_answered:
                said = self.process.stderr_tail if self.process else ""
                raise_if_noexec(self.player, self.build.folder, f"{misconduct}\n{said}")
            is_missing = self._program is not None and self._program.version() is None
            if (self.has_answered and not is_missing) or self.player.get("forfeits_if_absent"):
                raise
            cause, stderr = str(misconduct), self.note(misconduct, is_out=True)
            cause += self._where_it_is() if is_missing else ""
        else:
            self.has_answered = True
            if self._program and not self.version:  # Its file appeared as it started.
                self.version = self._program.version()
            return
        last_words = f". The end of its standard error:\n{stderr}" if stderr else ""
        raise PlayerError(f"bot {self.player['name']!r} did not start: {cause}{last_words}")

    def finish(self) -> None:
        if self.player.get("restart"):
            self.close()
        if self.process and self.listener:
            with suppress(Misconduct):
                self.process.read(self.process.outputs)
        self._listen(None)

    def note(self, misconduct: Misconduct, is_out: bool) -> str:
        process = self.process
        if is_out and misconduct.reason != "resignation":
            self.kill()  # Nobody knows what state it is in.
        return process.stderr_tail if process else ""

    def close(self) -> None:
        self.kill()

    def kill(self) -> None:
        if self.process:
            self.process.end()
            self.process = None

    def launch(
        self, command: Sequence[str], keeps_lines: bool, network: int | None = None
    ) -> BotProcess:
        if "unbuilt" in self.player:
            raise Misconduct("crash", self.player["unbuilt"], is_fatal=True)
        self._program = None if "version" in self.player else Program(self.player)
        self.version = self._program.version() if self._program else self.player["version"]
        self.process = start_process(self.player, self.build, command, keeps_lines, network)
        self.process.listener = self.listener
        return self.process

    def wait(self, seconds: float, what: str) -> Wait:
        return Wait(seconds, what, self.context, self.process)

    def wait_to_start(self, what: str) -> Wait:
        return self.wait(self.player.get("start_timeout", DEFAULT_START_TIMEOUT), what)

    def wait_for_move(self, ongoing: GameInProgress, seat: int) -> Wait:
        clock = ongoing.clocks.get(seat)
        allowed = clock.remaining if clock else self.player.get("time")
        if allowed is None:
            return self.wait(self.player.get("timeout", DEFAULT_TIMEOUT), "move")
        return self.wait(allowed + self.player.get("margin", DEFAULT_MARGIN), "move")

    def _greet_with_retries(self, ongoing: GameInProgress) -> None:
        """Starts the bot, and retries if it has worked before, since it may be being rebuilt."""
        # A bot that may forfeit its games has "played" them without ever starting.
        has_played = "has_played" in self.player and "forfeits_if_absent" not in self.player
        is_known = "command" in self.player and (self.has_answered or has_played)
        seconds = min(
            self.player.get("start_timeout", DEFAULT_START_TIMEOUT), _SECONDS_TO_START_AGAIN
        )
        deadline = time.monotonic() + seconds
        for tries in count(1):
            try:
                self.greet(ongoing)
            except Misconduct as misconduct:
                is_late = tries >= _TRIES_TO_START_AGAIN and time.monotonic() > deadline
                if is_late or self._is_broken or not is_known:
                    self._is_broken = True
                    raise
                self.note(misconduct, is_out=True)
                self.context.stopped.wait(_SECONDS_BETWEEN_TRIES)
                self.context.raise_if_stopped()
            else:
                self._is_broken = False
                return

    def _where_it_is(self) -> str:
        """Debian installs engines in a folder that is not on the PATH of root or of a service."""
        program = self.player["command"][0]
        found = "/" not in program and shutil.which(program, path=_DEBIANS_ENGINES)
        return f". It is not on the worker's PATH: give the command as {found}" if found else ""

    def _listen(self, listener: Listener | None) -> None:
        self.listener = listener
        if self.process:
            self.process.listener = listener
