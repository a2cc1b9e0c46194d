"""A person against the engine at Kamisado: the rivals, a run up the ladder, and free play."""

from functools import lru_cache
from random import Random
from typing import ClassVar, Literal, NamedTuple, Self

from plyworks.play.session import REPLY_PAUSE, EngineTurn, Reply, Session, UntimelyError
from plyworks_engine.errors import InputError
from plyworks_engine.games.kamisado.game import open_game
from plyworks_engine.games.kamisado.match import KamisadoMatch, begin_match
from plyworks_engine.games.kamisado.notation import PASS, START
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.values.findings import MAX_DEPTH, Limits

_NAMES = (
    "Sparrow",
    "Hare",
    "Carp",
    "Monkey",
    "Fox",
    "Crane",
    "Boar",
    "Wolf",
    "Hawk",
    "Bear",
    "Tiger",
    "Dragon",
)

NAMED_LEVELS = len(_NAMES)

_LONGEST_THOUGHT = 2.0  # Seconds.
_FIRST_CLOCK, _LAST_CLOCK, _CLOCK_DECAY = 30, 3, 0.85

PASS_PAUSE = 1.5  # Seconds for which a blocked tower is shown before its pass is played.

State = KamisadoPosition | KamisadoMatch


class Rival(NamedTuple):
    level: int  # From 1, without end.

    @property
    def name(self) -> str:
        beyond = self.level - NAMED_LEVELS
        return _NAMES[self.level - 1] if beyond <= 0 else f"{_NAMES[-1]} {beyond + 1}"

    @property
    def depth(self) -> int:
        """One ply deeper for each of the first six, and two from then on."""
        return min(max(self.level, 2 * self.level - 6), MAX_DEPTH)

    @property
    def move_seconds(self) -> float:
        """The person's clock for each move against this rival, on the ladder."""
        return _LAST_CLOCK + (_FIRST_CLOCK - _LAST_CLOCK) * _CLOCK_DECAY ** (self.level - 1)

    @property
    def variety(self) -> int:
        """The first rivals avoid only the losses that they see, so that a beginner can win."""
        return max(800 >> min(self.level - 1, 10), 10)

    @property
    def limits(self) -> Limits:
        return Limits(depth=self.depth, seconds=_LONGEST_THOUGHT)

    def describe(self) -> dict[str, object]:
        clock = round(self.move_seconds, 2)
        return {"level": self.level, "name": self.name, "depth": self.depth, "move_seconds": clock}


