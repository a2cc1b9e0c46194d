"""Our engine as a UGI program. A line that it cannot use changes nothing, and is named."""

from __future__ import annotations

import os
import re
import select
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from plyworks_engine.api.game import Position
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.host.release import RELEASE
from plyworks_workers.players.own_engine import warm_engine
from plyworks_workers.players.ugi.lines import read_go, read_setting
from plyworks_workers.players.ugi.options import Options
from plyworks_workers.players.ugi.searching import Search, Searches

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_MAX_LINE_BYTES = 2**21
_QUITTING_SECONDS = 0.25  # So that a short search in a piped script still ends by itself.


class Session:
    def __init__(self, options: Options, write: Callable[[str], None]) -> None:
        self.has_quit = False
        self.searches = Searches(self._say)
        self._options = options
        self._write = write
        self._writing = threading.Lock()
        self._position: Position | None = None  # None for the start.
        self._engine: Engine | None = None
        self._build = (0, 0)  # Its table and its threads.
        self._commands: dict[str, Callable[[str], None]] = {
            "ugi": self._introduce,
            "isready": self._get_ready,
            "setoption": self._set_option,
            "uginewgame": self._begin_game,
            "position": self._set_position,
            "go": self._go,
            "stop": lambda _: self.searches.stop(),
            "query": self._answer,
            "quit": self._quit,
        }

    def obey(self, line: str) -> None:
        word, rest = [*line.lstrip("\ufeff").split(maxsplit=1), "", ""][:2]
        try:
            if word.lower() in self._commands:
                self._commands[word.lower()](rest.strip())
            elif word:
                known = ", ".join(self._commands)
                raise InputError(f"unknown command {excerpt(word, 40)}: there are {known}")
        except (PlyworksError, OSError, ValueError) as error:
            self._say(f"info string error: {error}")

    @property
    def position(self) -> Position:
        return self._position or self._options.start()

    def _say(self, text: str) -> None:
        with self._writing:
            self._write(" ".join(text.split()))

    def _introduce(self, _: str) -> None:
        about = [f"id name Plyworks {RELEASE}", "id author the Plyworks project"]
        for line in (*about, *self._options.declarations(), "ugiok"):
            self._say(line)

    def _get_ready(self, _: str) -> None:
        self._ready_engine()
        with suppress(InputError):  # Its armies may be of another roster.
            self._options.style.tuning.setting(self.position)
        self._say("readyok")

    def _ready_engine(self) -> Engine:
        build = self._options.style.table_mb, self._options.style.threads
        if self._engine is None or self._build != build:
            self._engine, self._build = warm_engine(self._options.game.name, *build), build
        return self._engine

    def _set_option(self, text: str) -> None:
        game = self._options.game
        self._options.set(*read_setting(text))
        if self._options.game.identity != game.identity:
            self._position = None

    def _begin_game(self, _: str) -> None:
        self._position = None

    def _set_position(self, text: str) -> None:
        start, moves = [*re.split(r"\bmoves\b", text, maxsplit=1, flags=re.IGNORECASE), ""][:2]
        kind, fen = [*start.split(maxsplit=1), "", ""][:2]
        if kind.lower() == "fen":
            position = self._options.game.parse_position(fen.strip())
        elif kind.lower() == "startpos" and not fen:
            position = self._options.start()
        else:
            raise InputError("write position startpos or position fen TEXT, then moves M M …")
        self._position = [position, *(after for _, after in position.replay(moves))][-1]

    def _go(self, text: str) -> None:
        go, position, options = read_go(text.split()), self.position, self._options
        if go.ignored:
            self._say(f"info string ignored in go: {excerpt(' '.join(go.ignored))}")
        if (weights := options.style.tuning.weights) and weights.about.seats != position.seats:
            self._say(f"info string ignored the weights, which are for {weights.about.seats} seats")
        try:
            match = options.match_at(position)
        except InputError as error:
            match = None
            self._say(f"info string ignored the option Match: {error}")
        limits = None if go.is_infinite else go.limits((match or position).seat, options.overhead)
        engine, moves = self._ready_engine(), list(self._legal(go.moves)) or None
        self.searches.start(Search(engine, options.style, position, match, limits, moves))

    def _legal(self, moves: list[str]) -> Iterator[str]:
        """The interface waits for a move whatever it has listed, so a wrong one is only named."""
        for move in moves:
            try:
                yield self.position.parse_move(move)
            except InputError as error:
                self._say(f"info string ignored in searchmoves: {error}")

    def _answer(self, question: str) -> None:
        position = self.position
        outcome = position.outcome
        winner = outcome and (f"p{outcome.winner}win" if outcome.winner else "draw")
        answers = {
            **{f"p{seat}turn": str(position.seat == seat).lower() for seat in (1, 2, 3)},
            "gameover": str(outcome is not None).lower(),
            "result": winner or "none",
            "fen": position.text,
            "moves": " ".join(position.legal_moves()) or "none",
        }
        if question.lower() not in answers:
            raise InputError(f"no query {excerpt(question, 40)}: there are {', '.join(answers)}")
        self._say(f"response {answers[question.lower()]}")

    def _quit(self, _: str) -> None:
        self.has_quit = True
        self.searches.stop(only_endless=True)
        self.searches.finish_within(_QUITTING_SECONDS)


def serve(options: Options) -> None:
    """Speaks UGI on standard input and output, until `quit` or the end of the input."""
    protocol = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever else prints stays out of the way.

    def write(line: str) -> None:
        data = f"{line}\n".encode(errors="replace")
        try:
            while data:
                data = data[os.write(protocol, data) :]
        except OSError:
            os._exit(0)  # Nobody is listening any more.

    session, hang_up = Session(options, write), select.poll()
    hang_up.register(protocol, 0)
    try:
        for line in _input_lines():
            session.obey(line)
            if session.has_quit:
                return
        session.searches.stop(only_endless=True)
        while not session.searches.finish_within(0.1) and not hang_up.poll(0):
            pass
    finally:
        session.searches.stop()
        session.searches.finish_within(None)


def _input_lines() -> Iterator[str]:
    while line := sys.stdin.buffer.readline(_MAX_LINE_BYTES):
        is_too_long = len(line) == _MAX_LINE_BYTES
        while len(line) == _MAX_LINE_BYTES and not line.endswith(b"\n"):
            line = sys.stdin.buffer.readline(_MAX_LINE_BYTES)
        yield "(too-long)" if is_too_long else line.decode(errors="replace")
