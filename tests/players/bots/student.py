"""A PI2C bot with one of the habits of students' bots, each of which the real runner allows.

    student.py HABIT NAME LOG [PORT RUNNER_PORT]

LOG gets a line of JSON for each move: the state, the move, the process and the time.
"""

import json
import os
import runpy
import socket
import sys
import time
import zlib
from pathlib import Path

example = runpy.run_path(str(Path(__file__).parents[3] / "examples/bots/pi2c_bot.py"))
send, receive, legal_moves = example["send"], example["receive"], example["legal_moves"]
habit, name, log, port, runner_port = [*sys.argv[1:], "8888", "3000"][:5]
log = Path(log)


def listen():
    listener = socket.socket()
    if habit in ("reopens", "reopens late", "crashes once"):
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", int(port)))
    listener.listen()
    return listener


def subscribe():
    with socket.create_connection(("localhost", int(runner_port))) as runner:
        send(
            runner, {"request": "subscribe", "port": int(port), "name": name, "matricules": [name]}
        )
        if habit != "hangs up":
            assert receive(runner) == {"response": "ok"}


def is_first_time():
    try:
        log.with_suffix(".once").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def play(state):
    assert state["players"].index(name) == state["current"]
    if habit in ("slow", "late") and is_first_time():
        time.sleep({"slow": 3.21, "late": 7}[habit])
    if habit == "crashes once" and is_first_time():
        os._exit(1)
    moves = legal_moves(state)
    move = moves[zlib.crc32(f"{name}{state['board']}".encode()) % len(moves)]
    with log.open("a") as file:
        line = {"state": state, "move": move, "pid": os.getpid(), "time": time.time()}
        file.write(json.dumps(line) + "\n")
    return {"response": "move", "move": move}


def serve(connection):
    if habit == "reads once":
        size = int.from_bytes(connection.recv(4), "little")
        if len(body := connection.recv(size)) < size:
            connection.recv(size - len(body), socket.MSG_WAITALL)
            os._exit(1)
        request = json.loads(body)
    else:
        request = receive(connection)
    send(connection, play(request["state"]) if "state" in request else {"response": "pong"})


listener = listen() if habit == "listens first" else None
subscribe()
while True:
    listener = listener or listen()
    with listener.accept()[0] as connection:
        try:  # noqa: SIM105
            serve(connection)
        except ConnectionError:
            pass
    if habit.startswith("reopens"):
        time.sleep(0.05 * (habit == "reopens late"))  # The next request finds the old listener.
        listener = listener.close()
        time.sleep(0.05)
