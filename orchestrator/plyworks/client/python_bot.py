"""The process of a Python player: it loads the function or class, and speaks UGI for it."""

import inspect
import json
import os
import pickle
import random
import sys
import sysconfig
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any, NoReturn, TextIO

import plyworks
import plyworks_engine
from plyworks.client.positions import Position
from plyworks.inputs.matches import read_position
from plyworks_engine.api import game as referee
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_workers.players.outside.python_command import PICKLED
from plyworks_workers.players.ugi.lines import read_setting

_OUR_OPTIONS = ("Game", "Rules", "Roster", "Match", "Seed")
_TYPES = {bool: "check", int: "spin", float: "string", str: "string"}
_INSTALLED = (
    sysconfig.get_path("stdlib"),
    sysconfig.get_path("purelib"),
    *plyworks.__path__,
    *plyworks_engine.__path__,
)
_FRAMES = 6  # A game's record keeps only the end of standard error.


class Chooser:
    """The user's callable. Its keyword parameters with plain defaults are the bot's options."""

    def __init__(self, given: Callable[..., Any]) -> None:
        self._given = given
        self._instance: Callable[..., Any] | None = None
        self._chosen: dict[str, object] = {}
        self.defaults: dict[str, object] = {}
        with suppress(ValueError):  # Compiled functions may have no signature.
            parameters = inspect.signature(given).parameters.items()
            self.defaults = {
                name: it.default
                for name, it in parameters
                if type(it.default) in _TYPES and name.title() not in _OUR_OPTIONS
            }

    def set(self, name: str, text: str) -> None:
        kind: Any = type(self.defaults[name])
        value = text.lower() == "true" if kind is bool else kind(text)
        if self._chosen.get(name, self.defaults[name]) != value:
            self._chosen[name], self._instance = value, None

    def prepare(self) -> None:
        """Makes a class's instance, off the clock."""
        if inspect.isclass(self._given) and self._instance is None:
            instance = self._given(**self._chosen)
            if not callable(instance):
                name = self._given.__name__
                sys.exit(f"the class {name} needs a method __call__(self, position)")
            self._instance = instance

    def choose(self, position: Position) -> str:
        self.prepare()
        instance = self._instance
        move = self._given(position, **self._chosen) if instance is None else instance(position)
        if move is None:
            sys.exit("it returned None: return a move, such as position.legal_moves[0]")
        return " ".join(str(move).split())


class Session:
    def __init__(self, chooser: Chooser, answers: TextIO) -> None:
        self._chooser, self._answers = chooser, answers
        self._told: dict[str, str] = {}
        self._line = ""  # What the latest `position` said.
        self._position: referee.Position | None = None
        self._held: str | None = None  # The answer to `go infinite` waits for `stop`.

    def hear(self, line: str) -> None:
        word, _, rest = line.strip().partition(" ")
        match word:
            case "ugi":
                self._introduce()
            case "setoption":
                self._set(*read_setting(rest))
            case "isready":
                if "Game" in self._told:
                    self._game()
                    self._chooser.prepare()
                self._say("readyok")
            case "position":
                self._follow(rest)
            case "go":
                self._held = f"bestmove {self._chooser.choose(self._for_the_player())}"
                if "infinite" not in rest:
                    self.hear("stop")
            case "stop" if self._held:
                self._say(self._held)
                self._held = None
            case "quit":
                sys.exit()

    def _introduce(self) -> None:
        options = dict.fromkeys(_OUR_OPTIONS, "<empty>") | self._chooser.defaults
        self._say(f"id name {sys.argv[2]}")
        for name, default in options.items():
            shown = " ".join(str(default).lower().split())
            self._say(f"option name {name} type {_TYPES[type(default)]} default {shown}")
        self._say("ugiok")

    def _set(self, name: str, value: str) -> None:
        if name in self._chooser.defaults:
            self._chooser.set(name, value)
            return
        self._told[name] = value
        if name == "Seed":
            random.seed(int(value))
            if numpy := sys.modules.get("numpy"):
                numpy.random.seed(int(value))

    def _game(self) -> referee.Game:
        roster = json.loads(self._told.get("Roster", "null"))
        return open_game(Variant(self._told["Game"], self._told.get("Rules"), roster))

    def _follow(self, line: str) -> None:
        """Plays only the moves that are new since the last `position`."""
        position = self._position
        if position and f"{line} ".startswith(f"{self._line} ") and " moves " in self._line:
            moves = line.removeprefix(self._line)
        else:
            game, (start, _, moves) = self._game(), line.partition(" moves ")
            text = game.start_text if start == "startpos" else start.removeprefix("fen ")
            position = game.parse_position(text)
        for move in moves.split():
            position = position.after(move)
        self._line, self._position = line, position

    def _for_the_player(self) -> Position:
        assert self._position is not None
        if match := self._told.get("Match"):
            return Position(read_position(self._game(), f"{match} {self._position.text}"))
        return Position(self._position)

    def _say(self, line: str) -> None:
        print(line, file=self._answers, flush=True)


def _load(module: str, name: str) -> Callable[..., Any]:
    sys.path.insert(0, str(Path.cwd()))
    if module == PICKLED:
        made_by, _, content = Path(PICKLED).read_bytes().partition(b"\n")
        if made_by.decode() != (own := sys.implementation.cache_tag):
            sys.exit(
                f"it was made with {made_by.decode()}, and this worker runs {own}: use the same "
                "Python, or put it in a file and write module:name"
            )
        found = pickle.loads(content)
    else:
        found = attrgetter(name)(import_module(module))
    if not callable(found):
        sys.exit(f"{module}:{name} must be a function or a class, not {found!r:.60}")
    loaded: Callable[..., Any] = found
    return loaded


def _fail(error: Exception, doing: str) -> NoReturn:
    """Prints the traceback, and last the cause with its place in the user's own code."""
    frames = [
        it
        for it in traceback.extract_tb(error.__traceback__)
        if it.filename != __file__ and "importlib" not in it.filename
    ]
    sys.stderr.writelines(traceback.format_list(frames[-_FRAMES:]))
    own = [it for it in frames if not it.filename.startswith(_INSTALLED)] or frames
    place = (
        f" in {own[-1].name} ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    )
    sys.exit(f"{type(error).__name__}{place}{doing}: {' '.join(str(error).split())}")


def main() -> None:
    # The protocol gets streams of its own, so that the player's prints go to standard error.
    lines, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    module, name = sys.argv[1:]
    try:
        session = Session(Chooser(_load(module, name)), answers)
    except Exception as error:
        _fail(error, "" if module == PICKLED else f", loading {module}:{name} from {Path.cwd()}")
    try:
        for line in lines:
            session.hear(line)
    except Exception as error:
        _fail(error, "")


if __name__ == "__main__":
    main()
