"""The value of a position or a move, in words."""

from collections.abc import Mapping
from typing import Any

from rich.text import Text

from plyworks.terminal.tables import counted

_VERDICT_STYLES = {"win": "green", "loss": "red", "draw": "yellow"}


def value_text(valued: Mapping[str, Any]) -> Text:
    proved, plies = valued["proved"], valued["plies"]
    if proved:
        distance = f" in {counted(plies, 'ply', 'plies')}" if plies else ""
        return Text(proved + distance + points_text(valued), _VERDICT_STYLES[proved])
    return Text("not known yet", "dim") if valued["score"] is None else Text(f"{valued['score']:+}")


def points_text(valued: Mapping[str, Any]) -> str:
    if not (points := valued.get("points")):
        return ""
    if tower := valued.get("tower"):
        return f", {points:+} point{'s' * (abs(points) > 1)} by {tower}"
    return f", {points:+}"
