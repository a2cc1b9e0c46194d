"""Our engine as a UGI or UCI program. It keeps reading commands while it searches.

A line that it cannot use is reported, and changes nothing.
"""

from __future__ import annotations

import os
import re
import select
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from plyworks_engine.api.capabilities import Match
from plyworks_engine.api.game import Position
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.api.repetition import played_on
from plyworks_engine.api.replay import replay_moves
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.values.findings import Finding, Limits
from plyworks_workers.host.release import RELEASE
from plyworks_workers.players.book_moves import has_other_weights
from plyworks_workers.players.own_engine import Style, warm_engine
from plyworks_workers.players.ugi.dialects import DIALECTS, UGI, Dialect
from plyworks_workers.players.ugi.lines import read_go, read_setting, write_info
from plyworks_workers.players.ugi.options import Options

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine


NO_MOVE = "none"

_MAX_LINE_BYTES = 2**21
_QUITTING_SECONDS = 0.25  # So that a short search in a piped script still ends by itself.


@dataclass
class Search:
    engine: Engine
    style: Style
    position: Position
    match: Match | None
    limits: Limits | None  # None: until it is stopped.
    moves: list[str] | None = None  # The only ones to choose from.
    history: Sequence[Position] = ()
    no_move: str = NO_MOVE
    stopped: threading.Event = field(default_factory=threading.Event)

    @property
    def is_analysis(self) -> bool:
        """Whether this is an analysis, which ignores the book, variety and the match."""
        return self.limits is None or self.moves is not None or self.style.lines > 1


class Searches:
    """Runs the searches one after another. Each ends in exactly one `bestmove`."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._thread = futures.ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._unfinished: dict[futures.Future[None], Search] = {}
        self._running: Search | None = None

    def start(self, search: Search) -> None:
        self.stop(only_endless=True)
        self._unfinished = {job: it for job, it in self._unfinished.items() if not job.done()}
        self._unfinished[self._thread.submit(self._run, search)] = search

    def stop(self, only_endless: bool = False) -> None:
        with self._lock:
            for search in self._unfinished.values():
                if search.limits is None or not only_endless:
                    search.stopped.set()
                    if search is self._running:
                        search.engine.stop()

    def finish_within(self, seconds: float | None) -> bool:
        return not futures.wait(self._unfinished, seconds).not_done

    def _run(self, search: Search) -> None:
        with self._lock:
            self._running = search
            (search.engine.stop if search.stopped.is_set() else search.engine.resume)()
        move = search.no_move
        try:
            if not (search.match or search.position).legal_moves():
                self._say("info string the game is over")
            elif search.is_analysis and search.position.outcome is None:
                move = self._analyse(search)
            else:
                move = self._choose(search, search.limits or Limits())
        except Exception as error:  # The interface still waits for an answer.
            self._say(f"info string error: {error}")
        if search.limits is None:
            search.stopped.wait()
        self._say(f"bestmove {move}")

    def _choose(self, search: Search, limits: Limits) -> str:
        started = time.monotonic()
        move, finding = search.style.choose(
            search.engine, search.position, limits, search.match, search.history
        )
        if move != finding.pv[0]:
            finding = finding._replace(pv=(move,))
        self._say(write_info(finding, time.monotonic() - started))
        return move

    def _analyse(self, search: Search) -> str:
        started = time.monotonic()

        def tell(finding: Finding) -> None:
            seconds = time.monotonic() - started
            for rank, line in enumerate(finding.lines or [finding], start=1):
                line = line._replace(nodes=finding.nodes)
                self._say(write_info(line, seconds, rank if finding.lines else None))

        search.engine.tune(search.style.tuning)
        finding = search.engine.analyse(
            search.position,
            "score",
            search.limits or Limits(),
            keep_tables=False,
            moves=search.moves,
            lines=search.style.lines,
            report=tell,
            history=search.history,
        )
        tell(finding)
        return finding.pv[0]


class Session:
    def __init__(self, options: Options, write: Callable[[str], None]) -> None:
        self.has_quit = False
        self.searches = Searches(self._say)
        self._options = options
        self._write = write
        self._writing = threading.Lock()
        self._line: list[Position] = []  # The game's positions, or none for the start.
        self._dialect = DIALECTS[options.game.protocol]
        dialects = dict.fromkeys((UGI, self._dialect))
        self._engine: Engine | None = None
        self._build = (0, 0)  # Its table and its threads.
        self._commands: dict[str, Callable[[str], None]] = {
            **{it.name: partial(self._introduce, it) for it in dialects},
            "isready": self._get_ready,
            "setoption": self._set_option,
            **{it.new_game: self._begin_game for it in dialects},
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
        return self._line[-1] if self._line else self._options.start()

    def _say(self, text: str) -> None:
        with self._writing:
            self._write(" ".join(text.split()))

    def _introduce(self, dialect: Dialect, _: str) -> None:
        self._dialect = dialect
        about = [f"id name Plyworks {RELEASE}", "id author the Plyworks project"]
        for line in (*about, *self._options.declarations(), dialect.ok):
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
            self._line = []

    def _begin_game(self, _: str) -> None:
        self._line = []

    def _set_position(self, text: str) -> None:
        start, moves = [*re.split(r"\bmoves\b", text, maxsplit=1, flags=re.IGNORECASE), ""][:2]
        kind, fen = [*start.split(maxsplit=1), "", ""][:2]
        if kind.lower() == "fen":
            position = self._options.game.parse_position(fen.strip())
        elif kind.lower() == "startpos" and not fen:
            position = self._options.start()
        else:
            raise InputError("write position startpos or position fen TEXT, then moves M M …")
        self._line = [position, *(after for _, after in replay_moves(position, moves))]

    def _go(self, text: str) -> None:
        go, position, options = read_go(text.split()), self.position, self._options
        if go.ignored:
            self._say(f"info string ignored in go: {excerpt(' '.join(go.ignored))}")
        if (weights := options.style.tuning.weights) and weights.about.seats != position.seats:
            self._say(f"info string ignored the weights, which are for {weights.about.seats} seats")
        book = options.style.book
        if (
            book
            and book.about.type != "proof"
            and has_other_weights(book, position, options.style.tuning)
        ):
            self._say("info string the book was made with other weights, so only its proofs count")
        try:
            match = options.match_at(position)
        except InputError as error:
            match = None
            self._say(f"info string ignored the option Match: {error}")
        limits = None if go.is_infinite else go.limits((match or position).seat, options.overhead)
        engine, moves = self._ready_engine(), list(self._legal(go.moves)) or None
        history = played_on(position, self._line[:-1])  # The interface decides when a game ends.
        no_move = next(iter(self._dialect.no_moves), NO_MOVE)
        self.searches.start(
            Search(engine, options.style, position, match, limits, moves, history, no_move)
        )

    def _legal(self, moves: list[str]) -> Iterator[str]:
        """Yields the legal `searchmoves`.

        An illegal one is only reported, since a move is still due.
        """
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
    """Speaks UGI or UCI on standard input and output, until `quit` or the end of the input."""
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
