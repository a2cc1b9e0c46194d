"""What the teacher hands out: the protocol, with its ports written in, and the legal moves."""

import json
import socket
import struct

PORT, RUNNER = 8888, ("localhost", 3000)


def legal_moves(state):
    """Empty if the tower is blocked."""
    board, forward = state["board"], (-1, 1)[state["current"]]
    for row, column in towers(state):
        for sideways in (-1, 0, 1):
            r, c = row + forward, column + sideways
            while 0 <= r < 8 and 0 <= c < 8 and not board[r][c][1]:
                yield [[row, column], [r, c]]
                r, c = r + forward, c + sideways


def towers(state):
    """Those that may move."""
    shade = ("dark", "light")[state["current"]]
    for row, cells in enumerate(state["board"]):
        for column, (_, tower) in enumerate(cells):
            if tower and tower[1] == shade and state["color"] in (None, tower[0]):
                yield [row, column]


def wins(move):
    return move[1][0] in (0, 7)


def play_as(name, choose):
    with socket.create_server(("localhost", PORT)) as listener:
        with socket.create_connection(RUNNER) as runner:
            send(runner, {"request": "subscribe", "port": PORT, "name": name, "matricules": [name]})
        while True:
            with listener.accept()[0] as connection, connection.makefile("rb") as stream:
                (size,) = struct.unpack("<I", stream.read(4))
                send(connection, answer(json.loads(stream.read(size)), choose))


def answer(request, choose):
    if request["request"] == "ping":
        return {"response": "pong"}
    state = request["state"]
    moves = list(legal_moves(state))
    return {"response": "move", "move": choose(state, moves) if moves else [*towers(state)] * 2}


def send(connection, message):
    body = json.dumps(message).encode()
    connection.sendall(struct.pack("<I", len(body)) + body)
