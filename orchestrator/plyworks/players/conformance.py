"""Checks that a bot keeps to its protocol, with the same code that runs it in a tournament."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from random import Random
from typing import Literal, NamedTuple

from plyworks_engine.api.capabilities import Pi2c
from plyworks_engine.api.game import Position
from plyworks_engine.api.move_lists import excerpt_json
from plyworks_engine.errors import InputError
from plyworks_workers.players.base import GameInProgress
from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.clocks import Clock, TimeControl
from plyworks_workers.players.errors import Misconduct, PlayerError
from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c import ports, wire
from plyworks_workers.players.pi2c.player import Pi2cBot
from plyworks_workers.players.settings import Player, random_player
from plyworks_workers.players.ugi.dialects import UGI
from plyworks_workers.players.ugi.player import UgiBot, position_line

Status = Literal["passed", "warning", "failed"]

_PLIES_IN_A_GAME = 40
_PLIES_TO_LOOK_THROUGH = 1_000

OWN_PORT = "has a port of its own"
BENCH = "gives its bench's node count"
_FIRST_MOVE, _LATER_MOVE = "makes the first move in time", "moves in a position that it is given"

_PI2C_PATIENCE_SECONDS = 3.5

_UGI_PATIENCE_SECONDS = 3.0

# After each line, only a bot that knows the rule finds a legal move.
_CHESS_LINES = {
    "follows castling": ("3q2k1/8/8/8/8/8/6PP/4K2R w K - 0 1", "O-O Qd4"),
    "takes en passant": ("k7/5p2/r7/6P1/6K1/r7/8/5r1r b - - 0 1", "f5"),
    "promotes": ("8/P7/8/8/8/5k2/5q2/7K w - - 0 1", ""),
}


class Check(NamedTuple):
    name: str
    run: Callable[[], object]  # The check fails if this raises Misconduct or InputError.
    is_needed: bool = True  # Whether our own tournaments depend on this check.


class Verdict(NamedTuple):
    check: str
    status: Status
    detail: str = ""
    stderr: str = ""


def can_play(verdicts: list[Verdict]) -> bool:
    """Whether the bot starts and makes legal moves. Other faults only cost it lives or games."""
    statuses = {it.check: it.status for it in verdicts}
    moves = "passed" in (statuses.get(_FIRST_MOVE), statuses.get(_LATER_MOVE))
    return moves and statuses.get(OWN_PORT) != "failed"


class ConformanceRun:
    def __init__(self, bot: Bot, manager: BotManager, start: Position) -> None:
        self.bot = bot
        self.start = start
        self._manager = manager

    def verdicts(self, checks: list[Check]) -> Iterator[Verdict]:
        """Runs the checks in order.

        After a failed check the bot is restarted, unless it never started at all.
        """
        try:
            with self._manager.game_locks([self.bot]):
                for check in checks:
                    try:
                        check.run()
                    except PlayerError as error:
                        yield Verdict(check.name, "failed", str(error))
                        return
                    except (Misconduct, InputError) as error:
                        process = self.bot.process
                        self.bot.kill()
                        status: Status = "failed" if check.is_needed else "warning"
                        stderr = process.stderr_tail if process else ""
                        yield Verdict(check.name, status, str(error), stderr)
                    else:
                        yield Verdict(check.name, "passed")
        finally:
            self.bot.close()

    def begin_game(self, position: Position, seat: int | None = None) -> GameInProgress:
        players: list[Player] = [random_player("Plyworks")] * position.seats
        players[(seat or position.seat) - 1] = self.bot.player
        ongoing = GameInProgress(position, players, None)
        self.bot.begin(ongoing, seat or position.seat, 1)
        return ongoing

    def ask(self, position: Position) -> None:
        position.parse_move(self.bot.choose(self.begin_game(position)))

    def play(self, seat: int) -> None:
        """Plays the bot against random moves. A long game is cut off, to keep the check short."""
        ongoing, random = self.begin_game(self.start, seat), Random(seat)
        while ongoing.position.outcome is None and len(ongoing.moves) < _PLIES_IN_A_GAME:
            position = ongoing.position
            if position.seat == seat:
                move = position.parse_move(self.bot.choose(ongoing))
            else:
                move = random.choice(position.legal_moves())
            ongoing.moves.append(move)
            ongoing.advance(move)

    def find(self, is_wanted: Callable[[Position], bool]) -> Position | None:
        """The first wanted position in random play.

        The seed is fixed, so every run finds the same one.
        """
        random, position = Random(1), self.start
        for _ in range(_PLIES_TO_LOOK_THROUGH):
            if is_wanted(position):
                return position
            moves = position.legal_moves()
            position = position.after(random.choice(moves)) if moves else self.start
        return None

    def checks_of_play(self) -> list[Check]:
        later = self.start
        for _ in range(3):
            following = later.after(later.legal_moves()[0])
            later = later if following.outcome else following
        checks = [
            Check(_FIRST_MOVE, lambda: self.ask(self.start)),
            Check(_LATER_MOVE, lambda: self.ask(later)),
        ]
        if blocked := self.find(lambda position: position.legal_moves() == ["pass"]):
            checks.append(Check("passes when it is blocked", partial(self.ask, blocked)))
        for seat in range(1, self.start.seats + 1):
            checks.append(Check(f"plays a game from seat {seat}", partial(self.play, seat)))
        return checks


def pi2c_checks(conformance: ConformanceRun, bot: Pi2cBot) -> list[Check]:
    start = conformance.start
    states = Pi2c.of(start.game).pi2c()

    def begin_game() -> object:
        """Starts a game and returns its PI2C state.

        The state is written afterwards, since the bot's name is known only once it has subscribed.
        """
        ongoing = conformance.begin_game(start)
        return states.write_state(start, bot.names(ongoing, start.seat))

    def plays_on_its_last_life() -> None:
        state = begin_game()
        errors = [{"message": "a trial", "state": state, "move": [[7, 0], [7, 1]]}] * 2
        request = {"request": "play", "lives": 1, "errors": errors, "state": state}
        response = bot.ask(request, bot.wait(_PI2C_PATIENCE_SECONDS, "move"))
        states.read_move(start, response.get("move"))

    def reads_in_pieces() -> None:
        data = wire.encode({"request": "play", "lives": 3, "errors": [], "state": begin_game()})
        bot.wait(1, "").pause(0.1)  # Gives a bot time to reopen its socket between requests.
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

    setup = Pi2c.of(start.game).pi2c_setup(Random(1))
    return [
        Check("answers a ping", lambda: conformance.begin_game(start)),
        *conformance.checks_of_play(),
        Check("moves in a random setup", lambda: conformance.ask(setup)),
        Check("moves after losing two lives", plays_on_its_last_life),
        Check("reads a request that arrives in pieces", reads_in_pieces, is_needed=False),
        Check("can meet a bot that has the same port", can_meet_any_bot, is_needed=False),
    ]


def ugi_checks(conformance: ConformanceRun, bot: UgiBot) -> list[Check]:
    start, dialect = conformance.start, bot.dialect

    def say(position: Position, lines: str, awaited: str) -> Wait:
        ongoing = conformance.begin_game(position)
        wait = bot.wait(_UGI_PATIENCE_SECONDS, awaited)
        bot.running.send(f"{position_line(ongoing)}\n{lines}", wait)
        return wait

    def go(limit: str) -> str:
        return f"go {limit} {bot.legal_moves_clause(start.legal_moves())}".strip()

    def take_move(wait: Wait) -> None:
        start.parse_move(" ".join(bot.expect("bestmove", wait)[-1].split()[1:2]))

    def has_a_name() -> None:
        if "name" not in bot.identity:
            raise InputError(f"no `id name` line came before `{dialect.ok}`")

    def plays_on_a_clock() -> None:
        ongoing = conformance.begin_game(start)
        ongoing.clocks[start.seat] = Clock(TimeControl(4 * bot.player.get("time", 1), 0.1))
        start.parse_move(bot.choose(ongoing))

    def waits_for_stop() -> None:
        wait = say(start, f"{go('infinite')}\nisready", "`readyok` during a search")
        if any(line.startswith("bestmove") for line in bot.expect("readyok", wait)):
            raise InputError("`bestmove` came before `stop`")
        wait = bot.wait(_UGI_PATIENCE_SECONDS, "`bestmove` after `stop`")
        bot.running.send("stop", wait)
        take_move(wait)

    def answers_queries() -> None:
        second = start.after(start.legal_moves()[0])
        cases = [
            (start, "p1turn", str(start.seat == 1).lower()),
            (second, "p1turn", str(second.seat == 1).lower()),
            (start, "gameover", "false"),
            (start, "result", "none"),
        ]
        if (end := conformance.find(lambda it: it.outcome is not None)) and end.outcome:
            result = f"p{end.outcome.winner}win" if end.outcome.winner else "draw"
            cases += [(end, "gameover", "true"), (end, "result", result)]
        for position, question, answer in cases:
            wait = say(position, f"query {question}", f"`response` to `query {question}`")
            if (line := bot.expect("response", wait)[-1]).split() != ["response", answer]:
                raise InputError(f"`query {question}` in {position.text!r} is {answer}: {line:.60}")

    def ignores_nonsense() -> None:
        bot.expect("readyok", say(start, "\nnonsense\nisready", "`readyok` after an unknown line"))

    def quits() -> None:
        with suppress(Misconduct):
            say(start, "quit", "exit").pause(_UGI_PATIENCE_SECONDS)
        if (status := bot.running.exit_status) != 0:
            raise InputError("it went on running" if status is None else f"its status was {status}")

    def moves_after(fen: str, line: str) -> None:
        ongoing = GameInProgress(start.game.parse_position(fen), [bot.player] * 2, None)
        for move in line.split():
            ongoing.advance(ongoing.position.parse_move(move))
        bot.begin(ongoing, ongoing.position.seat, 1)
        ongoing.position.parse_move(bot.choose(ongoing))

    lines = _CHESS_LINES if start.game.protocol == "uci" else {}
    # We speak for a Python player, so its author could do nothing about a warning.
    has_queries = dialect is UGI and "python" not in bot.player
    greeting = f"answers `{dialect.name}`, `isready` and `{dialect.new_game}`"
    return [
        Check(greeting, lambda: conformance.begin_game(start)),
        Check("gives its name", has_a_name, is_needed=False),
        *conformance.checks_of_play(),
        *(Check(name, partial(moves_after, *line)) for name, line in lines.items()),
        Check("plays on a clock", plays_on_a_clock),
        Check("takes `go depth`", lambda: take_move(say(start, go("depth 1"), "move")), False),
        Check("takes `go nodes`", lambda: take_move(say(start, go("nodes 100"), "move")), False),
        Check("searches from `go infinite` until `stop`", waits_for_stop, is_needed=False),
        *[Check("answers queries", answers_queries, is_needed=False)] * has_queries,
        Check("ignores an unknown line", ignores_nonsense, is_needed=False),
        Check("ends at `quit`", quits, is_needed=False),
    ]


def check_conformance(bot: Bot, manager: BotManager, start: Position) -> Iterator[Verdict]:
    conformance = ConformanceRun(bot, manager, start)
    if isinstance(bot, UgiBot):
        yield from conformance.verdicts(ugi_checks(conformance, bot))
    else:
        assert isinstance(bot, Pi2cBot)
        yield from conformance.verdicts(pi2c_checks(conformance, bot))
    if "bench_nodes" in bot.player:  # It ran when the bot was admitted.
        yield Verdict(BENCH, "passed", f"{bot.player['bench_nodes']:,} nodes")
