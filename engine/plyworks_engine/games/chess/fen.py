"""Reads FEN and EPD, quickly enough for suites of 200,000 positions."""

import re
import struct
from functools import lru_cache

import chess

from plyworks_engine.referee import ImpossiblePositionError, UnreadablePositionError, excerpt

_LINE = re.compile(
    r"""(?:position\s+)?(?:fen\s+)?
    (?P<ranks>startpos\b|[^\s,;/]*/[^\s,;]*)
    (?:\s+(?P<turn>[wb])(?![^\s,;])
        (?:\s+(?P<castling>-|[KQA-Hkqa-h]{1,4})(?![^\s,;])
            (?:\s+(?P<passed>-|[a-h][1-8])(?![^\s,;])
                (?:\s+(?P<clock>[0-9]{1,6})(?![^\s,;])
                    (?:\s+(?P<number>[0-9]{1,6})(?![^\s,;]))?
    )?)?)?)?[\s,;]*""",
    re.VERBOSE,
)
# No move is a word without a digit. The comments c1 to c8 differ from moves by their quotes.
_OPERATIONS = re.compile(
    r"""(?!moves\b)
    (?:[a-z_]{2,}\s+\S|[A-Za-z_]{2,}\s[^;]*;|\w+\s*"|(?:c[09]|v\d)\b|D\d+\s+\d+(?![.)\d])
    |(?:noop|resign|draw_\w+|bm|am|pv)\b)""",
    re.VERBOSE,
)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"?')
_COUNTER = re.compile(r"(?:^|;)\s*(hmvc|fmvn)\b\s*([^;]*)")
_RANK = re.compile(r"(?:[1-8](?![1-8])|[pnbrqkPNBRQK])+")
# A piece on a1, in eight bitboards of 64 bits: one for each type, then White's and Black's.
_PIECES = {
    letter: 1 << 64 * (place % 6) | 1 << 64 * (6 + place // 6)
    for place, letter in enumerate("PNBRQKpnbrqk")
}
_FIELDS = {
    "turn": "w or b for the side to move",
    "castling": "castling rights such as KQkq, or -",
    "passed": "an en passant square, or -",
    "clock": "the halfmove clock, a whole number",
    "number": "the move number",
}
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


def begins_with_position(line: str) -> bool:
    """The result 1/2-1/2 has slashes too."""
    found = _LINE.match(line)
    return found is not None and found["ranks"] != "1/2-1/2"


def read_line(line: str, is_960: bool, takes_moves: bool) -> tuple[chess.Board, str, str]:
    """The board of a FEN or an EPD line, its standard FEN, and the moves that follow it."""
    if not (found := _LINE.match(line)):
        raise _unreadable(line, "it must begin with eight ranks, with a / between them")
    ranks, turn, castling, passed, clock, number = found.groups()
    rest = line[found.end() :]
    if ranks == "startpos":
        ranks, turn, castling, passed = chess.STARTING_BOARD_FEN, "w", "KQkq", "-"
    if rest and passed and _OPERATIONS.match(rest):
        counters = _counters(line, rest)
        clock, number, rest = counters.get("hmvc", clock), counters.get("fmvn", number), ""
    # After only some of its fields, a move could not be told from a mistyped field.
    if rest and not (takes_moves and (passed or rest.startswith("moves"))):
        wanted = next((it for name, it in _FIELDS.items() if not found[name]), "the end")
        raise _unreadable(line, f"expected {wanted}, and found {excerpt(rest.split()[0], 20)}")
    try:
        board = _board(ranks, is_960)
        board.castling_rights, rights = _castling(castling or "-", board)
    except ValueError as error:
        raise _unreadable(line, str(error)) from None
    board.turn = turn != "b"
    board.ep_square = None if passed in (None, "-") else chess.parse_square(passed)
    board.halfmove_clock, board.fullmove_number = int(clock or 0), max(int(number or 1), 1)
    if _is_doubtful(board):
        _require_possible(board, found[0].rstrip(" ,;"))
    if board.ep_square is not None:
        return board, board.fen(), rest
    counts = f"{board.halfmove_clock} {board.fullmove_number}"
    return board, f"{ranks} {turn or 'w'} {rights} - {counts}", rest


def _counters(line: str, operations: str) -> dict[str, str]:
    """The other operations say nothing of the position."""
    if "hmvc" not in operations and "fmvn" not in operations:
        return {}
    counters = {name: it.strip() for name, it in _COUNTER.findall(_QUOTED.sub("?", operations))}
    for name, value in counters.items():
        if not re.fullmatch("[0-9]{1,6}", value):
            raise _unreadable(line, f"{name} must be a whole number")
    return counters


def _board(ranks: str, is_960: bool) -> chess.Board:
    rows = ranks.split("/", 8)
    if len(rows) != 8:
        raise ValueError(f"it has {ranks.count('/') + 1} ranks, and needs 8")
    packed = 0
    for row in rows:
        packed = packed << 8 | _rank(row[:20])
    board = chess.Board(None, chess960=is_960)
    masks = struct.unpack("<8Q", packed.to_bytes(64, "little"))
    board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = masks[:6]
    board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK] = masks[6:]
    board.occupied = masks[6] | masks[7]
    return board


