"""The checks of a PI2C bot."""

from contextlib import suppress
from random import Random

from plyworks.tournaments.players.conformance.examination import Check, Examination
from plyworks_engine.move_lists import excerpt_json
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.pi2c import wire
from plyworks_workers.players.pi2c.player import Pi2cBot

_PATIENCE_SECONDS = 3.5


def pi2c_checks(examination: Examination, bot: Pi2cBot) -> list[Check]:
    start = examination.start
    states = start.game.pi2c()
    state = states.write_state(start, [bot.player["name"], "Plyworks"])

    def plays_on_its_last_life() -> None:
        examination.sit_down(start)
        errors = [{"message": "a trial", "state": state, "move": [[7, 0], [7, 1]]}] * 2
        request = {"request": "play", "lives": 1, "errors": errors, "state": state}
        response = wire.exchange(bot.address, request, bot.wait(_PATIENCE_SECONDS, "move"), True)
        states.read_move(start, response.get("move"))

    def reads_in_pieces() -> None:
        examination.sit_down(start)
        wait = bot.wait(_PATIENCE_SECONDS, "move")
        data = wire.encode({"request": "play", "lives": 3, "errors": [], "state": state})
        with wire.connect(bot.address, wait) as connection:
            for piece in (data[:4], data[4:1000], data[1000:]):
                with suppress(OSError):  # Reading the answer will tell.
                    connection.send(piece)
                wait.pause(0.05)
            response = wire.receive(connection, wait)
            wire.reset_if_closed(connection)
        if response.get("response") != "move":
            raise Misconduct("unreadable move", f"expected a move, not {excerpt_json(response)}")

    setup = start.game.random_setup(Random(1))
    return [
        Check("answers a ping", lambda: examination.sit_down(start)),
        *examination.checks_of_play(),
        Check("moves in a random setup", lambda: examination.ask(setup)),
        Check("moves after losing two lives", plays_on_its_last_life),
        Check("reads a request that arrives in pieces", reads_in_pieces, is_needed=False),
    ]
