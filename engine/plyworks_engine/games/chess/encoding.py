"""Chess for a neural network. Black sees the ranks reversed, so that both sides castle alike."""

from typing import cast

import chess

from plyworks_engine.games.chess.position import ChessPosition
from plyworks_engine.referee import ListedEncoding, Position

# The first 12 planes have the pieces from pawn to king, with the seat's own first.
_CASTLING, _EN_PASSANT, _CLOCK, _TO_MOVE, _IS_BLACK, _PLANES = range(12, 18)
_VIEWS = (0, 56)  # By seat. A square XOR this is where the seat sees it.
_CLOCK_LIMIT = 100


class ChessEncoding(ListedEncoding):
    bounds = (0, _CLOCK_LIMIT)

    def __init__(self) -> None:
        super().__init__((8, 8, _PLANES), [_every_move(view) for view in _VIEWS])

    def observe(self, position: Position, seat: int) -> bytearray:
        board, view, own = cast(ChessPosition, position).board, _VIEWS[seat - 1], seat == 1
        everywhere = bytearray(_PLANES)
        everywhere[_CLOCK] = min(board.halfmove_clock, _CLOCK_LIMIT)
        everywhere[_TO_MOVE], everywhere[_IS_BLACK] = position.seat == seat, not own
        marked = [
            board.pieces_mask(it, side) for side in (own, not own) for it in chess.PIECE_TYPES
        ]
        marked.append(board.clean_castling_rights())
        if board.ep_square is not None and board.has_legal_en_passant():
            marked.append(chess.BB_SQUARES[board.ep_square])
        planes = everywhere * 64
        for plane, squares in enumerate(marked):
            for square in chess.scan_reversed(squares):
                planes[(square ^ view) * _PLANES + plane] = 1
        return planes


def _every_move(view: int) -> list[str]:
    def written(origin: int, target: int) -> str:
        return chess.SQUARE_NAMES[origin ^ view] + chess.SQUARE_NAMES[target ^ view]

    moves = [
        written(origin, target)
        for origin in chess.SQUARES
        for target in chess.SQUARES
        if chess.ray(origin, target) or chess.BB_KNIGHT_ATTACKS[origin] >> target & 1
    ]
    promotions = [
        written(origin, target) + piece
        for origin in chess.SquareSet(chess.BB_RANK_7)
        for target in chess.SquareSet(chess.BB_RANK_8 & chess.BB_KING_ATTACKS[origin])
        for piece in "nbrq"
    ]
    return moves + promotions
