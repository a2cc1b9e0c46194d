"""The checks of a UGI bot."""

from contextlib import suppress

from plyworks.players.conformance.examination import Check, Examination
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_workers.players.clocks import Clock, TimeControl
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.ugi.player import UgiBot, position_line

_UGI_PATIENCE_SECONDS = 3.0


def ugi_checks(examination: Examination, bot: UgiBot) -> list[Check]:
    start = examination.start

    def say(position: Position, lines: str, awaited: str) -> Wait:
        table = examination.sit_down(position)
        wait = bot.wait(_UGI_PATIENCE_SECONDS, awaited)
        bot.running.send(f"{position_line(table)}\n{lines}", wait)
        return wait

    def go(limit: str) -> str:
        return f"go {limit} {bot.legal_moves_clause(start.legal_moves())}".strip()

    def take_move(wait: Wait) -> None:
        start.parse_move(" ".join(bot.expect("bestmove", wait)[-1].split()[1:2]))

    def has_a_name() -> None:
        if "name" not in bot.identity:
            raise InputError("no `id name` line came before `ugiok`")

    def plays_on_a_clock() -> None:
        table = examination.sit_down(start)
        table.clocks[start.seat] = Clock(TimeControl(4 * bot.player.get("time", 1), 0.1))
        start.parse_move(bot.choose(table))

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
        if (end := examination.find(lambda it: it.outcome is not None)) and end.outcome:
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

    return [
        Check("answers `ugi`, `isready` and `uginewgame`", lambda: examination.sit_down(start)),
        Check("gives its name", has_a_name, is_needed=False),
        *examination.checks_of_play(),
        Check("plays on a clock", plays_on_a_clock),
        Check("takes `go depth`", lambda: take_move(say(start, go("depth 1"), "move")), False),
        Check("takes `go nodes`", lambda: take_move(say(start, go("nodes 100"), "move")), False),
        Check("searches from `go infinite` until `stop`", waits_for_stop, is_needed=False),
        Check("answers queries", answers_queries, is_needed=False),
        Check("ignores an unknown line", ignores_nonsense, is_needed=False),
        Check("ends at `quit`", quits, is_needed=False),
    ]
