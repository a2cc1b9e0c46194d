"""A UGI bot for any game, which plays a random move. It needs nothing but Python.

It does not know the rules. Because it declares the option SearchMoves, Plyworks ends each `go` with
`searchmoves` and the legal moves.

    plyworks check-bot kamisado -- python ugi_bot.py
"""

import random
import sys


def choose(position: list[str], moves: list[str]) -> str:
    """`position` is `startpos` or `fen …`, then `moves …`. Your own ideas go here."""
    return random.choice(moves)


def main() -> None:
    position, move = ["startpos"], None
    for line in sys.stdin:
        match line.split():
            case ["ugi"]:
                print("id name Example")
                print("option name SearchMoves type check default false")
                for name in ("Rules", "Roster"):  # Any will do for it.
                    print(f"option name {name} type string default <empty>")
                print("option name Seed type spin default 0 min 0 max 2147483647")
                print("ugiok")
            case ["isready"]:
                print("readyok")
            case ["setoption", "name", "Seed", "value", seed]:
                random.seed(seed)
            case ["position", *words]:
                position = words
            case ["go", *words] if "searchmoves" in words:
                move = choose(position, words[words.index("searchmoves") + 1 :])
                if "infinite" not in words:
                    print("bestmove", move)
                    move = None
            case ["stop"] if move:
                print("bestmove", move)
                move = None
            case ["quit"]:
                return
        sys.stdout.flush()  # Without this, answers wait in a buffer while the clock runs.


if __name__ == "__main__":
    main()
