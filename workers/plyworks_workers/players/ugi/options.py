"""The UGI options of our engine, and the game variant that they select."""

import json
from dataclasses import replace
from typing import Any

from plyworks_engine.api.capabilities import Match, Matches, Trainable
from plyworks_engine.api.game import Game, Position, Variant
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_engine.values.scores import PROVED
from plyworks_engine.weights.file import Weights
from plyworks_engine.weights.parameters import read_parameters
from plyworks_engine.weights.tuning import Tuning
from plyworks_workers.books.file import Book
from plyworks_workers.host.environment import expanded
from plyworks_workers.players.own_engine import Style

_EMPTY = "<empty>"
_CHESS960 = "UCI_Chess960"  # UCI's way to choose the rule set "chess960".
_RANGES = {
    "Hash": (1, 65_536),
    "Variety": (0, PROVED),
    "Seed": (0, 2**31 - 1),
    "MoveOverhead": (0, 10_000),
    "Threads": (1, 256),
    "MultiPV": (1, 512),
}
_IN_STYLE = {
    "Hash": "table_mb",
    "Variety": "variety",
    "Seed": "seed",
    "Threads": "threads",
    "MultiPV": "lines",
}


class Options:
    """The options' present values. A value that is refused changes nothing."""

    def __init__(self, game: Game, armies: str | None, style: Style) -> None:
        self.game = game
        self.style = style
        self.overhead = 0.02  # Seconds.
        self._armies = armies
        self._match = ""
        own = {
            "Rules": game.rule_sets,
            _CHESS960: game.protocol == "uci" and "chess960" in game.rule_sets,
            "Match": game.match_lengths,
            "Armies": game.example_armies,
            "Roster": game.takes_roster,
            "Weights": Trainable.of(game).inputs(),
        }
        self._parameters = {it.name: it for it in game.search_parameters}
        self._names = (*_RANGES, "Book", *filter(own.get, own), *self._parameters)

    def start(self) -> Position:
        return self.game.start(self._armies)

    def match_at(self, position: Position) -> Match | None:
        return (
            Matches.of(self.game).parse_match(f"{self._match} {position.text}")
            if self._match
            else None
        )

    def declarations(self) -> list[str]:
        numbers = {name: getattr(self.style, field) for name, field in _IN_STYLE.items()}
        numbers["MoveOverhead"] = round(1000 * self.overhead)
        forms = {
            name: f"spin default {numbers[name]} min {low} max {high}"
            for name, (low, high) in _RANGES.items()
        }
        for name, default, low, high, _ in self._parameters.values():
            forms[name] = f"spin default {default} min {low} max {high}"
        rules, choices = self.game.variant.rules, " var ".join(self.game.rule_sets)
        forms["Rules"] = f"combo default {rules} var {choices}"
        if self.game.takes_other_rules:
            forms["Rules"] = f"string default {rules}"
        forms[_CHESS960] = f"check default {str(rules == 'chess960').lower()}"
        forms["Armies"] = f"string default {self._armies}"
        plain = f"string default {_EMPTY}"
        return [f"option name {name} type {forms.get(name, plain)}" for name in self._names]

    def set(self, typed: str, value: str) -> None:
        name = next((it for it in self._names if it.lower() == typed.lower()), None)
        value = "" if value == _EMPTY else value
        if name is None:
            raise InputError(f"no option {excerpt(typed, 40)}: there are {', '.join(self._names)}")
        tuning = self.style.tuning
        if name in _RANGES:
            self._set_number(name, value)
        elif name == "Book":
            self.style = replace(self.style, book=open_book(value, self.game) if value else None)
        elif name in self._parameters:
            values = {**tuning.parameters, **read_parameters(self.game, {name: value})}
            self.style = replace(self.style, tuning=Tuning(tuning.weights, values))
        elif name == "Weights":
            weights = open_weights(value, self.game) if value else None
            self.style = replace(self.style, tuning=Tuning(weights, tuning.parameters))
        elif name == "Rules":
            self._change_game(self.game.variant._replace(rules=value))
        elif name == _CHESS960:
            if value.lower() not in ("true", "false"):
                raise InputError(f"{name} must be true or false, not {excerpt(value, 30)}")
            rules = "chess960" if value.lower() == "true" else self.game.rule_sets[0]
            self._change_game(self.game.variant._replace(rules=rules))
        elif name == "Roster":
            self._change_game(self.game.variant._replace(roster=_roster_text(value)))
        elif name == "Armies":
            self.game.start(value)
            self._armies = value
        else:
            self._match = value

    def _change_game(self, variant: Variant) -> None:
        game = open_game(variant)
        if self.style.tuning.weights:
            self.style.tuning.weights.require(game)
        self.game = game

    def _set_number(self, name: str, value: str) -> None:
        low, high = _RANGES[name]
        if not (value.isdecimal() and len(value) < 12 and low <= int(value) <= high):
            raise InputError(f"{name} must be from {low} to {high}, not {excerpt(value, 30)}")
        if name == "MoveOverhead":
            self.overhead = int(value) / 1000
        else:
            change: dict[str, Any] = {_IN_STYLE[name]: int(value)}
            self.style = replace(self.style, **change)


def open_book(path: str, game: Game) -> Book:
    book = Book.open(path)
    book.require(game)
    book.require_sound_pages()
    return book


def open_weights(path: str, game: Game) -> Weights:
    weights = Weights.read(expanded(path))
    try:
        weights.require(game)
    except InputError as error:
        raise error.at(file=path) from None
    return weights


def _roster_text(value: str) -> str | None:
    if not value:
        return None
    try:
        if value.startswith('"'):
            return str(json.loads(value))
    except ValueError:
        pass
    raise InputError(
        "Roster must be the roster's TOML text as a JSON string; or give --roster FILE"
    )
