"""The example PI2C bot, but misbehaving in its first N answers to `play`.

    pi2c.py CONDUCT N PORT RUNNER_PORT LOG

LOG gets each request, as a line of JSON. Like many public bots, it subscribes before it listens,
hangs up on the runner without reading, and cannot listen on a port that it has lately used.
"""

import json
import runpy
import socket
import struct
import sys
import time
from contextlib import suppress
from pathlib import Path

example = runpy.run_path(str(Path(__file__).parents[3] / "examples/bots/pi2c_bot.py"))
send, receive, answer = example["send"], example["receive"], example["answer"]
conduct, count, port, runner_port, log_path = sys.argv[1:]

RAW = {
    "not json": struct.pack("<I", 5) + b"hello",
    "huge": struct.pack("<I", 2**31),
    "half": struct.pack("<I", 100) + b"{",
    "deep": struct.pack("<I", 200_000) + b"[" * 200_000,
}
RESPONSES = {
    "illegal": {"response": "move", "move": [[7, 0], [7, 1]]},
    "unreadable": {"response": "move", "move": "a1a2"},
    "giveup": {"response": "giveup"},
}


def misbehave(connection):
    print("last words", file=sys.stderr, flush=True)
    if conduct == "crash":
        sys.exit(7)
    if conduct == "hang":
        time.sleep(600)
    if conduct == "late":
        connection.recv(1)  # Until the runner gives up on it.
    while conduct == "flood":
        print("chatter\n" * 1000)
    if conduct in RAW:
        connection.sendall(RAW[conduct])
    if conduct in RESPONSES:
        send(connection, RESPONSES[conduct])


if runner_port != "0":
    with socket.create_connection(("127.0.0.1", int(runner_port))) as runner:
        send(runner, {"request": "subscribe", "port": int(port), "name": conduct, "matricules": []})
listener = socket.socket()
listener.bind(("127.0.0.1", int(port)))
listener.listen()
plays = 0
while True:
    with listener.accept()[0] as connection, suppress(OSError, struct.error):
        request = receive(connection)
        with Path(log_path).open("a") as log:
            print(json.dumps(request), file=log)
        plays += request["request"] == "play"
        if request["request"] == "play" and plays <= int(count):
            misbehave(connection)
        else:
            send(connection, answer(request))
