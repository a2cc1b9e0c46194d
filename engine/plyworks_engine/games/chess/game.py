"""Chess: its two rule sets, and reading a FEN."""

from random import Random

import chess

from plyworks_engine.games.chess.position import ChessPosition
from plyworks_engine.referee import (
    Game,
    ImpossiblePositionError,
    UnreadablePositionError,
    Variant,
    excerpt,
)

_LONGEST_FEN = 200
_SETUPS = 960
# Too much material and an unreachable check are allowed, since test suites have such positions.
_FAULTS = {
    chess.Status.EMPTY_BOARD: "the board is empty",
    chess.Status.MISSING_KING: "a king is missing",
    chess.Status.TOO_MANY_KINGS: "a side has more than one king",
    chess.Status.PAWNS_ON_BACKRANK: "a pawn stands on the first or last rank",
    chess.Status.OPPOSITE_CHECK: "the side that is not to move is in check",
    chess.Status.INVALID_CASTLING_RIGHTS: "a castling right has no king and rook in place",
    chess.Status.INVALID_EP_SQUARE: "no pawn can just have passed the en passant square",
}


class Chess(Game):
    name = "chess"
    title = "Chess"
    rule_sets = ("standard", "chess960")
    example_moves = "e4 e5 Nf3"
    protocol = "uci"
    clocks_in_seconds = True
    start_text = chess.STARTING_FEN

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.is_960 = variant.rules == "chess960"

    def parse_position(self, text: str) -> ChessPosition:
        fen = " ".join(text.split())
        try:
            fen = self.start_text if fen == "startpos" else fen
            board = chess.Board(fen[:_LONGEST_FEN], chess960=self.is_960)
        except ValueError as error:
            cause = str(error).partition(": ")[0]
            raise UnreadablePositionError(f"cannot read the FEN {excerpt(fen)}: {cause}") from None
        status = board.status()
        if fault := next((it for flag, it in _FAULTS.items() if flag in status), None):
            is_960 = not self.is_960 and chess.Board(fen, chess960=True).is_valid()
            hint = ". For Chess960, give the rules chess960" * is_960
            raise ImpossiblePositionError(f"impossible position {excerpt(fen)}: {fault}{hint}")
        return ChessPosition(self, board)

    def random_setup(self, random: Random, seats: int = 2) -> ChessPosition:
        if not self.is_960:
            return self.parse_position(self.start_text)
        return ChessPosition(self, chess.Board.from_chess960_pos(random.randrange(_SETUPS)))


GAME = Chess
