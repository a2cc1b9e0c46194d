"""A UGI program as a player. We start it, and act as its user interface."""

import json
from contextlib import suppress
from random import Random

from plyworks_engine.api.game import Game
from plyworks_workers.players.base import GameInProgress
from plyworks_workers.players.errors import Misconduct, SettingError
from plyworks_workers.players.outside.bot import Bot
from plyworks_workers.players.outside.process import BotProcess, ReaperLost
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.settings import Player, folded
from plyworks_workers.players.ugi.declarations import (
    Declaration,
    objection_to,
    objection_to_tuning,
    read_declaration,
    untold_rules,
)
from plyworks_workers.players.ugi.lines import principal_value
from plyworks_workers.protocol.context import Context, Stopped

DEFAULT_MOVE_SECONDS = 1.0
DEFAULT_QUIT_TIMEOUT = 5.0


class UgiBot(Bot):
    def __init__(self, player: Player, context: Context) -> None:
        super().__init__(player, context)
        self.identity: dict[str, str] = {}  # Its `id` lines.
        self._declared: dict[str, Declaration] = {}  # By their folded names.
        self._told: dict[str, str] = {}
        self._fixed = set(map(folded, player.get("options", {})))
        self._seat = 0

    @property
    def can_idle(self) -> bool:
        return self.process is not None

    @property
    def whole_options(self) -> list[str]:
        tuned = {it: self._declared.get(folded(it)) for it in self.player.get("ranges", {})}
        return [name for name, it in tuned.items() if it and it.type == "spin"]

    def greet(self, ongoing: GameInProgress) -> None:
        if self.process:
            try:
                self._synchronise()
            except Misconduct:  # What it did after its last game is no fault in this one.
                self.kill()
        if self.process is None:
            self._start(ongoing.position.game)

    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        super().begin(ongoing, seat, seed)
        self._seat = seat
        game, options = ongoing.position.game, self.player.get("options", {})
        for doubt in untold_rules(game, ongoing.match is not None, options, self._declared):
            self.notices.add(f"{self.player['name']} {doubt}. It may be playing another game.")
        wait = self.wait_to_start("answer to `uginewgame` and `isready`")
        whole = set(self.whole_options)
        for name, value in self.player.get("trial", {}).items():
            self._tell(folded(name), str(round(float(value))) if name in whole else value, wait)
        self._tell("seed", str(Random(seed).getrandbits(31)), wait)
        self.running.send("uginewgame\nisready", wait)
        self.expect("readyok", wait)

    def choose(self, ongoing: GameInProgress) -> str:
        self.value = self.seconds = None
        if ongoing.match and ongoing.match.is_between_rounds and "match" not in self._declared:
            return ongoing.position.game.round_choices[0]
        self._synchronise()  # So that nothing from its last turn can pass for this one's move.
        process, wait = self.running, self.wait_for_move(ongoing, self._seat)
        if match := ongoing.match:
            self._tell("match", match.text.removesuffix(match.position.text).strip(), wait)
        process.send(f"{position_line(ongoing)}\n{self.go_line(ongoing)}", wait)

        scored = []  # They are read after the move, off the bot's clock.
        while not (line := process.next_line(wait)).startswith("bestmove"):
            if "score" in line:
                scored.append(line)
        process.raise_if_over_limit()
        if clock := ongoing.clocks.get(self._seat):
            clock.charge(wait.elapsed)
        self.value, self.seconds = principal_value(scored), wait.elapsed
        move = " ".join(line.partition(" ponder")[0].split()[1:])
        if move.lower() == "resign":
            raise Misconduct("resignation", "it resigned")
        return move

    def close(self) -> None:
        if self.process:
            with suppress(Misconduct, Stopped, ReaperLost):
                seconds = self.player.get("quit_timeout", DEFAULT_QUIT_TIMEOUT)
                wait = self.wait(seconds, "exit")
                self.process.send("quit", wait)
                wait.pause(seconds)  # Its exit ends this early.
        self.kill()

    def expect(self, word: str, wait: Wait) -> list[str]:
        """Reads the bot's lines up to and including the first that starts with the word."""
        lines = [self.running.next_line(wait)]
        while lines[-1].split()[:1] != [word]:
            lines.append(self.running.next_line(wait))
        return lines

    def go_line(self, ongoing: GameInProgress) -> str:
        player, words = self.player, ["go"]
        if own := ongoing.clocks.get(self._seat):
            # A rival without a clock is shown with the bot's own.
            clocks = [ongoing.clocks.get(seat + 1, own) for seat in range(ongoing.position.seats)]
            words += [f"p{n}time {_millis(it.remaining)}" for n, it in enumerate(clocks, 1)]
            words += [f"p{n}inc {round(1000 * it.control[1])}" for n, it in enumerate(clocks, 1)]
            words += [f"movestogo {own.moves_to_go}"] if own.moves_to_go else []
        elif "time" in player:
            words.append(f"movetime {_millis(player['time'])}")
        words += [f"{limit} {player.get(limit)}" for limit in ("depth", "nodes") if limit in player]
        if "searchmoves" in self._declared:
            words.append(self.legal_moves_clause((ongoing.match or ongoing.position).legal_moves()))
        return " ".join(words)

    def legal_moves_clause(self, moves: list[str]) -> str:
        return f"searchmoves {' '.join(moves)}" if "searchmoves" in self._declared else ""

    @property
    def running(self) -> BotProcess:
        assert self.process is not None
        return self.process

    def _start(self, game: Game) -> None:
        process = self.launch(self.player["command"], keeps_lines=True)
        wait = self.wait_to_start("`ugiok` in answer to `ugi`")
        process.send("ugi", wait)
        self._declared, self._told = {}, {}
        for line in self.expect("ugiok", wait):
            word, _, rest = line.partition(" ")
            if word == "option" and (declaration := read_declaration(rest)):
                self._declared[folded(declaration.name)] = declaration
            elif word == "id":
                key, _, value = rest.strip().partition(" ")
                self.identity[key] = value.strip()

        objection = objection_to(self.player.get("options", {}), self._declared)
        if objection := objection or objection_to_tuning(
            self.player.get("ranges", {}), self._declared
        ):
            self.kill()
            raise SettingError(f"bot {self.player['name']!r} cannot play: {objection}")
        self._tell("game", game.name, wait)
        self._tell("searchmoves", "true", wait)
        if game.variant.rules:
            self._tell("rules", game.variant.rules, wait)
        if game.variant.roster:
            self._tell("roster", json.dumps(game.variant.roster), wait)
        for name, value in self.player.get("options", {}).items():
            declared = self._declared[folded(name)].name
            process.send(f"setoption name {declared} value {value}", wait)
        self._synchronise()

    def _synchronise(self) -> None:
        wait = self.wait_to_start("`readyok` in answer to `isready`")
        self.running.begin_turn()
        self.running.send("isready", wait)
        self.expect("readyok", wait)

    def _tell(self, option: str, value: str, wait: Wait) -> None:
        """Sets one of our own options, if the bot has it and its entry has not set it."""
        is_wanted = option in self._declared and self._told.get(option) != value
        if is_wanted and option not in self._fixed:
            name = self._declared[option].name
            self.running.send(f"setoption name {name} value {value}", wait)
            self._told[option] = value


def position_line(ongoing: GameInProgress) -> str:
    origin, moves = ongoing.origin.text, ongoing.moves[ongoing.origin_ply :]
    start = "startpos" if origin == ongoing.origin.game.start_text else f"fen {origin}"
    return f"position {start} moves {' '.join(moves)}" if moves else f"position {start}"


def _millis(seconds: float) -> int:
    return max(1, int(1000 * seconds + 1e-6))
