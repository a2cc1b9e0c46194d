"""Chess: its two rule sets, and its ways of writing positions and moves."""

from collections.abc import Sequence
from random import Random
from typing import cast

import chess

from plyworks_engine.games.chess import fen, movetext
from plyworks_engine.games.chess.encoding import ChessEncoding
from plyworks_engine.games.chess.position import ChessPosition
from plyworks_engine.referee import ChessFiles, Encodable, Limits, Position, Variant

_SETUPS = 960


class Chess(ChessFiles, Encodable):
    name = "chess"
    title = "Chess"
    rule_sets = ("standard", "chess960")
    example_moves = "e4 e5 Nf3"
    protocol = "uci"
    clocks_in_seconds = True
    book_limits = Limits(depth=3)  # Our search of chess is plain Python, and so is slow.
    start_text = chess.STARTING_FEN

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant)
        self.is_960 = variant.rules == "chess960"
        self.shuffles_setups = self.is_960  # type: ignore[misc]  # Here it depends on the rules.

    def parse_position(self, text: str) -> ChessPosition:
        """Reads a FEN or an EPD line."""
        return self._read(" ".join(text.split()), takes_moves=False)[0]

    def split_line(self, line: str) -> tuple[ChessPosition | None, str]:
        if not fen.begins_with_position(line := line.strip()):
            return None, line
        position, moves = self._read(line, takes_moves=True)
        return position, moves.removeprefix("moves").strip()

    def _read(self, line: str, takes_moves: bool) -> tuple[ChessPosition, str]:
        board, text, moves = fen.read_line(line, self.is_960, takes_moves)
        position = ChessPosition(self, board)
        position.text = text  # Writing it from the board would take longer than reading it did.
        return position, moves

    def split_moves(self, text: str) -> list[str]:
        return movetext.split_moves(text) if text else []

    def random_setup(self, random: Random, seats: int = 2) -> ChessPosition:
        if not self.is_960:
            return self.parse_position(self.start_text)
        return ChessPosition(self, chess.Board.from_chess960_pos(random.randrange(_SETUPS)))

    def encoding(self, seats: int) -> ChessEncoding:
        return ChessEncoding()

    def has_chess_files(self) -> bool:
        return True

    def move_number(self, position: Position) -> str:
        board = cast(ChessPosition, position).board
        return f"{board.fullmove_number}{'.' if board.turn == chess.WHITE else '...'}"

    def san_line(self, start: Position, moves: Sequence[str]) -> list[str]:
        board = cast(ChessPosition, start).board.copy(stack=False)
        return [board.san_and_push(chess.Move.from_uci(it)) for it in moves]

    def read_san_line(
        self, start: Position, written: Sequence[str]
    ) -> tuple[list[str], Position] | None:
        board = cast(ChessPosition, start).board.copy(stack=False)
        try:
            moves = [board.push_san(it) for it in written]
        except ValueError:
            return None
        board.clear_stack()
        return ([it.uci() for it in moves], ChessPosition(self, board)) if all(moves) else None

    def polyglot_key(self, position: Position) -> int:
        from chess.polyglot import zobrist_hash

        return zobrist_hash(cast(ChessPosition, position).board)

    def polyglot_move(self, position: Position, move: str) -> int:
        """Polyglot writes castling as the king taking its own rook."""
        board, made = cast(ChessPosition, position).board, chess.Move.from_uci(move)
        target = made.to_square
        if board.is_castling(made) and not self.is_960:
            file = 7 if board.is_kingside_castling(made) else 0
            target = chess.square(file, chess.square_rank(target))
        promotion = made.promotion - chess.PAWN if made.promotion else 0
        return promotion << 12 | made.from_square << 6 | target


GAME = Chess
