"""Runs one game or one match, and checks every move of it."""

import time
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from plyworks_engine.api.capabilities import ThreeSeats
from plyworks_engine.api.game import LONGEST_GAME, Outcome, Position
from plyworks_engine.errors import IllegalMoveError, UnreadableMoveError
from plyworks_engine.values.scores import PROVED
from plyworks_workers.players.adjudication import Adjudication, Adjudicator
from plyworks_workers.players.base import BasePlayer, GameInProgress
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.record import (
    MATCH_WON,
    REPETITION,
    TOO_LONG,
    Fault,
    GameRecord,
    Transcript,
    Value,
)
from plyworks_workers.protocol.context import Context, Stopped

_DETAIL_LENGTH = 500


class GameSettings(NamedTuple):
    """A job's settings for its games: adjudication, and what to record."""

    adjudication: Adjudication | None = None
    keeps_times: bool = False
    keeps_log: bool = False


DEFAULT_GAME_SETTINGS = GameSettings()


class RepetitionCounter:
    """Counts repetitions and plies, to end a game that its rules would let go on for ever."""

    def __init__(self, history: Sequence[Position] = ()) -> None:
        """The `history` is the opening's positions, but for its last."""
        self._plies = -1
        self._counts: dict[Hashable, int] = {}
        if history:
            self._counts.update(Counter(it.repetition_key for it in history))

    def outcome(self, position: Position) -> Outcome | None:
        """Call it once for each position of the game."""
        if (outcome := position.outcome) is not None:
            return outcome
        self._plies += 1
        if position.game.repeats:
            key = position.repetition_key
            count = self._counts[key] = self._counts.get(key, 0) + 1
            if count >= 3:
                return Outcome(None, REPETITION, _playing(position))
        return Outcome(None, TOO_LONG, _playing(position)) if self._plies >= LONGEST_GAME else None


def _playing(position: Position) -> tuple[int, ...]:
    return tuple(seat for seat in range(1, position.seats + 1) if not position.is_out(seat))


class Claims:
    """Notices when the seats' latest claims of a forced result cannot all be true."""

    def __init__(self) -> None:
        self.disputed_ply: int | None = None
        self._scores: dict[int, int] = {}

    def hear(self, ply: int, seat: int, value: Value | None, seats: int) -> None:
        score = self._scores[seat] = value.score if value else 0
        if -PROVED < score < PROVED:  # Only a new claim can begin a dispute.
            return
        winners = sum(it >= PROVED for it in self._scores.values())
        losers = sum(it <= -PROVED for it in self._scores.values())
        # Each of three seats may be lost against the other two together.
        if self.disputed_ply is None and (winners > 1 or losers == seats == 2):
            self.disputed_ply = ply

    def forget(self) -> None:
        """Drops the claims, which do not hold after a forfeit or in the next round."""
        self._scores.clear()


