"""An analysis: a board for one position, and tables for moves, games and lists."""

from itertools import groupby
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from plyworks._cli.views.board import board
from plyworks._cli.views.tables import counted, table
from plyworks_engine.game import Variant
from plyworks_engine.games import open_game

Entry = dict[str, Any]

_LONGEST_LIST = 1_000
_VERDICT_STYLES = {"win": "green", "loss": "red", "draw": "yellow"}


def view(result: dict[str, Any]) -> list[RenderableType]:
    entries = result["positions"][:_LONGEST_LIST]
    if "thrown_wins" in result:
        games = groupby(entries, key=lambda entry: entry["line"])
        parts = [part for line, moves in games for part in _review(line, list(moves))]
    elif len(entries) == 1:
        game = open_game(Variant(result["game"], result.get("rules"), result.get("roster_text")))
        parts = [board(game.parse_position(entries[0]["position"]).diagram()), ""]
        parts += _one_position(entries[0])
    elif "moves" in entries[0]:
        parts = [part for entry in entries for part in [*_one_position(entry), ""]]
    else:
        rows = [(str(it["line"]), it["position"], _value(it), _line(it)) for it in entries]
        parts = [table([">Line", "Position", "Value", "Best line"], rows)]
    if left_out := len(result["positions"]) - len(entries):
        parts.append(f"… and {left_out:,} more, which --json gives.")
    return parts


def _one_position(entry: Entry) -> list[RenderableType]:
    parts: list[RenderableType] = []
    if entry.get("moves"):
        rows = [(it["move"], _value(it), " ".join(it["pv"][1:])) for it in entry["moves"]]
        parts += [table(["Move", "Value", "Then"], rows), ""]
    parts.append(f"Position:  {entry['position']}")
    if entry["outcome"]:
        return [*parts, f"Outcome:   {_line(entry)}"]
    depth = "" if entry["proved"] or not entry["depth"] else f" at depth {entry['depth']}"
    value = Text.assemble("Value:     ", _value(entry), f" for seat {entry['seat']}{depth}")
    return [*parts, value, f"Best line: {_line(entry)}"]


def _review(line: int | None, entries: list[Entry]) -> list[RenderableType]:
    rows, verdicts = [], []
    for entry in entries:
        played = entry["played"]
        is_best = played["score"] is not None and played["score"] == entry["score"]
        remark = Text("best" if is_best else "")
        if played["threw_win"]:
            remark = Text("threw the win away", "bold red")
            verdicts.append(
                f"Seat {played['seat']} threw the win away with move {played['number']}, "
                f"{played['move']}: {entry['best_move']} wins."
            )
        cells = (str(played["number"]), str(played["seat"]), played["move"], _value(played))
        rows.append((*cells, entry["best_move"] or "", _value(entry), remark))
    headers = [">#", ">Seat", "Played", "Its value", "Best", "Its value", ""]
    title = [] if line is None else [f"The game on line {line}:"]
    return [*title, table(headers, rows), *(verdicts or ["No proved win was thrown away."]), ""]


def _value(valued: Entry) -> Text:
    proved, plies = valued["proved"], valued["plies"]
    if proved:
        distance = f" in {counted(plies, 'ply', 'plies')}" if plies else ""
        return Text(proved + distance, _VERDICT_STYLES[proved])
    return Text("not known yet", "dim") if valued["score"] is None else Text(f"{valued['score']:+}")


def _line(entry: Entry) -> str:
    if outcome := entry["outcome"]:
        ending = "a draw" if outcome["winner"] is None else f"seat {outcome['winner']} has won"
        return f"{ending} ({outcome['reason']})"
    return " ".join(entry["pv"])
