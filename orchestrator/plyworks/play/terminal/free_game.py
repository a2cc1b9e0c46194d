"""Any game or match against the engine, without a clock, and with hints and undo."""

import secrets
from typing import cast

from plyworks.inputs.where import Line, outcome_document
from plyworks.play.boards import history_of
from plyworks.play.engines import think
from plyworks.play.session import EngineTurn
from plyworks.play.terminal.prompter import Prompter, Record, show_position
from plyworks.present.words import counted
from plyworks.terminal.output import show
from plyworks_engine.api.capabilities import Narration
from plyworks_engine.api.game import LONGEST_GAME, Position
from plyworks_engine.api.match_position import MatchPosition, match_keys, round_of
from plyworks_engine.api.repetition import is_third_time
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Limits
from plyworks_workers.players.record import REPETITION


class FreeGame:
    def __init__(
        self, line: Line, seat: int | None, limits: Limits, variety: int, seed: int | None
    ) -> None:
        """It goes on from the end of `line`. The person has `seat`, or else the one to move."""
        self._line = line
        self._seat = self._position.seat if seat is None else seat
        self._limits, self._variety = limits, variety
        self._seed = secrets.randbits(62) if seed is None else seed
        self._has_resigned = False
        if not 1 <= self._seat <= self._position.seats:
            raise InputError(f"there is no seat {seat}: the seats are 1 to {self._position.seats}")
        if self._position.outcome is not None or self._is_repetition:
            raise InputError(f"the game is already over in {self._position.text!r}")

    def play(self) -> None:
        game = self._position.game
        prompter = Prompter(game.name)
        rules = f", under the {game.variant.rules} rules" if game.variant.rules else ""
        show(f"{game.title}{rules}, with no clock. You have seat {self._seat}.")
        show(prompter.commands(hints=True, undo=True))
        while not self._is_over:
            position = self._position
            if position.legal_moves() == ["pass"]:
                self._record("pass")
            elif position.seat == self._seat:
                show_position(position)
                prompter.ask_move(
                    position,
                    None,
                    self._take,
                    self._resign,
                    True,
                    self._undo,
                    history_of(self._line),
                )
            else:
                state = position.match if isinstance(position, MatchPosition) else position
                seed = f"{self._seed}:{len(self._line.moves)}"
                turn = EngineTurn(state, self._limits, self._variety, seed, history_of(self._line))
                self._record(think(prompter.engine, turn).move)
        if not self._has_resigned:
            show_position(self._position)
        prompter.offer_review(self._line, self._seat)

    def record(self) -> Record:
        moves, positions = self._line
        forfeits = [(len(moves), self._seat, "resignation")] if self._has_resigned else []
        return Record(positions[0], moves, self._seat, forfeits)

    def document(self) -> dict[str, object]:
        position = self._position
        outcome = outcome_document(position)
        if self._is_repetition:
            playing = [it for it in range(1, position.seats + 1) if not position.is_out(it)]
            outcome = {"winner": None, "reason": REPETITION, "drawn_seats": playing}
        return {
            "game": position.game.name,
            **position.game.describe(),
            "seat": self._seat,
            "start": self._line.positions[0].text,
            "moves": self._line.moves,
            "outcome": outcome,
            "resigned": self._has_resigned,
            **match_keys(position),
        }

    def summary(self) -> str:
        position = self._position
        if not isinstance(position, MatchPosition):
            return self._result()
        points = position.match.points
        yours = points[self._seat - 1]
        return f"{self._result()} Points: you {yours}, your rival {sum(points) - yours}."

    def _result(self) -> str:
        outcome = self._position.outcome
        if self._has_resigned or self._position.is_out(self._seat):
            return "You have resigned." if self._has_resigned else "You have lost."
        if self._is_repetition:
            return "It is a draw by repetition."
        if outcome is None:
            return "The game was left unfinished."
        return "It is a draw." if outcome.winner is None else "You have won."

    @property
    def _position(self) -> Position:
        return self._line.positions[-1]

    @property
    def _is_repetition(self) -> bool:
        return is_third_time(round_of(self._position), history_of(self._line))

    @property
    def _is_over(self) -> bool:
        has_ended = self._position.outcome is not None or len(self._line.moves) >= LONGEST_GAME
        has_ended = has_ended or self._is_repetition
        return has_ended or self._has_resigned or self._position.is_out(self._seat)

    def _take(self, typed: str, now: float) -> None:
        self._record(self._position.parse_move(typed))

    def _resign(self, now: float) -> None:
        self._has_resigned = True

    def _undo(self) -> None:
        """Goes back to before the person's last choice, also among the moves that were given."""
        moves, positions = self._line
        own = [n for n, it in enumerate(moves) if positions[n].seat == self._seat and it != "pass"]
        if not own:
            raise InputError("there is no move of yours to take back")
        show(f"Took back {moves[own[-1]]}.")
        del moves[own[-1] :], positions[own[-1] + 1 :]

    def _record(self, move: str) -> None:
        before, after = self._position, self._position.after(move)
        self._line.moves.append(move)
        self._line.positions.append(after)
        who, s = ("You", "") if before.seat == self._seat else (f"Seat {before.seat}", "s")
        if round_of(before).outcome:
            show(f"{who} fill{s} from the {move}.")
        else:
            words = Narration.of(before).players_notation(move)
            also = f" ({words})" if words != move else ""
            show(f"{who} play{s} {move}{also}{', a push' * Narration.of(before).is_push(move)}.")
        if isinstance(after, MatchPosition) and (ending := round_of(after).outcome):
            points = counted(cast(int, ending.details["points"]), "point")
            show(f"Seat {ending.winner} wins the round ({ending.reason}): {points}.")
