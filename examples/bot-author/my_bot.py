"""A small Kamisado bot in two versions. `python my_bot.py --careful` is the second."""

import random
import re
import sys

# Each square's colour, from rank 8 down to rank 1.
COLOURS = "obpkyrgn rokgbynp gkorpnyb kpbongry yrgnobpk bynprokg pnybgkor ngrykpbo".replace(" ", "")
START = "obpkyrgn/8/8/8/8/8/8/NGRYKPBO"
CAREFUL = "--careful" in sys.argv


def square(name: str) -> int:
    return 8 * (8 - int(name[1])) + "abcdefgh".index(name[0])


def play(board: list[str], move: str) -> list[str]:
    board = board.copy()
    if move != "pass":
        board[square(move[2:])], board[square(move[:2])] = board[square(move[:2])], "."
    return board


def read_board(words: list[str]) -> list[str]:
    """From `startpos` or `fen ROWS SEAT COLOUR`, then `moves …`. Seat 1 is upper case."""
    rows = START if words[0] == "startpos" else words[1]
    board = list(re.sub(r"\d", lambda gap: "." * int(gap[0]), rows.replace("/", "")))
    for move in words[words.index("moves") + 1 :] if "moves" in words else []:
        board = play(board, move)
    return board


def lets_the_rival_win(board: list[str], move: str) -> bool:
    """Whether the tower that the rival must then move has a free line to its goal."""
    board, target = play(board, move), square(move[2:])
    colour, we_are_first = COLOURS[target], board[target].isupper()
    start = board.index(colour if we_are_first else colour.upper())
    for sideways in (-1, 0, 1):
        row, column = divmod(start, 8)
        while True:
            row, column = row + (1 if we_are_first else -1), column + sideways
            if not 0 <= column < 8 or board[8 * row + column] != ".":
                break
            if row in (0, 7):
                return True
    return False


def choose(board: list[str], moves: list[str]) -> str:
    winning = [move for move in moves if move[3] in "18"]
    if winning or len(moves) == 1:
        return (winning or moves)[0]
    safe = [move for move in moves if CAREFUL and not lets_the_rival_win(board, move)]
    return random.Random("".join(board)).choice(safe or moves)


def main() -> None:
    board, move = [], None
    for line in sys.stdin:
        match line.split():
            case ["ugi"]:
                # With this option, Plyworks lists the legal moves at the end of each `go`.
                print("option name SearchMoves type check default false")
                print("option name Rules type combo default official var official")
                print("id name My bot\nugiok")
            case ["isready"]:
                print("readyok")
            case ["position", *words]:
                board = read_board(words)
            case ["go", *words] if "searchmoves" in words:
                move = choose(board, words[words.index("searchmoves") + 1 :])
            case ["quit"]:
                return
        if move and "infinite" not in line and "isready" not in line:
            print("bestmove", move)
            move = None
        sys.stdout.flush()


if __name__ == "__main__":
    main()
