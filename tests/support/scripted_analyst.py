"""A small UCI engine that likes captures, and has the fault that its first argument names.

It notes each start, and each line that it is sent, in the file that its second argument names.
"""

import os
import sys
import time

import chess

fault, log = sys.argv[1], open(sys.argv[2], "a", buffering=1)  # noqa: PTH123, SIM115
log.write(f"started {os.getpid()}\n")


def value(board, move):
    return 100 * (board.piece_type_at(move.to_square) or 0) + move.to_square


def go(board, words):
    moves = list(board.legal_moves)
    if "searchmoves" in words and fault != "no-searchmoves":
        moves = [it for it in moves if it.uci() in words]
    best = max(moves, key=lambda it: (value(board, it), it.uci()))
    nodes = words[words.index("nodes") + 1] if "nodes" in words and fault != "no-nodes" else 7
    depth = words[words.index("depth") + 1] if "depth" in words else 1
    score = "mate 3" if fault == "claims" else f"cp {value(board, best)}"
    if fault == "crashes" and board.fullmove_number == 9:
        sys.exit("out of cheese")
    if fault not in ("no-score", "silent"):
        pv = f"{best} a1h8" if fault == "illegal-pv" else best
        print(f"info depth {depth} score {score} nodes {nodes} pv {pv}", flush=True)
    if fault in ("hangs", "silent"):
        time.sleep(600)
    print("bestmove", "a1h8" if fault == "illegal-move" else best, flush=True)


for line in sys.stdin:
    log.write(line)
    words = line.split()
    if words == ["uci"]:
        print("id name Scripted 1\nuciok", flush=True)
    elif words == ["isready"]:
        print("readyok", flush=True)
    elif words[0] == "position":
        start, _, played = line.partition(" moves ")
        board = chess.Board(start.partition(" fen ")[2].strip() or chess.STARTING_FEN)
        for move in played.split():
            board.push_uci(move)
    elif words[0] == "go":
        go(board, words)
    elif words == ["quit"]:
        break
