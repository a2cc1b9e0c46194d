"""OpenSpiel's game strings, such as hex(board_size=5): reading them, and their standard form.

The library's own reader prints its errors, and takes neither spaces nor 7 for 7.0.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

import pyspiel

from plyworks_engine.referee import InputError, excerpt

_LONGEST_STRING = 200
_MOST_SIZE = 26  # The library names columns by single letters.
_MOST = {"max_moves": 10_000, "max_game_length": 10_000, "max_cursor_moves": 1_000}
_MOST |= {"wall_count": 100, "dims": 4}

_CALL = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*", re.ASCII | re.DOTALL)
_TEXTS = {
    "pile_sizes": (r"[0-9]{1,2}(;[0-9]{1,2}){0,25}", "up to 26 sizes below 100, as in 1;3;5"),
    "fen": ("", "left out, since the library ignores it"),
    "history": (r"[0-9]{1,5}(;[0-9]{1,5})*", "actions' numbers, as in 4;0"),
}
# These change only how the library prints or encodes a state.
_COSMETIC = {"ansi_color_output", "string_rep", "plain_obs_tensor", "egocentric_obs_tensor"}
_COSMETIC |= {"egocentric"}
# The library lists a stand-in for each of these defaults, which follow from the board's size.
_DERIVED: dict[tuple[str, str], Callable[[int], int]] = {
    ("go", "max_game_length"): lambda size: 2 * size * size,
    ("quoridor", "wall_count"): lambda size: size * size // 8,
    ("hex", "num_rows"): int,
    ("hex", "num_cols"): int,
}

# A wrapper's listed type is a stand-in too: the game inside decides.
_SAME_GAME = ("cached_tree", "zerosum")  # They change nothing about who wins.
_WRAPPERS = ("misere", "start_at", *_SAME_GAME)
_UNFIT = {
    "efg_game": "it reads its rules from a file",
    "nfg_game": "it reads its rules from a file",
    "add_noise": "it adds random noise to the results",
}


class GameString(NamedTuple):
    name: str
    parameters: Mapping[str, Any]  # Without the defaults. A wrapper's `game` is a GameString.

    def __str__(self) -> str:
        given = [f"{key}={_written(it)}" for key, it in sorted(self.parameters.items())]
        return f"{self.name}({','.join(given)})" if given else self.name

    @property
    def innermost(self) -> GameString:
        return self.parameters["game"].innermost if "game" in self.parameters else self

    def for_library(self) -> dict[str, Any]:
        given = {
            key: it.for_library() if key == "game" else it for key, it in self.parameters.items()
        }
        if "ansi_color_output" in _types()[self.name].parameter_specification:
            given["ansi_color_output"] = False
        return {"name": self.name, **given}


def read(text: str) -> GameString:
    """Equal games give equal results. It loads no game, since that can abort the process."""
    if len(text) > _LONGEST_STRING:
        raise InputError(f"the game string has more than {_LONGEST_STRING} characters")
    if not (call := _CALL.fullmatch(text)):
        raise InputError(f"cannot read the game {excerpt(text)}: write it as hex(board_size=5)")
    name = call[1].lower()
    if name not in _types():
        raise InputError(f"OpenSpiel has no game {excerpt(name)}: {_advice(name, playable())}")
    if reason := why_unfit(name):
        raise unfit(name, reason)
    parameters = _read_parameters(name, call[2] or "")
    if name in _WRAPPERS and "game" not in parameters:
        raise InputError(f"{name} changes another game: name it, as in {name}(game=hex)")
    if name in _SAME_GAME:
        inner: GameString = parameters["game"]
        return inner
    return GameString(name, _without_defaults(name, parameters))


def playable() -> list[str]:
    """The games that need no parameter."""
    return sorted(it for it in _types() if it not in _WRAPPERS and not why_unfit(it))


def why_unfit(name: str) -> str | None:
    if name in _UNFIT or name in _WRAPPERS:
        return _UNFIT.get(name)
    kind = _types()[name]
    faults = {
        "its players do not take turns": kind.dynamics != kind.Dynamics.SEQUENTIAL,
        "it has chance": kind.chance_mode != kind.ChanceMode.DETERMINISTIC,
        "it has hidden information": kind.information == kind.Information.IMPERFECT_INFORMATION,
        "it is for one player": kind.max_num_players < 2,
        "it is for more than three players": kind.min_num_players > 3,
    }
    return " and ".join(fault for fault, holds in faults.items() if holds) or None


def unfit(game: object, reason: str) -> InputError:
    return InputError(
        f"Plyworks cannot play {game}: {reason}. It takes the games of OpenSpiel that are "
        "sequential and deterministic, with perfect information, for two or three players"
    )


@cache
def _types() -> dict[str, Any]:
    return {kind.short_name: kind for kind in pyspiel.registered_games()}


def _read_parameters(name: str, text: str) -> dict[str, Any]:
    defaults, parameters = _types()[name].parameter_specification, {}
    for item in filter(str.strip, _split_at_outer_commas(text)):
        key, equals, value = map(str.strip, item.partition("="))
        key = key.lower()
        if not equals:
            raise InputError(f"cannot read {excerpt(item)} in {name}: write it as name=value")
        if key not in defaults:
            advice = _advice(key, defaults) if defaults else "it has none"
            raise InputError(f"{name} has no parameter {excerpt(key)}: {advice}")
        if key in parameters:
            raise InputError(f"{name} is given its {key} twice")
        parameters[key] = read(value) if key == "game" else _value(name, key, value, defaults[key])
    return parameters


def _split_at_outer_commas(text: str) -> list[str]:
    items, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return items


def _value(name: str, key: str, text: str, default: object) -> object:
    if isinstance(default, bool):
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        duty = "true or false"
    elif isinstance(default, int | float):
        most = _MOST.get(key, _MOST_SIZE) if isinstance(default, int) else 1_000
        least = -most if isinstance(default, float) else 1 if default else 0
        with suppress(ValueError):
            if least <= (number := type(default)(text)) <= most:
                return number + 0  # Minus zero is zero.
        duty = f"a {'whole ' * isinstance(default, int)}number from {least:,} to {most:,}"
    else:
        pattern, duty = _TEXTS.get(key, (r"\w*", "one word"))
        if re.fullmatch(pattern, text := text.strip("'\"").replace(" ", ""), re.ASCII):
            return text
    raise InputError(f"{name}'s {key} must be {duty}, not {excerpt(text)}")


def _without_defaults(name: str, given: dict[str, Any]) -> dict[str, Any]:
    defaults = dict(_types()[name].parameter_specification)
    size = given.get("board_size", defaults.get("board_size", 0))
    if name == "hex":  # Its size can be said in two ways.
        rows, columns = given.get("num_rows", size), given.get("num_cols", size)
        if given.get("swap") and rows != columns:  # The library would write beyond its board.
            raise InputError("hex has its swap only on a board with as many rows as columns")
        size = rows if rows == columns else defaults["board_size"]
        given = given | {"board_size": size, "num_rows": rows, "num_cols": columns}
    defaults |= {key: derive(size) for (game, key), derive in _DERIVED.items() if game == name}
    return {key: it for key, it in given.items() if it != defaults[key] and key not in _COSMETIC}


def _written(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _advice(typed: str, choices: Collection[str]) -> str:
    if close := get_close_matches(typed, choices, cutoff=0.7):
        return f"did you mean {' or '.join(close)}?"
    return f"choose from {', '.join(choices)}"
