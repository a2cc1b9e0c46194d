"""What both protocols' checks share: asking for moves, playing games, and giving verdicts."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Literal, NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_workers.players.errors import Misconduct, PlayerError
from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.settings import Player, random_player
from plyworks_workers.players.stable import Stable
from plyworks_workers.players.table import Table

Status = Literal["passed", "warning", "failed"]

_PLIES_IN_A_GAME = 40
_PLIES_TO_LOOK_THROUGH = 1_000

OWN_PORT = "has a port of its own"
_FIRST_MOVE, _LATER_MOVE = "makes the first move in time", "moves in a position that it is given"


class Check(NamedTuple):
    name: str
    run: Callable[[], object]  # It raises Misconduct or an InputError to object.
    is_needed: bool = True  # For our tournaments. Other interfaces may need the rest.


class Verdict(NamedTuple):
    check: str
    status: Status
    detail: str = ""
    stderr: str = ""


def can_play(verdicts: list[Verdict]) -> bool:
    """Whether it starts and makes legal moves. Its other faults cost only lives or games."""
    statuses = {it.check: it.status for it in verdicts}
    moves = "passed" in (statuses.get(_FIRST_MOVE), statuses.get(_LATER_MOVE))
    return moves and statuses.get(OWN_PORT) != "failed"


class Examination:
    def __init__(self, bot: Bot, stable: Stable, start: Position) -> None:
        self.bot = bot
        self.start = start
        self._stable = stable

    def verdicts(self, checks: list[Check]) -> Iterator[Verdict]:
        """A bot that fails a check is started afresh for the next. One that never starts is not."""
        try:
            with self._stable.at_the_table([self.bot]):
                for check in checks:
                    try:
                        check.run()
                    except PlayerError as error:
                        yield Verdict(check.name, "failed", str(error))
                        return
                    except (Misconduct, InputError) as error:
                        process = self.bot.process
                        self.bot.kill()
                        status: Status = "failed" if check.is_needed else "warning"
                        stderr = process.stderr_tail if process else ""
                        yield Verdict(check.name, status, str(error), stderr)
                    else:
                        yield Verdict(check.name, "passed")
        finally:
            self.bot.close()

    def sit_down(self, position: Position, seat: int | None = None) -> Table:
        players: list[Player] = [random_player("Plyworks")] * position.seats
        players[(seat or position.seat) - 1] = self.bot.player
        table = Table(position, players, None)
        self.bot.begin(table, seat or position.seat, 1)
        return table

    def ask(self, position: Position) -> None:
        position.parse_move(self.bot.choose(self.sit_down(position)))

    def play(self, seat: int) -> None:
        """Against random moves. A long game is broken off, to keep the check short."""
        table, random = self.sit_down(self.start, seat), Random(seat)
        while table.position.outcome is None and len(table.moves) < _PLIES_IN_A_GAME:
            position = table.position
            if position.seat == seat:
                move = position.parse_move(self.bot.choose(table))
            else:
                move = random.choice(position.legal_moves())
            table.moves.append(move)
            table.position = position.after(move)

    def find(self, is_wanted: Callable[[Position], bool]) -> Position | None:
        """The first such position in some random play, which is the same on every run."""
        random, position = Random(1), self.start
        for _ in range(_PLIES_TO_LOOK_THROUGH):
            if is_wanted(position):
                return position
            moves = position.legal_moves()
            position = position.after(random.choice(moves)) if moves else self.start
        return None

    def checks_of_play(self) -> list[Check]:
        later = self.start
        for _ in range(3):
            following = later.after(later.legal_moves()[0])
            later = later if following.outcome else following
        checks = [
            Check(_FIRST_MOVE, lambda: self.ask(self.start)),
            Check(_LATER_MOVE, lambda: self.ask(later)),
        ]
        if blocked := self.find(lambda position: position.legal_moves() == ["pass"]):
            checks.append(Check("passes when it is blocked", partial(self.ask, blocked)))
        for seat in range(1, self.start.seats + 1):
            checks.append(Check(f"plays a game from seat {seat}", partial(self.play, seat)))
        return checks
