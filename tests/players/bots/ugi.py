"""A UGI bot that plays its last legal move, and misbehaves at the Nth `go` of each process.

    ugi.py CONDUCT [N [LOG]]

LOG gets each line that the bot reads, and `pid N` for it and for all that it starts.
"""

import os
import select
import signal
import subprocess
import sys
import threading
import time

conduct, when, log_path = [*sys.argv[1:], *["1", os.devnull][len(sys.argv) - 2 :]]


def log(text):
    with open(log_path, "a") as file:  # noqa: PTH123
        print(text, file=file)


def misbehave(move):
    print("last words \x1b[31m", file=sys.stderr, flush=True)
    if conduct == "crash":
        sys.exit(7)
    if conduct == "killed":
        os.kill(os.getpid(), signal.SIGKILL)
    if conduct == "family":
        for options in ({}, {"start_new_session": True}):
            child = subprocess.Popen(
                [sys.executable, "-c", "__import__('time').sleep(600)"], **options
            )
            log(f"pid {child.pid}")
        log("hanging")
    if conduct == "hungry":
        globals()["hoard"] = b"x" * 200 * 2**20
    for _ in range(5 * (conduct == "threads")):
        threading.Thread(target=time.sleep, args=[600], daemon=True).start()
    for _ in range(3 * (conduct == "forks")):
        subprocess.Popen(["sleep", "600"], start_new_session=True)
    if conduct == "mute":
        os.close(1)
    if conduct in ("hang", "family", "mute"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        time.sleep(600)
    while conduct == "flood":
        print("info string chatter\n" * 1000)
    while conduct == "endless line":
        sys.stdout.write("x" * 10_000)
    while conduct == "flood stderr":
        print("last words\n" * 1000, file=sys.stderr)
    if conduct == "chatty":
        print("note\n" * 100_000, file=sys.stderr)
        print("info string note\n" * 20_000 + "info depth 3 score cp -12 nodes 40\r")
        print("info depth 4 multipv 2 score cp -900\ninfo depth 4 score cp -900 upperbound")
    if conduct == "twice":
        print("bestmove", move, flush=True)
        select.select([sys.stdin], [], [])  # The second comes only once its next turn has begun.
    if conduct == "gated":
        log("hanging")
        while not os.path.exists(f"{log_path}.open"):  # noqa: PTH110
            time.sleep(0.01)
    return {"illegal": "a1a8", "unreadable": "\u2603", "empty": "", "resign": "resign"}.get(
        conduct, move
    )


log(f"pid {os.getpid()}")
log(f"environment {sorted(os.environ.items())} in {os.getcwd()}")  # noqa: PTH109
if conduct == "slow to come":  # It fails at its first N starts.
    with open(log_path) as file:  # noqa: PTH123
        if file.read().count("\nenvironment ") <= int(when):
            sys.exit(3)
turns = 0
for line in sys.stdin:
    log(line.strip())
    words = line.split()
    if words == ["ugi"] and conduct != "silent":
        print("option name SearchMoves type check default false")
        print("option name Skill Level type spin default 5 min 0 max 20")
        print("option name Match type string\n" * (conduct == "match") + "ugiok")
    elif words == ["isready"]:
        print("readyok")
    elif words[:1] == ["go"]:
        turns += 1
        move = words[-1]
        if conduct.startswith("claims "):
            print("info depth 1 score", conduct.removeprefix("claims "))
        print("bestmove", misbehave(move) if turns == int(when) else move)
    elif words == ["quit"]:
        if conduct == "saving":
            time.sleep(1)
            log("saved")
        break
    sys.stdout.flush()
