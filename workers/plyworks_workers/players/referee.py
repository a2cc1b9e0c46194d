"""Runs one game or one Kamisado match, and checks every move of it."""

from collections.abc import Sequence

from plyworks_engine.errors import IllegalMoveError, UnreadableMoveError
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_workers.players.bench import Bench
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.record import (
    MATCH_WON,
    Fault,
    GameRecord,
    Value,
    can_go_on_without_a_seat,
)
from plyworks_workers.players.table import Contestant, Table
from plyworks_workers.workbench import Stopped

_DETAIL_LENGTH = 500


class Referee:
    def __init__(
        self, table: Table, contestants: Sequence[Contestant], bench: Bench, keeps_values: bool
    ) -> None:
        self._table = table
        self._contestants = contestants
        self._is_stopped = bench.stopped.is_set
        self._values: list[Value | None] | None = [] if keeps_values else None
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
        return self._play_game() if self._table.match is None else self._play_match()

    def _play_game(self) -> GameRecord:
        table = self._table
        while (outcome := table.position.outcome) is None:
            position = table.position
            if move := self._move_of(position.seat):
                table.position = position.after(move)
            elif can_go_on_without_a_seat(position):
                assert isinstance(position, SpecDescentPosition)
                table.start_anew(position.after_forfeit(position.seat))
            else:
                seats = range(1, position.seats + 1)
                (winner,) = (it for it in seats if it != position.seat and not position.is_out(it))
                return self._record(winner, self._forfeits[-1].reason)
        return self._record(outcome.winner, outcome.reason, outcome.drawn_seats)

    def _play_match(self) -> GameRecord:
        table = self._table
        assert table.match is not None
        while (match := table.match).winner is None:
            move = self._move_of(match.seat)
            if move is None:
                return self._record(3 - match.seat, self._forfeits[-1].reason)
            table.match = match.after(move)
            table.position = table.match.position
            if match.awaits_refill:
                table.start_anew(table.position)
                table.reset_clocks()
        return self._record(match.winner, MATCH_WON)

    def _move_of(self, seat: int) -> str | None:
        """The seat's legal move, which joins the record. None if the seat forfeits instead."""
        table, contestant = self._table, self._contestants[seat - 1]
        while True:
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
        table.moves.append(move)
        if self._values is not None:
            self._values.append(contestant.value)
        return move

    def _penalise(self, seat: int, misconduct: Misconduct) -> bool:
        """Takes a life, and says whether the seat is out."""
        contestant = self._contestants[seat - 1]
        lost = 1 + sum(fault.seat == seat for fault in self._faults)
        is_out = misconduct.is_fatal or lost >= contestant.lives
        stderr = contestant.note(misconduct, is_out)
        if self._is_stopped():
            raise Stopped
        detail = misconduct.detail[:_DETAIL_LENGTH].encode(errors="replace").decode()
        fault = Fault(len(self._table.moves), seat, misconduct.reason, detail, stderr)
        (self._forfeits if is_out else self._faults).append(fault)
        return is_out

    def _record(self, winner: int | None, reason: str, drawn: tuple[int, ...] = ()) -> GameRecord:
        moves, match = self._table.moves, self._table.match
        points = None if match is None else match.points
        return GameRecord(
            moves, winner, reason, drawn, self._forfeits, self._faults, points, self._values
        )
