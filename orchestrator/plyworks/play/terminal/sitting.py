"""What both games do in the terminal: asking for a move, and letting the engine reply."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from plyworks.play.loading import COMPILING, Loader
from plyworks.play.session import Session
from plyworks.play.terminal.keyboard import Keyboard
from plyworks.play.thinking import new_engine, think
from plyworks.terminal.board import board
from plyworks.terminal.output import say, show
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.game import Position

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

COMMANDS = "`moves` lists the legal moves, `resign` gives up, and `quit` leaves."


class Sitting:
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

    def ask_move(
        self,
        position: Position,
        deadline: float | None,
        play: Callable[[str, float], None],
        resign: Callable[[float], None],
    ) -> None:
        def take(line: str) -> None:
            if line.lower() in ("moves", "help", "?"):
                raise InputError(f"Legal moves: {' '.join(position.legal_moves())}\n{COMMANDS}")
            if line.lower() == "resign":
                resign(time.monotonic())
            else:
                play(line, time.monotonic())

        self.ask("Your move:", deadline, take)

    def reply(self, session: Session) -> None:
        turn = session.engine_turn()
        assert turn
        session.take_reply(turn, think(self.engine, turn), time.monotonic())


def show_position(position: Position) -> None:
    show("", board(position.diagram()), f"Position: {position.text}")


def _start_engine(game: str) -> "Engine":
    loader, has_told = Loader(), False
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
