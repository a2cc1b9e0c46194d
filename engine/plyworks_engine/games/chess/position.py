"""A chess position. python-chess knows the rules."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property

import chess

from plyworks_engine.games.chess.display import draw
from plyworks_engine.games.chess.evaluation import for_white
from plyworks_engine.referee import (
    Diagram,
    Game,
    IllegalMoveError,
    Narration,
    Outcome,
    UnreadableMoveError,
    excerpt,
)

_BOTH = (1, 2)
_LONGEST_MOVE = 20
# The squares on a line with each square. Only there can a piece be pinned to a king.
_LINES = [
    chess.BB_RANK_ATTACKS[it][0] | chess.BB_FILE_ATTACKS[it][0] | chess.BB_DIAG_ATTACKS[it][0]
    for it in chess.SQUARES
]
# Every move but a promotion. Looking one up is far quicker than parsing it.
_MOVES = {
    f"{origin}{target}": chess.Move(first, second)
    for first, origin in enumerate(chess.SQUARE_NAMES)
    for second, target in enumerate(chess.SQUARE_NAMES)
    if first != second
}


class ChessPosition(Narration):
    _free = 0  # Once the outcome is known: pieces whose moves cannot leave their king in check.

    def __init__(self, game: Game, board: chess.Board) -> None:
        """Nobody may change the board afterwards."""
        self.game, self.board = game, board
        self.seat = 1 if board.turn == chess.WHITE else 2

    @cached_property
    def text(self) -> str:
        return self.board.fen()

    @property
    def repetition_key(self) -> Hashable:
        board = self.board
        pieces = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
        en_passant = board.ep_square is not None and board.has_legal_en_passant()
        white = board.occupied_co[chess.WHITE]
        return *pieces, white, board.turn, board.castling_rights, en_passant and board.ep_square

    @cached_property
    def outcome(self) -> Outcome | None:
        """As in engine tournaments, fifty moves end the game without a claim."""
        board = self.board
        if not self._has_move():
            if board.is_check():
                return Outcome(3 - self.seat, "checkmate")
            return Outcome(None, "stalemate", _BOTH)
        if not (board.pawns | board.rooks | board.queens) and board.is_insufficient_material():
            return Outcome(None, "insufficient material", _BOTH)
        return Outcome(None, "fifty moves", _BOTH) if board.halfmove_clock >= 100 else None

    def _has_move(self) -> bool:
        """The referee asks at every move, so it first tries a way that generates none."""
        board = self.board
        king = (board.kings & (own := board.occupied_co[board.turn])).bit_length() - 1
        if not board.attackers_mask(not board.turn, king):
            free = self._free = own & ~board.kings & ~_LINES[king]
            pawns, others = free & board.pawns, free & ~board.pawns
            if (pawns << 8 if board.turn == chess.WHITE else pawns >> 8) & ~board.occupied:
                return True
            if others and board.attacks_mask(others.bit_length() - 1) & ~own:
                return True
        return any(board.generate_legal_moves())

    def legal_moves(self) -> list[str]:
        return [] if self.outcome else [it.uci() for it in self.board.generate_legal_moves()]

    def after(self, move: str) -> ChessPosition:
        board = self.board.copy(stack=False)
        board.push(_MOVES.get(move) or chess.Move.from_uci(move))
        return ChessPosition(self.game, board)

    def parse_move(self, text: str) -> str:
        """Reads UCI's notation and SAN."""
        if (plain := _MOVES.get(text)) is not None and not self.outcome and self._is_legal(plain):
            return text
        typed = text.strip()
        try:
            move = self._read(typed[:_LONGEST_MOVE].rstrip("!?"))
        except chess.AmbiguousMoveError:
            reason = "two pieces can go there: add the file or the rank of the one that moves"
        except chess.IllegalMoveError:
            reason = self._why_illegal(typed)
        except ValueError:
            raise UnreadableMoveError(
                f"cannot read the move {excerpt(typed)}: write it as g1f3, e7e8q, Nf3 or O-O"
            ) from None
        else:
            if move and not self.outcome:
                return move.uci()
            reason = "chess has no pass"
        reason = "the game is over" if self.outcome else reason
        message = f"illegal move {excerpt(typed)} in position {self.text!r}: {reason}"
        raise IllegalMoveError(message, move=typed[:60], position=self.text, reason=reason)

    def _is_legal(self, move: chess.Move) -> bool:
        """False for a king at home too, since castling has two notations."""
        board, origin = self.board, 1 << move.from_square
        if origin & board.kings & (chess.BB_E1 | chess.BB_E8):
            return False
        is_safe = origin & self._free and move.to_square != board.ep_square
        return board.is_pseudo_legal(move) if is_safe else board.is_legal(move)

    def _why_illegal(self, typed: str) -> str:
        with suppress(ValueError):
            if self._read(f"{typed[:_LONGEST_MOVE].rstrip('+#!?')}q"):
                return "a promotion needs its piece, as in e7e8q or e8=Q"
        return "the king is in check" if self.board.is_check() else "no piece can move so"

    def _read(self, typed: str) -> chess.Move:
        try:
            return self.board.parse_uci(typed)
        except chess.InvalidMoveError:
            pass
        try:
            return self.board.parse_san(typed)
        except chess.InvalidMoveError:  # As in o-o, nf3 or E2E4.
            is_castling = not typed.strip("oO-+#")
            retyped = typed.upper() if is_castling else typed.lower()
            return self.board.parse_san(retyped.capitalize() if typed[:1] in "nrqk" else retyped)

    def players_notation(self, move: str) -> str:
        # `san` plays the move for a moment, and other threads may be reading this board.
        return self.board.copy(stack=False).san(chess.Move.from_uci(move))

    def estimate(self, seat: int) -> int:
        return for_white(self.board) * (1 if seat == 1 else -1)

    def is_quiet(self) -> bool:
        board = self.board
        return not board.is_check() and not any(board.generate_legal_captures())

    def diagram(self) -> Diagram:
        return draw(self.board, self.outcome)