class Duel(Session):
    kind: ClassVar[str] = "duel"

    is_ladder: bool
    level: int = 1
    rules: str = "ladder"
    length: str | None = None  # Of a match. None for one game.
    seat: int = 1  # The person's.
    start: str = START
    moves: list[str] = []  # noqa: RUF012 (pydantic copies it.) A match's refills are among them.
    turn_began: float
    forfeit: Literal["time", "resignation"] | None = None
    paused_at: float | None = None

    @classmethod
    def ladder(cls, now: float) -> Self:
        return cls(is_ladder=True, turn_began=now)

    @classmethod
    def free(
        cls, now: float, level: int, rules: str, length: str | None, seat: int, shuffled: bool
    ) -> Self:
        game = open_game(rules)
        if length is not None and not game.official:
            raise InputError("a match needs the official rules: choose those, or play one game")
        duel = cls(
            is_ladder=False, level=level, rules=game.rules, length=length, seat=seat, turn_began=now
        )
        if shuffled:
            duel.start = game.random_setup(Random(duel.seed)).text
        return duel

    @property
    def rival(self) -> Rival:
        return Rival(self.level)

    @property
    def states(self) -> tuple[State, ...]:
        """The start, and the state after each move."""
        return _replay(self.rules, self.length, self.start, tuple(self.moves))

    @property
    def position(self) -> KamisadoPosition:
        return position_of(self.states[-1])

    @property
    def winner(self) -> int | None:
        """Of the game or match against the present rival."""
        if self.forfeit:
            return 3 - self.seat
        state = self.states[-1]
        if isinstance(state, KamisadoMatch):
            return state.winner
        return state.outcome.winner if state.outcome else None

    @property
    def score(self) -> int:
        """The rivals beaten on the ladder."""
        return self.level - 1 + (self.winner == self.seat) if self.is_ladder else 0

    @property
    def is_over(self) -> bool:
        return self.winner is not None and not (self.is_ladder and self.winner == self.seat)

    @property
    def turn(self) -> Literal["you", "rival", "pass"] | None:
        if self.winner is not None:
            return None
        return self._turn_in(self.states[-1])

    @property
    def is_paused(self) -> bool:
        return self.paused_at is not None

    @property
    def deadline(self) -> float | None:
        is_timed = self.is_ladder and self.turn == "you"
        return self.turn_began + self.rival.move_seconds if is_timed else None

    def seconds_left(self, now: float) -> float | None:
        if self.deadline is None:
            return None
        return max(self.deadline - (now if self.paused_at is None else self.paused_at), 0)

    @property
    def can_take_back(self) -> bool:
        return not (self.is_ladder or self.forfeit) and bool(self._own_plies())

    def due(self) -> float | None:
        if self.is_paused:
            return None
        pause = {"rival": REPLY_PAUSE, "pass": PASS_PAUSE}.get(self.turn or "")
        return self.deadline if pause is None else self.turn_began + pause

    def advance(self, now: float) -> None:
        if (due := self.due()) is None or now < due:
            return
        if self.turn == "pass":
            self.play_pass(now)
        elif self.turn == "you":
            self.forfeit = "time"

    def engine_turn(self) -> EngineTurn | None:
        if self.turn != "rival" or self.is_paused:
            return None
        seed = f"{self.seed}:{self.level}:{len(self.moves)}"
        return EngineTurn(self.states[-1], self.rival.limits, self.rival.variety, seed)

    def play(self, typed: str, now: float, ply: int | None = None) -> None:
        """`ply` is the number of moves that the person had seen, so that a stale move fails."""
        self.advance(now)
        self._require_unfinished()
        if self.is_paused:
            raise UntimelyError("the run is paused: resume it first")
        if self.turn != "you":
            raise UntimelyError("it is not your turn")
        if ply not in (None, len(self.moves)):
            raise UntimelyError("the game has moved on: look at the board again")
        self._record(self.states[-1].parse_move(typed), now)

    def play_pass(self, now: float) -> None:
        """Nobody has to type a pass, since it is never a choice."""
        assert self.turn == "pass"
        self._record(PASS, now)

    def resign(self, now: float) -> None:
        self.advance(now)
        self._require_unfinished()
        self.forfeit, self.paused_at = "resignation", None

    def pause(self, now: float) -> None:
        """Stops a game on the ladder. No other game has a clock to stop."""
        self.advance(now)
        if self.is_ladder and self.winner is None and not self.is_paused:
            self.paused_at = now

    def resume(self, now: float) -> None:
        """The turn goes on with the time that it had left."""
        if self.paused_at is not None:
            self.turn_began, self.paused_at = self.turn_began + now - self.paused_at, None

    def next_rival(self, now: float) -> None:
        if not (self.is_ladder and self.winner == self.seat):
            raise UntimelyError("the next rival comes only on the ladder, once this one is beaten")
        self.level, self.moves, self.turn_began = self.level + 1, [], now

    def take_back(self, now: float) -> None:
        """Goes back to before the person's last choice."""
        if not self.can_take_back:
            raise UntimelyError("there is no move to take back: only free play allows it")
        self.moves, self.turn_began = self.moves[: self._own_plies()[-1]], now

    def _play_reply(self, reply: Reply, now: float) -> None:
        self._record(self.states[-1].parse_move(reply.move), now)

    def _record(self, move: str, now: float) -> None:
        self.moves.append(move)
        self.turn_began = now

    def _turn_in(self, state: State) -> Literal["you", "rival", "pass"]:
        if state.legal_moves() == [PASS]:
            return "pass"
        return "you" if state.seat == self.seat else "rival"

    def _own_plies(self) -> list[int]:
        return [ply for ply, it in enumerate(self.states[:-1]) if self._turn_in(it) == "you"]

    def _require_unfinished(self) -> None:
        if self.winner is not None:
            why = "your time ran out" if self.forfeit == "time" else "the game is over"
            raise UntimelyError(why)


def position_of(state: State) -> KamisadoPosition:
    return state.position if isinstance(state, KamisadoMatch) else state


@lru_cache(maxsize=128)
def _replay(
    rules: str, length: str | None, start: str, moves: tuple[str, ...]
) -> tuple[State, ...]:
    position = open_game(rules).parse_position(start)
    states: list[State] = [position if length is None else begin_match(length, position)]
    for move in moves:
        states.append(states[-1].after(move))
    return tuple(states)
