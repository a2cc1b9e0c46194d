"""What all games in the terminal share: the prompt, the engine's reply and the game's record."""

import shlex
import sys
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from plyworks.inputs.matches import rounds_in
from plyworks.inputs.where import Line
from plyworks.play.analysis_board import review_moves
from plyworks.play.engines import COMPILING, EngineLoader, new_engine, think
from plyworks.play.session import Session
from plyworks.play.terminal.keyboard import Keyboard
from plyworks.present.terminal import board
from plyworks.present.words import counted, undecided_text, value_text
from plyworks.records import pgn
from plyworks.records.notation import spell
from plyworks.terminal.output import say, show
from plyworks_engine.api.capabilities import Narration
from plyworks_engine.api.game import Position
from plyworks_engine.api.match_position import MatchPosition, round_of
from plyworks_engine.api.move_lists import PUSH_MARK
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.values.findings import Limits
from plyworks_workers.players.move_choice import choose_move

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine


_HINT = Limits(seconds=1.0)


class Record(NamedTuple):
    start: Position
    moves: list[str]
    seat: int  # The person's.
    forfeits: Sequence[tuple[int, int, str]] = ()  # After how many plies, the seat, and why.

    def text(self) -> str:
        players = ["You" if it + 1 == self.seat else "Plyworks" for it in range(self.start.seats)]
        return pgn.bare_record(self.start, self.moves, players, self.forfeits)

    def review_command(self, file: str | None, roster: str | None) -> str:
        """Only a file can record a forfeit, so without one the review stops at the first."""
        game = self.start.game
        words = ["plyworks", "analyse", game.name, "--review"]
        words += ["--roster", roster] if roster else []
        if file:
            return shlex.join([*words, "--file", file])
        if game.variant.rules not in (None, *game.rule_sets[:1]):
            words += ["--rules", str(game.variant.rules)]
        words += ["--position", self.start.text] if self.start.text != game.start_text else []
        until = min((ply for ply, _, _ in self.forfeits), default=None)
        return shlex.join([*words, "--moves", " ".join(self.moves[:until])])


class Prompter:
    def __init__(self, game: str) -> None:
        self.keyboard = Keyboard(sys.stdout)
        self.engine = _start_engine(game)

    def ask(self, prompt: str, deadline: float | None, take: Callable[[str], None]) -> None:
        """Asks until `take` accepts a line, or the time is up."""
        while (line := self.keyboard.ask(prompt, deadline)) is not None:
            if line.lower() in ("quit", "exit", "q"):
                raise EOFError
            try:
                if not line.startswith("#"):
                    return take(line)
            except InputError as error:
                if deadline is not None and time.monotonic() >= deadline:
                    break
                if line:
                    show(str(error))
        return None

    @staticmethod
    def commands(hints: bool = False, undo: bool = False) -> str:
        more = "`hint` suggests one, " * hints + "`undo` takes yours back, " * undo
        return f"`moves` lists the legal moves, {more}`resign` gives up, and `quit` leaves."

    def ask_move(
        self,
        position: Position,
        deadline: float | None,
        play: Callable[[str, float], None],
        resign: Callable[[float], None],
        hints: bool = False,
        undo: Callable[[], None] | None = None,
        history: Sequence[Position] = (),
    ) -> None:
        def take(line: str) -> None:
            word = line.lower()
            if word in ("moves", "help", "?"):
                legal = " ".join(spell(position, it, "squares") for it in position.legal_moves())
                raise InputError(f"Legal moves: {legal}\n{self.commands(hints, bool(undo))}")
            if word == "hint" and hints:
                raise InputError(self._hint(position, history))
            if word == "undo" and undo:
                undo()
            elif word in ("hint", "undo"):
                raise InputError(f"this game has no {word}: `plyworks play --untimed` has")
            elif word == "resign":
                resign(time.monotonic())
            else:
                play(line.removesuffix(PUSH_MARK), time.monotonic())

        self.ask("Your move:", deadline, take)

    def offer_review(self, line: Line, seat: int) -> None:
        def take(answer: str) -> None:
            if answer.lower() in ("", "y", "yes"):
                self._review(line, seat)

        if line.moves and line.positions[0].game.full_width:
            self.ask("Review the game? [Y/n]", None, take)

    def _review(self, line: Line, seat: int) -> None:
        rounds, is_clear = rounds_in(line), True
        for number, played in enumerate(rounds, start=1):
            undecided = []
            for entry in review_moves(self.engine, played):
                if entry["seat"] == seat and entry["undecided"]:
                    undecided.append(entry["number"])
                if entry["seat"] == seat and entry["fault"] == "threw_win":
                    best, is_clear = entry["best"], False
                    plies = f" in {counted(best['plies'], 'ply', 'plies')}" if best["plies"] else ""
                    place = f"Round {number}, move" if len(rounds) > 1 else "Move"
                    show(
                        f"{place} {entry['number']}, {entry['move']}, threw the win away: "
                        f"{best['pv'][0]} wins{plies}."
                    )
            if undecided:
                is_clear = False
                show((f"Round {number}: " if len(rounds) > 1 else "") + undecided_text(undecided))
        if is_clear:
            show("None of your moves threw a win away.")

    def _hint(self, position: Position, history: Sequence[Position]) -> str:
        match = position.match if isinstance(position, MatchPosition) else None
        move, found = choose_move(
            self.engine, round_of(position), _HINT, match=match, history=history
        )
        words = Narration.of(position).players_notation(move)
        also = f" ({words})" if words != move else ""
        return f"Hint: {spell(position, move, 'squares')}{also}: {value_text(found._asdict())}."

    def reply(self, session: Session) -> None:
        turn = session.engine_turn()
        assert turn
        session.take_reply(turn, think(self.engine, turn), time.monotonic())


def show_position(position: Position) -> None:
    show("", board(position.diagram()), f"Position: {position.text}")


def _start_engine(game: str) -> "Engine":
    loader, has_told = EngineLoader(), False
    try:
        while note := loader.obstacle(game):
            if loader.has_failed(game):
                raise PlyworksError(loader.obstacle(game))
            if note == COMPILING and not has_told:
                say(note)
                has_told = True
            time.sleep(0.05)
    finally:
        loader.close()
    return new_engine()
