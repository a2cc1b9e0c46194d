"""Runs one game or one match, and checks every move of it."""

import time
from collections.abc import Sequence
from typing import NamedTuple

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


NO_TERMS = GameSettings()


class Visits:
    """Counts repetitions and plies, to end a game that its rules would let go on for ever."""

    def __init__(self) -> None:
        self._plies = -1
        self._counts: dict[str, int] = {}

    def outcome(self, position: Position) -> Outcome | None:
        """Call it once for each position of the game."""
        if (outcome := position.outcome) is not None:
            return outcome
        self._plies += 1
        if position.game.repeats:
            count = self._counts[position.text] = self._counts.get(position.text, 0) + 1
            if count == 3:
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
        self._scores[seat] = value.score if value else 0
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
        table: GameInProgress,
        contestants: Sequence[BasePlayer],
        bench: Context,
        keeps_values: bool,
        terms: GameSettings = NO_TERMS,
    ) -> None:
        self._table = table
        self._contestants = contestants
        self._is_stopped = bench.stopped.is_set
        self._values: list[Value | None] | None = [] if keeps_values else None
        self._times: list[float] | None = [] if terms.keeps_times else None
        self._adjudicator = Adjudicator(terms.adjudication, bench) if terms.adjudication else None
        table.transcript = Transcript() if terms.keeps_log else None
        self._claims = Claims()
        self._faults: list[Fault] = []
        self._forfeits: list[Fault] = []
        self._absences: dict[int, Misconduct] = {}

    def play(self, seed: int) -> GameRecord:
        for seat, contestant in enumerate(self._contestants, start=1):
            try:
                contestant.begin(self._table, seat, 4 * seed + seat)
            except Misconduct as misconduct:
                misconduct.is_fatal = True
                self._absences[seat] = misconduct
        versions = [contestant.version or None for contestant in self._contestants]
        record = self._play_game() if self._table.match is None else self._play_match()
        for contestant in self._contestants:
            contestant.finish()
        transcript = self._table.transcript
        return record._replace(
            times=self._times,
            disputed_ply=self._claims.disputed_ply,
            versions=versions if any(versions) else None,
            log=transcript.lines() if transcript else None,
        )

    def _play_game(self) -> GameRecord:
        table, visits = self._table, Visits()
        while (outcome := visits.outcome(table.position) or self._adjudicate()) is None:
            position = table.position
            if move := self._move_of(position.seat):
                table.position = position.after(move)
                continue
            others = tuple(it for it in _playing(position) if it != position.seat)
            if len(others) == 1:
                return self._record(others[0], self._forfeits[-1].reason)
            if (without := position.after_forfeit(position.seat)) is None:
                return self._record(None, self._forfeits[-1].reason, others)
            table.start_anew(without)
            self._claims.forget()
        return self._record(outcome.winner, outcome.reason, outcome.drawn_seats)

    def _adjudicate(self) -> Outcome | None:
        position, adjudicator = self._table.position, self._adjudicator
        return adjudicator.verdict(position, _playing(position)) if adjudicator else None

    def _play_match(self) -> GameRecord:
        table = self._table
        assert table.match is not None
        visits = Visits()
        while (match := table.match).winner is None:
            if not match.is_between_rounds and (draw := visits.outcome(match.position)):
                return self._record(None, draw.reason, draw.drawn_seats)
            move = self._move_of(match.seat)
            if move is None:
                return self._record(3 - match.seat, self._forfeits[-1].reason)
            table.match = match.after(move)
            table.position = table.match.position
            if match.is_between_rounds:
                table.start_anew(table.position)
                table.reset_clocks()
                self._claims.forget()
                visits = Visits()
        return self._record(match.winner, MATCH_WON)

    def _move_of(self, seat: int) -> str | None:
        """Gets a legal move from the seat, and records it. Returns None if the seat forfeits."""
        table, contestant = self._table, self._contestants[seat - 1]
        while True:
            started = time.monotonic()
            try:
                if seat in self._absences:
                    raise self._absences[seat]
                move = (table.match or table.position).parse_move(contestant.choose(table))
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
        if table.position.outcome is None:  # The choice between two rounds claims nothing.
            self._claims.hear(len(table.moves), seat, contestant.value, table.position.seats)
        table.moves.append(move)
        if self._values is not None:
            self._values.append(contestant.value)
        if self._times is not None:
            self._times.append(round(contestant.seconds or time.monotonic() - started, 4))
        if self._adjudicator:
            self._adjudicator.hear(seat, contestant.value)
        return move

    def _penalise(self, seat: int, misconduct: Misconduct) -> bool:
        """Takes a life from the seat, and returns whether the seat is out."""
        contestant = self._contestants[seat - 1]
        lost = 1 + sum(fault.seat == seat for fault in self._faults)
        is_out = misconduct.is_fatal or lost >= contestant.lives
        stderr = contestant.note(misconduct, is_out)
        if self._is_stopped():
            raise Stopped
        detail = misconduct.detail[:_DETAIL_LENGTH].encode(errors="replace").decode()
        fault = Fault(len(self._table.moves), seat, misconduct.reason, detail, stderr)
        if self._table.transcript:
            self._table.transcript.add(seat, "note", f"{misconduct.reason}: {detail}")
        (self._forfeits if is_out else self._faults).append(fault)
        return is_out

    def _record(self, winner: int | None, reason: str, drawn: tuple[int, ...] = ()) -> GameRecord:
        moves, match = self._table.moves, self._table.match
        points = None if match is None else match.points
        return GameRecord(
            moves, winner, reason, drawn, self._forfeits, self._faults, points, self._values
        )
