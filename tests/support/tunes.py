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


def miss(result):
    """The furthest value's distance from its hidden one, as a share of its range."""
    return max(fallible.distances(result["parameters"]))
