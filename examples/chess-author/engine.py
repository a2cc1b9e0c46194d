"""A small UCI engine for standard chess. It counts material, and needs only Python."""

import sys
from random import Random
from typing import NamedTuple

DEPTH = 1

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
VALUES = {"P": 100, "N": 300, "B": 320, "R": 500, "Q": 900, "K": 0}
VALUES |= {piece.lower(): -value for piece, value in VALUES.items()}
MATE = 20_000

# A square is 16 * rank + file, so a step off the board leads to a number that has no name.
NAMES = {
    16 * rank + file: f"{'abcdefgh'[file]}{rank + 1}" for rank in range(8) for file in range(8)
}
SQUARES = {name: square for square, name in NAMES.items()}
STRAIGHT, DIAGONAL = (1, -1, 16, -16), (15, -15, 17, -17)
STEPS = {"n": (14, -14, 18, -18, 31, -31, 33, -33), "b": DIAGONAL, "r": STRAIGHT}
STEPS["q"] = STEPS["k"] = STRAIGHT + DIAGONAL

Move = tuple[int, int, str]  # From, to, and the piece that a pawn becomes.


class Position(NamedTuple):
    board: dict[int, str]  # White's pieces are capitals.
    white: bool  # Whether White is to move.
    passed: int | None  # The square that a pawn has just jumped over.


def read_fen(fen: str) -> Position:
    rows, side, _, passed = fen.split()[:4]
    board = {}
    for rank, row in enumerate(reversed(rows.split("/"))):
        cells = "".join("." * int(it) if it.isdigit() else it for it in row)
        board |= {16 * rank + file: it for file, it in enumerate(cells) if it != "."}
    return Position(board, side == "w", SQUARES.get(passed))


def moves(position: Position) -> list[Move]:
    """Some of these may leave the king in check. The engine never castles."""
    board, white, passed = position
    found = []
    for origin, piece in board.items():
        kind = piece.lower()
        if piece.isupper() != white:
            continue
        if kind == "p":
            ahead = origin + (16 if white else -16)
            targets = [] if ahead in board else [ahead]
            if targets and origin // 16 == (1 if white else 6) and 2 * ahead - origin not in board:
                targets.append(2 * ahead - origin)
            for target in (ahead - 1, ahead + 1):
                if target == passed or (target in board and board[target].isupper() != white):
                    targets.append(target)
            found += [(origin, it, "q" if it // 16 in (0, 7) else "") for it in targets]
            continue
        for step in STEPS[kind]:
            target = origin + step
            while target in NAMES and (target not in board or board[target].isupper() != white):
                found.append((origin, target, ""))
                if target in board or kind in "nk":
                    break
                target += step
    return found


def after(position: Position, move: Move) -> Position:
    (origin, target, promotion), board = move, position.board.copy()
    piece, between = board.pop(origin), (origin + target) // 2
    if piece in "Pp" and target == position.passed:
        del board[target + (-16 if position.white else 16)]
    if piece in "Kk" and abs(target - origin) == 2:
        board[between] = board.pop(origin + (3 if target > origin else -4))
    board[target] = (promotion.upper() if position.white else promotion) or piece
    has_jumped = piece in "Pp" and abs(target - origin) == 32
    return Position(board, not position.white, between if has_jumped else None)


def search(position: Position, depth: int, alpha: int, beta: int) -> int:
    """Alpha-beta. It gives the score for the side to move."""
    if depth == 0:
        lead = sum(map(VALUES.__getitem__, position.board.values()))
        return lead if position.white else -lead
    for move in moves(position):
        alpha = max(alpha, -search(after(position, move), depth - 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


def can_take_king(position: Position) -> bool:
    return any(position.board.get(target) in ("K", "k") for _, target, _ in moves(position))


def go(position: Position) -> None:
    legal = [it for it in moves(position) if not can_take_king(after(position, it))]
    Random(str(position)).shuffle(legal)  # Among equal moves, the first one is played.
    best, score = "(none)", -MATE - 1
    for move in legal:
        if (value := -search(after(position, move), DEPTH - 1, -MATE, -score)) > score:
            best, score = NAMES[move[0]] + NAMES[move[1]] + move[2], value
    print(f"info depth {DEPTH} score cp {score}\nbestmove {best}")


def main() -> None:
    position = read_fen(START)
    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                print("id name Counter\nuciok")
            case ["isready"]:
                print("readyok")
            case ["position", *_]:
                origin, _, played = line.partition(" moves ")
                position = read_fen(origin.partition(" fen ")[2] or START)
                for it in played.split():
                    position = after(position, (SQUARES[it[:2]], SQUARES[it[2:4]], it[4:]))
            case ["go", *_]:
                go(position)
            case ["quit"]:
                break
        sys.stdout.flush()


if __name__ == "__main__":
    main()
