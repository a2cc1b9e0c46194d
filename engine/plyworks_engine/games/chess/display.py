"""A chess board for a person to look at."""

import chess

from plyworks_engine.referee import Cell, Diagram, Outcome

_SQUARES = ("#b58863", "#f0d9b5")  # Dark, then light.
_WHITE, _BLACK = "#ffffff", "#1a1a1a"


def draw(board: chess.Board, outcome: Outcome | None) -> Diagram:
    rows = tuple(
        tuple(_cell(board, file, rank) for file in range(8)) for rank in reversed(range(8))
    )
    return Diagram(rows, (_state(board, outcome), "White's pieces are the capital letters."))


def _cell(board: chess.Board, file: int, rank: int) -> Cell:
    background = _SQUARES[(file + rank) % 2]
    if (piece := board.piece_at(chess.square(file, rank))) is None:
        return Cell(background)
    own, other = (_WHITE, _BLACK) if piece.color == chess.WHITE else (_BLACK, _WHITE)
    return Cell(background, piece=piece.symbol(), piece_colour=other, piece_background=own)


def _state(board: chess.Board, outcome: Outcome | None) -> str:
    if outcome is None:
        mover = "White (seat 1)" if board.turn == chess.WHITE else "Black (seat 2)"
        return f"{mover} to move{', in check' * board.is_check()}."
    if outcome.winner is None:
        return f"Drawn by {outcome.reason}."
    return f"{'White' if outcome.winner == 1 else 'Black'} has won by {outcome.reason}."