class Referee:
    def __init__(
        self,
        ongoing: GameInProgress,
        players: Sequence[BasePlayer],
        context: Context,
        keeps_values: bool,
        settings: GameSettings = DEFAULT_GAME_SETTINGS,
    ) -> None:
        self._ongoing = ongoing
        self._players = players
        self._is_stopped = context.stopped.is_set
        self._values: list[Value | None] | None = [] if keeps_values else None
        self._times: list[float] | None = [] if settings.keeps_times else None
        self._adjudicator = (
            Adjudicator(settings.adjudication, context) if settings.adjudication else None
        )
        ongoing.transcript = Transcript() if settings.keeps_log else None
        self._claims = Claims()
        self._faults: list[Fault] = []
        self._forfeits: list[Fault] = []
        self._absences: dict[int, Misconduct] = {}

    def play(self, seed: int) -> GameRecord:
        for seat, player in enumerate(self._players, start=1):
            try:
                player.begin(self._ongoing, seat, 4 * seed + seat)
            except Misconduct as misconduct:
                misconduct.is_fatal = True
                self._absences[seat] = misconduct
        versions = [player.version or None for player in self._players]
        record = self._play_game() if self._ongoing.match is None else self._play_match()
        for player in self._players:
            player.finish()
        transcript = self._ongoing.transcript
        return record._replace(
            times=self._times,
            disputed_ply=self._claims.disputed_ply,
            versions=versions if any(versions) else None,
            log=transcript.lines() if transcript else None,
        )

    def _play_game(self) -> GameRecord:
        ongoing, visits = self._ongoing, RepetitionCounter(self._ongoing.history)
        while (outcome := visits.outcome(ongoing.position) or self._adjudicate()) is None:
            position = ongoing.position
            if move := self._move_of(position.seat):
                ongoing.advance(move)
                continue
            others = tuple(it for it in _playing(position) if it != position.seat)
            if len(others) == 1:
                return self._record(others[0], self._forfeits[-1].reason)
            if (without := ThreeSeats.of(position).after_forfeit(position.seat)) is None:
                return self._record(None, self._forfeits[-1].reason, others)
            ongoing.restart_from(without)
            self._claims.forget()
        return self._record(outcome.winner, outcome.reason, outcome.drawn_seats)

    def _adjudicate(self) -> Outcome | None:
        if self._adjudicator is None:
            return None
        position = self._ongoing.position
        return self._adjudicator.verdict(position, _playing(position), self._ongoing.history)

    def _play_match(self) -> GameRecord:
        ongoing = self._ongoing
        assert ongoing.match is not None
        visits = RepetitionCounter()
        while (match := ongoing.match).winner is None:
            if not match.is_between_rounds and (draw := visits.outcome(match.position)):
                return self._record(None, draw.reason, draw.drawn_seats)
            move = self._move_of(match.seat)
            if move is None:
                return self._record(3 - match.seat, self._forfeits[-1].reason)
            ongoing.match = match.after(move)
            if match.position.game.repeats:
                ongoing.history.append(match.position)
            ongoing.line.append(move)
            ongoing.position = ongoing.match.position
            if match.is_between_rounds:
                ongoing.restart_from(ongoing.position)
                ongoing.reset_clocks()
                self._claims.forget()
                visits = RepetitionCounter()
        return self._record(match.winner, MATCH_WON)

    def _move_of(self, seat: int) -> str | None:
        """Gets a legal move from the seat, and records it. Returns None if the seat forfeits."""
        ongoing, player = self._ongoing, self._players[seat - 1]
        while True:
            started = time.monotonic()
            try:
                if seat in self._absences:
                    raise self._absences[seat]
                move = (ongoing.match or ongoing.position).parse_move(player.choose(ongoing))
                break
            except IllegalMoveError as error:
                misconduct = Misconduct("illegal move", str(error))
            except UnreadableMoveError as error:
                misconduct = Misconduct("unreadable move", str(error))
            except Misconduct as error:
                misconduct = error
            if self._penalise(seat, misconduct):
                return None
        if self._is_stopped():  # The search was cut short, and its move means nothing.
            raise Stopped
        if ongoing.position.outcome is None:  # The choice between two rounds claims nothing.
            self._claims.hear(len(ongoing.moves), seat, player.value, ongoing.position.seats)
        ongoing.moves.append(move)
        if self._values is not None:
            self._values.append(player.value)
        if self._times is not None:
            self._times.append(round(player.seconds or time.monotonic() - started, 4))
        if self._adjudicator:
            self._adjudicator.hear(seat, player.value)
        return move

    def _penalise(self, seat: int, misconduct: Misconduct) -> bool:
        """Takes a life from the seat, and returns whether the seat is out."""
        player = self._players[seat - 1]
        lost = 1 + sum(fault.seat == seat for fault in self._faults)
        is_out = misconduct.is_fatal or lost >= player.lives
        stderr = player.note(misconduct, is_out)
        if self._is_stopped():
            raise Stopped
        detail = misconduct.detail[:_DETAIL_LENGTH].encode(errors="replace").decode()
        fault = Fault(len(self._ongoing.moves), seat, misconduct.reason, detail, stderr)
        if self._ongoing.transcript:
            self._ongoing.transcript.add(seat, "note", f"{misconduct.reason}: {detail}")
        (self._forfeits if is_out else self._faults).append(fault)
        return is_out

    def _record(self, winner: int | None, reason: str, drawn: tuple[int, ...] = ()) -> GameRecord:
        moves, match = self._ongoing.moves, self._ongoing.match
        points = None if match is None else match.points
        return GameRecord(
            moves, winner, reason, drawn, self._forfeits, self._faults, points, self._values
        )
