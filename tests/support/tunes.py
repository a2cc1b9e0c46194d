"""A tune whose best values are known."""

import sys

from tests.players.bots import fallible

BAD_START = [
    {"name": "Alpha", "start": 10, "min": 0, "max": 100},
    {"name": "Beta Two", "start": 400, "min": -500, "max": 500},
    {"name": "Gamma", "start": 0.95, "min": 0.0, "max": 1.0},
]
BOT = {"name": "mine", "command": [sys.executable, fallible.__file__], "depth": 1}


def tune(**fields):
    return {"game": "kamisado", "players": [BOT], "parameters": BAD_START, **fields}


def with_spare_options(count):
    """The bot's command, when it also has so many options that change nothing."""
    return ["env", f"SPARE_OPTIONS={count}", *BOT["command"]]


def many_lines(count):
    return "".join(f"Spare{it},{it % 100},0,100,5,0.02\n" for it in range(count))


def miss(result):
    """The furthest value's distance from its hidden one, as a share of its range."""
    return max(fallible.distances(result["parameters"]))
