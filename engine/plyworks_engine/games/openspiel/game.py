"""OpenSpiel: the rules are one of its game strings. The library is imported when one is opened."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from plyworks_engine.api.game import LONGEST_GAME
from plyworks_engine.errors import placed
from plyworks_engine.games.openspiel.loaded_game import LoadedGame
from plyworks_engine.games.openspiel.notation import Notation
from plyworks_engine.referee import (
    Encodable,
    Encoding,
    IllegalMoveError,
    ImpossiblePositionError,
    InputError,
    Position,
    UnreadablePositionError,
    Variant,
    excerpt,
)

if TYPE_CHECKING:
    from plyworks_engine.games.openspiel.position import OpenSpielPosition

_MILESTONE_PLIES = 16


class OpenSpiel(LoadedGame, Encodable):
    name = "openspiel"
    title = "OpenSpiel"
    # These are offered to users. The installed library decides what is taken.
    rule_sets = (
        *("tic_tac_toe", "amazons", "antichess", "breakthrough", "checkers", "chess"),
        *("chinese_checkers", "clobber", "connect_four", "crazyhouse", "cursor_go"),
        *("dots_and_boxes", "go", "gomoku", "havannah", "hex", "hive", "lines_of_action"),
        *("mancala", "mnk", "nim", "nine_mens_morris", "othello", "oware", "pentago", "quoridor"),
        *("shogi", "twixt", "ultimate_tic_tac_toe", "xiangqi", "y"),
    )
    takes_other_rules = True
    seat_counts: tuple[int, ...] = (2, 3)
    repeats = False  # A position holds its history, and the library judges repetitions itself.
    start_text = "start"

    def __init__(self, variant: Variant) -> None:
        from plyworks_engine.games.openspiel import game_strings, trial
        from plyworks_engine.games.openspiel.position import OpenSpielPosition

        with placed("rules"):
            string = game_strings.read(variant.rules or "")
            if string.parameters and (fault := trial.fault_of(string.for_library())):
                raise InputError(f"Plyworks cannot play {string}: {fault}")
        super().__init__(variant._replace(rules=str(string)))
        self.library_name = string.innermost.name
        self.library = trial.load(string.for_library())
        self.seat_counts = (self.library.num_players(),)
        # Quoridor for three numbers its players by their pawns, but its returns by their turns.
        is_crossed = self.library_name == "quoridor" and self.seat_counts == (3,)
        self.seats_of_players = (1, 3, 2) if is_crossed else (1, 2, 3)
        self.notation = Notation(self.library_name)
        self._start = OpenSpielPosition(self, self.library.new_initial_state(), self.start_text, 0)

    def parse_position(self, text: str) -> OpenSpielPosition:
        text = text.strip()
        first, *moves = text.split(":")
        if first.lower() not in (self.start_text, "startpos"):
            raise UnreadablePositionError(
                f"cannot read the position {excerpt(text)}: write start, and then a colon before "
                f"each move, as in {self._start.after(self._start.legal_moves()[0]).text}"
            )
        try:
            return _reached(self._start, moves[: LONGEST_GAME + 1])
        except IllegalMoveError as error:
            raise ImpossiblePositionError(f"impossible position: {error}") from None

    def encoding(self, seats: int) -> Encoding:
        from plyworks_engine.games.openspiel.encoding import OpenSpielEncoding

        if not self.library.get_type().provides_observation_tensor:
            raise InputError(f"OpenSpiel has no observation tensor for {self.variant.rules}")
        return OpenSpielEncoding(self)

    def split_line(self, line: str) -> tuple[Position | None, str]:
        first, rest = [*line.split(maxsplit=1), "", ""][:2]
        if not first.lower().startswith(self.start_text):
            return None, line.strip()
        return self.parse_position(first.rstrip(",;")), rest.removeprefix("moves").strip()


def _reached(start: OpenSpielPosition, moves: Sequence[str]) -> OpenSpielPosition:
    """The positions of one game share their first moves, which are not played again for each."""
    shared = max(len(moves) - 1, 0) // _MILESTONE_PLIES * _MILESTONE_PLIES
    position = _milestone(start, tuple(moves[:shared])) if shared else start
    for move in moves[shared:]:
        position = position.after(position.parse_move(move))
    return position


_milestone = lru_cache(maxsize=256)(_reached)

GAME = OpenSpiel
