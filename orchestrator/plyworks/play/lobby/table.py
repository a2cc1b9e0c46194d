"""A lobby table: players gather, choose armies, give out Supers and play."""

import secrets
from random import Random
from typing import ClassVar, Literal, Self

from pydantic import Field

from plyworks.play.lobby.armies import letters_of, random_army, read_army, write_army
from plyworks.play.lobby.seating import COLOURS, Player, key_of, strength
from plyworks.play.lobby.timed_game import TimedGame, specdescent
from plyworks.play.session import REPLY_PAUSE, EngineTurn, Reply, Session, UntimelyError
from plyworks_engine.errors import InputError, placed
from plyworks_engine.games.specdescent.armies import ARMY_SIZE
from plyworks_engine.games.specdescent.roster import Roster
from plyworks_workers.players.clocks import PRESETS, TimeControl, parse_clock, thinking_time

ARMY_SECONDS = 90
SUPER_SECONDS = 20

_SPARE_COLOURS = ("red", "blue", "green")

Phase = Literal["waiting", "armies", "supers", "playing", "over", "closed"]


class LobbyTable(Session):
    kind: ClassVar[str] = "table"

    seats: int
    control: TimeControl
    roster_text: str | None = None
    invitation: str = Field(default_factory=lambda: secrets.token_urlsafe(16))
    players: list[Player] = Field(default_factory=list)  # By seat, once the seats are drawn.
    phase: Phase = "waiting"
    phase_ends: float | None = None
    game: TimedGame | None = None

    @classmethod
    def create(cls, seats: int, clock: str, roster: str | None = None) -> Self:
        if seats not in PRESETS:
            raise InputError(f"a game has 2 or 3 players, not {seats}")
        with placed("clock"):
            control = parse_clock(clock)
            if control not in PRESETS[seats]:
                choices = " ".join(map(clock_name, PRESETS[seats]))
                raise InputError(f"with {seats} players the clock must be one of {choices}")
        table = cls(seats=seats, control=control, roster_text=roster)
        with placed("roster"):
            random_army(seats, table.roster, Random())  # Refuses a roster that can field no army.
        return table

    @property
    def roster(self) -> Roster:
        return specdescent(self.roster_text).roster

    @property
    def is_over(self) -> bool:
        return self.phase in ("over", "closed")

    @property
    def is_abandoned(self) -> bool:
        """Whether no person has moved or resigned at the board, though a clock may have run out."""
        if self.game is None:
            return True
        resigned = (it.seat for it in self.game.exits if it.reason == "resignation")
        acted = (self.players[seat - 1] for seat in {*self.game.movers, *resigned})
        return all(it.level or it.has_left for it in acted)

    def holder_of(self, secret: str) -> Player | None:
        key = key_of(secret)
        return next((it for it in self.players if secrets.compare_digest(it.key or "", key)), None)

    def seat_of(self, player: Player) -> int:
        return [it is player for it in self.players].index(True) + 1

    def join(self, player: Player, now: float) -> None:
        self._require("waiting", "this game has no free seat", now)
        self.players.append(player)
        if len(self.players) == self.seats:
            self._random("seats").shuffle(self.players)
            self._enter("armies", now + ARMY_SECONDS, now)

    def unseat_engine(self, place: int, now: float) -> None:
        """`place` counts the waiting players from 1."""
        self._require("waiting", "the seats have been drawn", now)
        if not any(it.level for it in self.players[place - 1 : place]):
            raise UntimelyError(f"the engine is not in place {place}")
        del self.players[place - 1]

    def choose_colour(self, player: Player, colour: str, now: float) -> None:
        self._require("armies", "colours are chosen together with the armies", now)
        if self.seats == 2:
            raise InputError("colours are chosen only when there are three players")
        if colour not in COLOURS:
            raise InputError(f"the colour must be one of {', '.join(COLOURS)}")
        if any(it.colour == colour and it is not player for it in self.players):
            raise UntimelyError(f"another player has taken {colour}")
        player.colour = colour

    def choose_army(self, player: Player, army: str, now: float, is_ready: bool = True) -> None:
        """When the time is up, a player's last full army counts."""
        self.advance(now)
        late = f"it is too late to change your army: {player.army} is locked in"
        self._require("armies", late if player.army else "the seats have not been drawn", now)
        pieces = read_army(army, self.seats, self.roster, may_lack=not is_ready)
        if len(pieces) == ARMY_SIZE[self.seats]:
            player.army = write_army(pieces)
        player.is_ready = is_ready
        self.advance(now)

    def give_supers(self, player: Player, army: str, is_ready: bool, now: float) -> None:
        """When the time is up, a player's last choice of Supers counts."""
        self.advance(now)
        late = f"it is too late to change your Supers: {player.army} is locked in"
        self._require("supers", late if self.game else "the armies have not been chosen", now)
        given = write_army(read_army(army, self.seats, self.roster))
        if letters_of(given) != letters_of(player.army or ""):
            raise InputError(f"your army is {player.army}: now only its Supers can change")
        player.army, player.is_ready = given, is_ready
        self.advance(now)

    def play(self, player: Player, typed: str, now: float, ply: int | None = None) -> None:
        """`ply` is the number of moves that the player had seen, so that a stale move fails."""
        self._require("playing", "the game is not in play", now)
        assert self.game
        if self.game.position.seat != self.seat_of(player):
            raise UntimelyError("it is not your turn")
        if ply not in (None, len(self.game.moves)):
            raise UntimelyError("the game has moved on: look at the board again")
        self.game.play(typed, now)
        self.advance(now)

    def resign(self, player: Player, now: float) -> None:
        """While the table is still waiting, this just frees the seat."""
        self.advance(now)
        if self.is_over:
            raise UntimelyError("the game is over")
        if self.phase == "waiting":
            self.players.pop(self.seat_of(player) - 1)
            if not any(it.key for it in self.players):
                self.phase = "closed"
        elif self.game is None:
            player.has_left = True
        elif self.game.position.is_out(self.seat_of(player)):
            raise UntimelyError("you are already out")
        else:
            self.game.forfeit(self.seat_of(player), "resignation", now)
        self.advance(now)

    def due(self) -> float | None:
        if self.phase != "playing":
            return self.phase_ends
        assert self.game
        return self.game.turn_began + REPLY_PAUSE if self._mover().level else self.game.flag_falls

    def advance(self, now: float) -> None:
        if self.phase_ends is not None:
            staying = [it for it in self.players if not it.has_left]
            if now < self.phase_ends and len(staying) > 1 and not all(p.is_ready for p in staying):
                return
            if self.phase == "armies":
                self._enter("supers", now + SUPER_SECONDS, now)
            else:
                self._begin(now)
        elif self.phase == "playing":
            assert self.game
            position = self.game.position
            if not position.outcome and not self._mover().level and now >= self.game.flag_falls:
                self.game.forfeit(position.seat, "time", now)
            if self.game.position.outcome:
                self.phase = "over"

    def engine_turn(self) -> EngineTurn | None:
        if self.phase != "playing" or not (level := self._mover().level):
            return None
        assert self.game
        position = self.game.position
        share = thinking_time(self.game.clocks[position.seat - 1], self.control.increment)
        limits, variety = strength(level, max(share, 0.01))
        return EngineTurn(position, limits, variety, f"{self.seed}:{len(self.game.moves)}")

    def _play_reply(self, reply: Reply, now: float) -> None:
        assert self.game
        self.game.play(reply.move, now, thought=reply.seconds)
        self.advance(now)

    def _enter(self, phase: Phase, ends: float, now: float) -> None:
        """Whoever has not chosen by the end of the armies' phase gets an army and a colour."""
        self.phase, self.phase_ends = phase, ends
        for seat, player in enumerate(self.players, start=1):
            player.is_ready = player.level is not None
            if phase == "supers":
                taken = [it.colour for it in self.players]
                player.colour = player.colour or next(c for c in _SPARE_COLOURS if c not in taken)
                player.is_army_dealt = player.army is None
                player.army = player.army or random_army(
                    self.seats, self.roster, self._random(seat)
                )
                kinds = [self.roster.types[letter] for letter in letters_of(player.army)]
                player.is_ready |= not any(kind.supers for kind in kinds)
        self.advance(now)

    def _begin(self, now: float) -> None:
        armies = "/".join(player.army or "" for player in self.players)
        self.game = TimedGame.begin(self.roster_text, self.control, armies, now)
        self.phase, self.phase_ends = "playing", None
        for seat, player in enumerate(self.players, start=1):
            if player.has_left:
                self.game.forfeit(seat, "resignation", now)
        self.advance(now)

    def _require(self, phase: Phase, refusal: str, now: float) -> None:
        self.advance(now)
        if self.phase != phase:
            raise UntimelyError("the game is over" if self.is_over else refusal)

    def _mover(self) -> Player:
        assert self.game
        return self.players[self.game.position.seat - 1]

    def _random(self, purpose: object) -> Random:
        return Random(f"{self.seed}/{purpose}")


def clock_name(control: TimeControl) -> str:
    """As SpecDescent's players write it: minutes, then the increment in seconds."""
    return f"{control.base / 60:g}:{control.increment:g}"
