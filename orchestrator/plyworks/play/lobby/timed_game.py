"""A SpecDescent game and its clocks, from the first drop to the end."""

from functools import lru_cache
from typing import Literal, Self

from pydantic import BaseModel

from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.games.specdescent.game import SpecDescent
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_workers.players.clocks import TimeControl

Reason = Literal["captured", "time", "resignation"]


class Exit(BaseModel):
    ply: int  # The number of moves played by then.
    seat: int
    reason: Reason


class TimedGame(BaseModel):
    roster: str | None
    control: TimeControl
    armies: str
    text: str  # The present position.
    moves: list[str]
    movers: list[int]  # The seat of each move.
    exits: list[Exit]
    clocks: list[float]  # By seat, as they stood when the turn began.
    turn_began: float

    @classmethod
    def begin(cls, roster: str | None, control: TimeControl, armies: str, now: float) -> Self:
        start = specdescent(roster).start(armies)
        clocks = [control.base] * start.seats
        return cls(
            roster=roster,
            control=control,
            armies=armies,
            text=start.text,
            moves=[],
            movers=[],
            exits=[],
            clocks=clocks,
            turn_began=now,
        )

    @property
    def position(self) -> SpecDescentPosition:
        return _parse(self.roster, self.text)

    @property
    def allowance(self) -> float:
        """The mover's extra seconds, which run before its clock does and are not kept."""
        return 0 if self.position.seat in self.movers else first_drop_seconds(self.control)

    @property
    def flag_falls(self) -> float:
        return self.turn_began + self.allowance + self.clocks[self.position.seat - 1]

    def seconds_left(self, seat: int, now: float) -> float:
        is_running = seat == self.position.seat and self.position.outcome is None
        charge = max(now - self.turn_began - self.allowance, 0) if is_running else 0
        return max(self.clocks[seat - 1] - charge, 0)

    def play(self, typed: str, now: float, thought: float | None = None) -> None:
        """`thought` is the time to charge for, if not all that has passed since the turn began."""
        before = self.position
        move = before.parse_move(typed)
        left = self.seconds_left(before.seat, now if thought is None else self.turn_began + thought)
        self.clocks[before.seat - 1] = left + self.control.increment
        after = before.after(move)
        self.moves.append(move)
        self.movers.append(before.seat)
        self.text, self.turn_began = after.text, now
        for seat in set(before.seats_left) - set(after.seats_left):
            self.exits.append(Exit(ply=len(self.moves), seat=seat, reason="captured"))

    def forfeit(self, seat: int, reason: Reason, now: float) -> None:
        before = self.position
        after = before.after_forfeit(seat)
        if seat == before.seat or after.outcome:
            left = 0 if reason == "time" else self.seconds_left(before.seat, now)
            self.clocks[before.seat - 1], self.turn_began = left, now
        self.text = after.text
        self.exits.append(Exit(ply=len(self.moves), seat=seat, reason=reason))


def first_drop_seconds(control: TimeControl) -> float:
    return 10 * control.base / 60


def specdescent(roster: str | None) -> SpecDescent:
    game = open_game(Variant(SpecDescent.name, None, roster))
    assert isinstance(game, SpecDescent)
    return game


@lru_cache(maxsize=256)
def _parse(roster: str | None, text: str) -> SpecDescentPosition:
    return specdescent(roster).parse_position(text)
