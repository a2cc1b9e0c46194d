"""The checks of a PI2C bot."""

from contextlib import suppress
from random import Random

from plyworks.players.conformance.examination import Check, Examination
from plyworks_engine.api.move_lists import excerpt_json
from plyworks_engine.errors import InputError
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.pi2c import ports, wire
from plyworks_workers.players.pi2c.player import Pi2cBot

_PI2C_PATIENCE_SECONDS = 3.5


def pi2c_checks(examination: Examination, bot: Pi2cBot) -> list[Check]:
    start = examination.start
    states = start.game.pi2c()

    def sit_down() -> object:
        """Gives the state. The bot's own name is known only once it has subscribed."""
        table = examination.sit_down(start)
        return states.write_state(start, bot.names(table, start.seat))

    def plays_on_its_last_life() -> None:
        state = sit_down()
        errors = [{"message": "a trial", "state": state, "move": [[7, 0], [7, 1]]}] * 2
        request = {"request": "play", "lives": 1, "errors": errors, "state": state}
        response = bot.ask(request, bot.wait(_PI2C_PATIENCE_SECONDS, "move"))
        states.read_move(start, response.get("move"))

    def reads_in_pieces() -> None:
        data = wire.encode({"request": "play", "lives": 3, "errors": [], "state": sit_down()})
        bot.wait(1, "").pause(0.1)  # One that listens anew for each request has done so by then.
        with wire.freeing_its_port(bot.connect()) as connection:
            wait = bot.wait(_PI2C_PATIENCE_SECONDS, "move")
            for piece in (data[:4], data[4:1000], data[1000:]):
                with suppress(OSError):  # Reading the answer will tell.
                    connection.send(piece)
                wait.pause(0.05)
            response = wire.receive(connection, wait)
        if response.get("response") != "move":
            raise Misconduct("unreadable move", f"expected a move, not {excerpt_json(response)}")

    def can_meet_any_bot() -> None:
        if ports.has_fixed_port(bot.player) and (cause := ports.why_not_isolated(bot.player)):
            raise InputError(
                f"its port is fixed, and it gets no network of its own, since {cause}. It plays "
                "one game at a time, and a tournament with another bot on its port is refused"
            )

    setup = start.game.pi2c_setup(Random(1))
    return [
        Check("answers a ping", lambda: examination.sit_down(start)),
        *examination.checks_of_play(),
        Check("moves in a random setup", lambda: examination.ask(setup)),
        Check("moves after losing two lives", plays_on_its_last_life),
        Check("reads a request that arrives in pieces", reads_in_pieces, is_needed=False),
        Check("can meet a bot that has the same port", can_meet_any_bot, is_needed=False),
    ]
