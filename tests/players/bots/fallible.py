"""A Kamisado bot that errs the more often, the further its options are from hidden values."""

import math
import os
import sys
from pathlib import Path
from random import Random

from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

# Each option's hidden value, least and most.
OPTIONS = {"Alpha": (70, 0, 100), "Beta Two": (-150, -500, 500), "Gamma": (0.4, 0.0, 1.0)}
GAME = open_game(Variant("kamisado"))


def distances(values):
    """As shares of the ranges."""
    return [abs(values[name] - best) / (high - low) for name, (best, low, high) in OPTIONS.items()]


def choose(position, values, random):
    moves = position.legal_moves()
    random.shuffle(moves)
    if random.random() < 0.8 * math.hypot(*distances(values)):
        return moves[0]
    wins = (it for it in moves if it[-1] in "18")
    safe = (it for it in moves if position.after(it).is_quiet())
    return next(wins, None) or next(safe, moves[0])


def answer(words, values, random, state):
    match words:
        case ["ugi"]:
            print("option name Seed type spin default 0 min 0 max 2147483647")
            print("option name Alpha type spin default 0 min 0 max 100")
            print("option name Beta Two type spin default 0 min -500 max 500")
            print("option name Gamma type string default 0.5")
            print("option name Log File type string default <empty>")
            for number in range(int(os.environ.get("SPARE_OPTIONS", "0"))):
                print(f"option name Spare{number} type spin default 0 min 0 max 100")
            print("ugiok")
        case ["isready"]:
            print("readyok")
        case ["setoption", "name", "Seed", "value", seed]:
            random.seed(seed)
        case ["setoption", "name", *name, "value", value] if not name[0].startswith("Spare"):
            name = " ".join(name)
            values[name] = type(OPTIONS[name][0])(value)
        case ["position", *line]:
            start, _, moves = " ".join(line).partition(" moves ")
            position = GAME.start() if start == "startpos" else GAME.parse_position(start[4:])
            for move in moves.split():
                position = position.after(move)
            state["position"] = position
        case ["go", *_]:
            print("bestmove", choose(state["position"], values, random))
    sys.stdout.flush()


if __name__ == "__main__":
    for path in sys.argv[1:]:
        with Path(path).open("a") as log:
            log.write("started\n")
    memory = {"Alpha": 0, "Beta Two": 0, "Gamma": 0.5}, Random(), {}
    for line in sys.stdin:
        if line.strip() == "quit":
            break
        answer(line.split(), *memory)
