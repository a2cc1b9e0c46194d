"""A UCI engine that plays from a script, and writes each line that it reads to LOG.

    uci.py LOG SCRIPT [OPTION ...]

The script has a word for each ply after the FEN: a move, or MOVE:SCORE. An OPTION is declared.
"""

import sys

log_path, script, *options = sys.argv[1:]
ply = 0
for line in sys.stdin:
    with open(log_path, "a") as log:  # noqa: PTH123
        log.write(line)
    match line.split():
        case ["uci"]:
            print(*(f"option name {it}" for it in options), "uciok", sep="\n")
        case ["isready"]:
            print("readyok")
        case ["position", *_]:
            ply = len(line.partition(" moves ")[2].split())
        case ["go", *_]:
            move, _, score = script.split()[ply].partition(":")
            print(f"info depth 2 score cp {score or 0} nodes 9 pv {move}")
            print(f"bestmove {move} ponder a1a1\nbestmove stale")
        case ["quit"]:
            break
        case ["ugi"]:
            print("Unknown command: ugi")
    sys.stdout.flush()
