"""A UGI or UCI program as a player. We start it, and act as its user interface."""

import json
import re
from contextlib import suppress
from random import Random
from typing import NoReturn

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
    objection_to_variant,
    read_declaration,
    uci_rule_options,
    untold_rules,
)
from plyworks_workers.players.ugi.dialects import DIALECTS, UCI, UGI, Dialect
from plyworks_workers.players.ugi.lines import principal_value, read_best_move, write_position
from plyworks_workers.players.ugi.orders import one_line
from plyworks_workers.protocol.context import Context, Stopped

DEFAULT_MOVE_SECONDS = 1.0
DEFAULT_QUIT_TIMEOUT = 5.0

_SECONDS_OF_SILENCE = 3.0
_COMPLAINT = re.compile(r"(unknown|invalid|unrecogni[sz]ed|illegal) command", re.IGNORECASE)


class UgiBot(Bot):
    def __init__(self, player: Player, context: Context) -> None:
        super().__init__(player, context)
        self.dialect = DIALECTS[player.get("protocol", "ugi")]
        self.identity: dict[str, str] = {}  # Its `id` lines.
        self.declared: dict[str, Declaration] = {}  # By their folded names.
        self._told: dict[str, str] = {}
        self._fixed = set(map(folded, player.get("options", {})))
        self._seat = 0

    @property
    def can_idle(self) -> bool:
        return self.process is not None

    @property
    def whole_options(self) -> list[str]:
        tuned = {it: self.declared.get(folded(it)) for it in self.player.get("ranges", {})}
        return [name for name, it in tuned.items() if it and it.type == "spin"]

    def greet(self, ongoing: GameInProgress) -> None:
        if self.process:
            try:
                self.synchronise()
            except Misconduct:  # What it did after its last game is no fault in this one.
                self.kill()
        if self.process is None:
            self._start(ongoing.position.game)

    def begin(self, ongoing: GameInProgress, seat: int, seed: int) -> None:
        super().begin(ongoing, seat, seed)
        self._seat = seat
        wait = self.wait_to_start(f"answer to `{self.dialect.new_game}` and `isready`")
        whole = set(self.whole_options)
        for name, value in self.player.get("trial", {}).items():
            # The worker has permitted the `ranges`, and only numbers for those options.
            if name not in self.player.get("ranges", {}):
                raise SettingError(f"bot {self.player['name']!r} cannot have {name!r:.60} tuned")
            number = float(value)
            self.tell(folded(name), str(round(number)) if name in whole else value, wait)
        if self.dialect is UGI:
            game, options = ongoing.position.game, self.player.get("options", {})
            for doubt in untold_rules(game, ongoing.match is not None, options, self.declared):
                self.notices.add(f"{self.player['name']} {doubt}. It may be playing another game.")
            self.tell("seed", str(Random(seed).getrandbits(31)), wait)
        self._set_options(wait, buttons=True)
        self.running.send(f"{self.dialect.new_game}\nisready", wait)
        self.expect("readyok", wait)

    def choose(self, ongoing: GameInProgress) -> str:
        self.value = self.seconds = None
        if ongoing.match and ongoing.match.is_between_rounds and "match" not in self.declared:
            return ongoing.position.game.round_choices[0]
        wait = self._ask(ongoing)
        move, scored = self.read_search(wait)
        if clock := ongoing.clocks.get(self._seat):
            clock.charge(wait.elapsed)
        self.value, self.seconds = principal_value(scored), wait.elapsed
        if move.lower() == "resign":
            raise Misconduct("resignation", "it resigned")
        if move.lower() in self.dialect.no_moves:
            detail = f"it answered `bestmove {move}`, but has moves in {ongoing.position.text!r}"
            raise Misconduct("illegal move", detail)
        return move

    def _ask(self, ongoing: GameInProgress) -> Wait:
        """Sends the position and `go`, and returns the time limit for the move.

        `isready` goes first, so that nothing from the bot's last turn can pass for this one's move.
        """
        question = f"{one_line(position_line(ongoing))}\n{one_line(self.go_line(ongoing))}"
        is_timed = "time" in self.player or self._seat in ongoing.clocks
        if self.dialect is UCI and not is_timed:
            # With no clock to keep fair, one write will do, which saves a round trip.
            wait = self.wait_for_move(ongoing, self._seat)
            self.running.begin_turn()
            self.running.send(f"isready\n{question}", wait)
            self.expect("readyok", wait)
            return wait
        self.synchronise()
        wait = self.wait_for_move(ongoing, self._seat)
        if match := ongoing.match:
            self.tell("match", match.text.removesuffix(match.position.text).strip(), wait)
        self.running.send(question, wait)
        return wait

    def read_search(self, wait: Wait) -> tuple[str, list[str]]:
        """Reads up to `bestmove`. Returns the move as written, and the lines with a score."""
        process, scored = self.running, []  # They are parsed after the move, off the bot's clock.
        while not (line := process.next_line(wait)).startswith("bestmove"):
            if "score" in line:
                scored.append(line)
        process.raise_if_over_limit()
        return read_best_move(line), scored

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
        process = self.running
        lines = [process.next_line(wait)]
        while lines[-1] != word and lines[-1].split()[:1] != [word]:
            lines.append(process.next_line(wait))
        return lines

    def go_line(self, ongoing: GameInProgress) -> str:
        player, words = self.player, ["go"]
        if own := ongoing.clocks.get(self._seat):
            # A rival without a clock is shown with the bot's own.
            seats = enumerate(self.dialect.seats[: ongoing.position.seats], start=1)
            clocks = [(word, ongoing.clocks.get(seat, own)) for seat, word in seats]
            words += [f"{word}time {_millis(it.remaining)}" for word, it in clocks]
            words += [f"{word}inc {round(1000 * it.control[1])}" for word, it in clocks]
            words += [f"movestogo {own.moves_to_go}"] if own.moves_to_go else []
        elif "time" in player:
            words.append(f"movetime {_millis(player['time'])}")
        if "depth" in player:
            words.append(f"depth {player['depth']}")
        if "nodes" in player:
            words.append(f"nodes {player['nodes']}")
        if "searchmoves" in self.declared:
            words.append(self.legal_moves_clause((ongoing.match or ongoing.position).legal_moves()))
        return " ".join(words)

    def legal_moves_clause(self, moves: list[str]) -> str:
        return f"searchmoves {' '.join(moves)}" if "searchmoves" in self.declared else ""

    @property
    def running(self) -> BotProcess:
        assert self.process is not None
        return self.process

    def synchronise(self) -> None:
        """Waits until the bot is ready, and discards all that it has written."""
        wait = self.wait_to_start("`readyok` in answer to `isready`")
        self.running.begin_turn()
        self.running.send("isready", wait)
        self.expect("readyok", wait)

    def tell(self, option: str, value: str, wait: Wait) -> None:
        """Sets an option, by its folded name, if the bot has it and its entry has not set it."""
        is_wanted = option in self.declared and self._told.get(option) != value
        if is_wanted and option not in self._fixed:
            self._set(option, value, wait)
            self._told[option] = value

    def _set(self, option: str, value: str, wait: Wait) -> None:
        if line := self.declared[option].setting(value):
            self.running.send(one_line(line), wait)

    def _set_options(self, wait: Wait, buttons: bool) -> None:
        options = {folded(name): it for name, it in self.player.get("options", {}).items()}
        # Engines share out their table among their threads, so they are told the threads first.
        for name in sorted(options, key="threads".__ne__):
            if (self.declared[name].type == "button") == buttons:
                self._set(name, options[name], wait)

    def _start(self, game: Game) -> None:
        self.launch(self.player["command"], keeps_lines=True)
        wait = self.wait_to_start(f"`{self.dialect.ok}` in answer to `{self.dialect.name}`")
        self.declared, self._told = {}, {}
        try:
            introduction = self._introduction(game, wait)
        except Misconduct as fault:
            has_run = fault.reason == "time" or self.running.exit_status is not None
            if game.protocol != "uci" or self.has_answered or not has_run:
                raise
            other = self.dialect.other
            detail = f"{fault}. If it speaks {other.name.upper()}, {_remedy(other)}"
            raise Misconduct(fault.reason, detail, is_fatal=fault.is_fatal) from None
        for line in introduction:
            word, _, rest = line.partition(" ")
            if word == "option" and (declaration := read_declaration(rest)):
                self.declared[folded(declaration.name)] = declaration
            elif word == "id":
                key, _, value = rest.strip().partition(" ")
                self.identity[key] = value.strip()

        options, is_uci = self.player.get("options", {}), self.dialect is UCI
        if objection := (
            (is_uci and objection_to_variant(game, options, self.declared))
            or objection_to(options, self.declared)
            or objection_to_tuning(self.player.get("ranges", {}), self.declared)
        ):
            self._refuse(objection)
        own = uci_rule_options(game, self.declared) if is_uci else _ugi_rule_options(game)
        for name, value in own.items():
            self.tell(name, value, wait)
        self.tell("searchmoves", "true", wait)
        self._set_options(wait, buttons=False)
        self.synchronise()

    def _introduction(self, game: Game, wait: Wait) -> list[str]:
        """Greets the bot and returns its answer, unless it turns out to speak the other dialect.

        A bot that is silent or complains is asked `isready`. If it answers that first, it has
        passed over the greeting, and only then is it tried with the other one.
        """
        process, dialect, other = self.running, self.dialect, self.dialect.other
        process.send(dialect.name, wait)
        lines: list[str] = []
        is_doubted = is_ready = False
        while True:
            while not (is_doubted or process.has_line or wait.elapsed > _SECONDS_OF_SILENCE):
                wait.step()
            line = process.next_line(wait) if is_doubted or process.has_line else None
            word = line.split()[0] if line else ""
            if word == dialect.ok:
                break
            if word == other.ok and is_ready:
                self._refuse(_wrong_dialect(game, other))
            if word == "readyok" and is_doubted and not is_ready:
                is_ready = True
                process.send(other.name, wait)
            elif not is_doubted and (line is None or _COMPLAINT.search(line)):
                is_doubted = True
                process.send("isready", wait)
            lines.append(line or "")
        if is_doubted and not is_ready:
            self.expect("readyok", wait)
        return lines

    def _refuse(self, objection: str) -> NoReturn:
        self.kill()
        raise SettingError(f"bot {self.player['name']!r} cannot play: {objection}")


def _ugi_rule_options(game: Game) -> dict[str, str]:
    roster = game.variant.roster and json.dumps(game.variant.roster)
    options = {"game": game.name, "rules": game.variant.rules, "roster": roster}
    return {name: value for name, value in options.items() if value}


def _wrong_dialect(game: Game, spoken: Dialect) -> str:
    cause = f"it speaks {spoken.name.upper()}, not {spoken.other.name.upper()}"
    if spoken is UCI and game.protocol != "uci":
        return f"{cause}, so it is an engine for chess and not for {game.title}"
    return f"{cause}: {_remedy(spoken)}"


def _remedy(spoken: Dialect) -> str:
    return f'give it protocol = "{spoken.name}", or --protocol {spoken.name} in check-bot'


def position_line(ongoing: GameInProgress) -> str:
    return write_position(ongoing.origin.game, ongoing.origin.text, " ".join(ongoing.line))


def _millis(seconds: float) -> int:
    return max(1, int(1000 * seconds + 1e-6))
