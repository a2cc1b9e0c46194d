"""A PI2C bot for Kamisado, which goes as far forward as it can. It needs nothing but Python.

Run it as `python pi2c_bot.py PORT [RUNNER_PORT [NAME]]`, or check it:

    plyworks check-bot kamisado --protocol pi2c -- python pi2c_bot.py {port} {runner_port}
"""

import json
import socket
import struct
import sys


def legal_moves(state: dict) -> list:
    board, shade = state["board"], ("dark", "light")[state["current"]]
    forward = -1 if shade == "dark" else 1
    moves = []
    for row, column in ((row, column) for row in range(8) for column in range(8)):
        tower = board[row][column][1]
        if tower and tower[1] == shade and state["color"] in (None, tower[0]):
            staying = [[row, column], [row, column]]  # A pass.
            for sideways in (-1, 0, 1):
                r, c = row + forward, column + sideways
                while 0 <= r < 8 and 0 <= c < 8 and not board[r][c][1]:
                    moves.append([[row, column], [r, c]])
                    r, c = r + forward, c + sideways
    return moves or [staying]


def answer(request: dict) -> dict:
    if request["request"] == "ping":
        return {"response": "pong"}
    move = max(legal_moves(request["state"]), key=lambda move: abs(move[1][0] - move[0][0]))
    return {"response": "move", "move": move}


def send(connection: socket.socket, message: dict) -> None:
    body = json.dumps(message).encode()
    connection.sendall(struct.pack("<I", len(body)) + body)


def receive(connection: socket.socket) -> dict:
    with connection.makefile("rb") as stream:  # One `recv` may give only a part of a message.
        (length,) = struct.unpack("<I", stream.read(4))
        return json.loads(stream.read(length))


def main(port: str = "8888", runner_port: str = "3000", name: str = "Example") -> None:
    with socket.create_server(("127.0.0.1", int(port))) as listener:
        with socket.create_connection(("127.0.0.1", int(runner_port))) as runner:
            about = {"port": listener.getsockname()[1], "name": name, "matricules": [name]}
            send(runner, {"request": "subscribe", **about})
            print(receive(runner), flush=True)
        while True:
            with listener.accept()[0] as connection:
                try:
                    send(connection, answer(receive(connection)))
                except (OSError, ValueError, struct.error) as error:  # The runner hung up.
                    print(error, file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
