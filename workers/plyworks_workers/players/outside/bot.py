"""What an outside bot is held to under either protocol: starting, its clock, and being ended."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path

from plyworks_workers.players.bench import Bench
from plyworks_workers.players.errors import Misconduct, PlayerError
from plyworks_workers.players.outside.process import BotProcess
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.settings import Player
from plyworks_workers.players.table import Contestant, Table

DEFAULT_MARGIN = 0.2  # All in seconds.
DEFAULT_TIMEOUT = 60.0
DEFAULT_START_TIMEOUT = 20.0

_TRIES_TO_START_AGAIN = 3


class Bot(Contestant):
    def __init__(self, player: Player, bench: Bench) -> None:
        super().__init__(player)
        self.bench = bench
        self.process: BotProcess | None = None
        self.has_answered = False  # From then on, a failure to start is its own loss.

    @property
    def needs_alone(self) -> str | None:
        """Names what no other game on this machine may use at the same time."""
        return None

    @abstractmethod
    def greet(self, table: Table) -> None:
        """Starts the bot if it is not running, and makes sure that it is there."""

    def begin(self, table: Table, seat: int, seed: int) -> None:
        # One bad start of a program that is known to work must not end a long job.
        for _ in range(_TRIES_TO_START_AGAIN if self.player.get("has_played") else 1):
            try:
                self.greet(table)
            except Misconduct as misconduct:
                if self.has_answered or self.player.get("forfeits_if_absent"):
                    raise
                cause, stderr = str(misconduct), self.note(misconduct, is_out=True)
            else:
                self.has_answered = True
                return
        last_words = f". The end of its standard error:\n{stderr}" if stderr else ""
        raise PlayerError(f"bot {self.player['name']!r} did not start: {cause}{last_words}")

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
        folder, variables = (
            str(Path(self.player.get("cwd", "")).absolute()),
            self.player.get("env", {}),
        )
        self.process = BotProcess(command, folder, variables, keeps_lines, network)
        return self.process

    def wait(self, seconds: float, what: str) -> Wait:
        return Wait(seconds, what, self.bench, self.process)

    def wait_to_start(self, what: str) -> Wait:
        return self.wait(self.player.get("start_timeout", DEFAULT_START_TIMEOUT), what)

    def wait_for_move(self, table: Table, seat: int) -> Wait:
        clock = table.clocks.get(seat)
        allowed = clock.remaining if clock else self.player.get("time")
        if allowed is None:
            return self.wait(self.player.get("timeout", DEFAULT_TIMEOUT), "move")
        return self.wait(allowed + self.player.get("margin", DEFAULT_MARGIN), "move")
