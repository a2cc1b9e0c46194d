"""A simple estimate, so that our engine plays sensibly. Strong chess comes from UCI engines."""

import chess

_VALUES = {chess.PAWN: 100, chess.KNIGHT: 310, chess.BISHOP: 325, chess.ROOK: 500, chess.QUEEN: 950}
_MIDDLE = (chess.BB_FILE_C | chess.BB_FILE_D | chess.BB_FILE_E | chess.BB_FILE_F) & (
    chess.BB_RANK_3 | chess.BB_RANK_4 | chess.BB_RANK_5 | chess.BB_RANK_6
)
_CENTRAL_BONUS = 10


def for_white(board: chess.Board) -> int:
    """In hundredths of a pawn."""
    capture = _best_capture(board) * (1 if board.turn == chess.WHITE else -1)
    return _worth(board, chess.WHITE) - _worth(board, chess.BLACK) + capture


def _best_capture(board: chess.Board) -> int:
    """What the mover gains by one capture and its recapture. It stands in for a quiescence search.

    Without it, the last move of every line would take a defended pawn with the queen.
    """
    mover, best = board.turn, 0
    targets = board.checkers_mask() or board.occupied_co[not mover]
    for kind, value in reversed(_VALUES.items()):
        if value <= best:
            break
        for square in chess.scan_reversed(board.pieces_mask(kind, not mover) & targets):
            if not (attackers := board.attackers_mask(mover, square)):
                continue
            if not board.is_attacked_by(not mover, square):
                return value
            costs = (it for own, it in _VALUES.items() if board.pieces_mask(own, mover) & attackers)
            best = max(best, value - next(costs, value))
    return best


def _worth(board: chess.Board, colour: chess.Color) -> int:
    material = sum(it * board.pieces_mask(kind, colour).bit_count() for kind, it in _VALUES.items())
    light = (board.pawns | board.knights | board.bishops) & board.occupied_co[colour]
    central = (light & _MIDDLE).bit_count() + (light & chess.BB_CENTER).bit_count()
    return material + _CENTRAL_BONUS * central