@lru_cache(maxsize=2**16)
def _rank(row: str) -> int:
    """Its eight bitboards in one number, as if it were the first rank. Suites repeat most ranks."""
    packed = file = 0
    for letter in row if _RANK.fullmatch(row) else ():
        packed |= _PIECES.get(letter, 0) << file
        file += 1 if letter in _PIECES else int(letter)
    if file != 8:
        raise ValueError(f"{excerpt(row)} is not a rank of 8 squares")
    return packed


def _castling(field: str, board: chess.Board) -> tuple[chess.Bitboard, str]:
    """The rooks that may castle, and the field as a standard FEN has it."""
    kings, rooks = board.kings & chess.BB_BACKRANKS, board.rooks & chess.BB_BACKRANKS
    white = board.occupied_co[chess.WHITE] & (kings | rooks)
    return _rights(field, kings, rooks, white, board.chess960)


@lru_cache(maxsize=2**12)
def _rights(
    field: str, kings: int, rooks: int, white: int, is_960: bool
) -> tuple[chess.Bitboard, str]:
    board = chess.Board(None, chess960=is_960)
    board.kings, board.rooks, board.occupied = kings, rooks, kings | rooks
    board.occupied_co[chess.WHITE], board.occupied_co[chess.BLACK] = white, board.occupied ^ white
    try:
        board.set_castling_fen(field)
    except ValueError:
        raise ValueError(f"{field!r} is not castling rights such as KQkq") from None
    return board.castling_rights, board.castling_xfen()


def _is_doubtful(board: chess.Board) -> bool:
    """Whether it may have one of the faults. `status` checks much more, and takes long."""
    kings = board.kings & board.occupied_co[not board.turn]
    return bool(
        (board.kings.bit_count(), kings.bit_count()) != (2, 1)
        or board.ep_square is not None
        or board.pawns & chess.BB_BACKRANKS
        or board.castling_rights != board.clean_castling_rights()
        or board.attackers_mask(board.turn, chess.msb(kings))
    )


def _require_possible(board: chess.Board, fen: str) -> None:
    status = board.status()
    if fault := next((it for flag, it in _FAULTS.items() if flag in status), None):
        hint = ""
        if chess.Status.INVALID_CASTLING_RIGHTS in status and not board.chess960:
            fields = _LINE.match(fen)
            assert fields
            shuffled = chess.Board(f"{fields['ranks']} w {fields['castling']}", chess960=True)
            if chess.Status.INVALID_CASTLING_RIGHTS not in shuffled.status():
                hint = ". For Chess960, give the rules chess960"
        raise ImpossiblePositionError(f"impossible position {excerpt(fen)}: {fault}{hint}")


def _unreadable(line: str, cause: str) -> UnreadablePositionError:
    return UnreadablePositionError(f"cannot read the FEN {excerpt(line)}: {cause}")
