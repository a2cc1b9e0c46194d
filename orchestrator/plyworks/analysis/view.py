"""An analysis: a board for one position, and tables for moves, games and lists."""

from typing import Any

from rich.console import RenderableType
from rich.text import Text

from plyworks.terminal.board import board
from plyworks.terminal.tables import counted, table
from plyworks.terminal.values import value_text
from plyworks_engine.game import Variant
from plyworks_engine.games import open_game

Entry = dict[str, Any]

_LONGEST_LIST = 1_000


def view(result: dict[str, Any]) -> list[RenderableType]:
    entries = result["positions"][:_LONGEST_LIST]
    if "thrown_wins" in result:
        games = _first_games(result["positions"])
        entries = [entry for moves in games for entry in moves]
        parts = [part for moves in games for part in ["", *_review(moves)]][1:]
    elif len(entries) == 1:
        game = open_game(Variant(result["game"], result.get("rules"), result.get("roster_text")))
        parts = [board(game.parse_position(entries[0]["position"]).diagram()), ""]
        parts += _one_position(entries[0], result["search"])
    elif "moves" in entries[0] or "lines" in entries[0]:
        parts = [
            part for entry in entries for part in [*_one_position(entry, result["search"]), ""]
        ]
    else:
        rows = [(str(it["line"]), it["position"], value_text(it), _line(it)) for it in entries]
        parts = [table([">Line", "Position", "Value", "Best line"], rows)]
    if left_out := result.get("total_positions", len(result["positions"])) - len(entries):
        parts.append(f"… and {left_out:,} more, which --json gives.")
    return parts


def _one_position(entry: Entry, search: str) -> list[RenderableType]:
    parts: list[RenderableType] = []
    if moves := entry.get("moves") or entry.get("lines"):
        rows = [(it["move"], value_text(it), " ".join(it["pv"][1:])) for it in moves]
        parts += [table(["Move", "Value", "Then"], rows), ""]
    parts.append(f"Position:  {entry['position']}")
    if entry["outcome"]:
        return [*parts, f"Outcome:   {_line(entry)}"]
    depth = "" if entry["proved"] or not entry["depth"] else f" at depth {entry['depth']}"
    value = Text.assemble("Value:     ", value_text(entry), f" for seat {entry['seat']}{depth}")
    if search != "score" and not entry["proved"]:
        bounded = search == "solve" and entry["depth"]
        within = f": nothing is forced within {entry['depth']} plies" if bounded else ""
        value = Text(f"Value:     not proved{within}")
    parts += [value, f"Best line: {_line(entry)}"]
    if speed := entry.get("nodes_per_second"):
        parts.append(
            f"Speed:     {speed:,} nodes a second, on {counted(entry['workers'], 'worker')}"
        )
    return parts


def _first_games(entries: list[Entry]) -> list[list[Entry]]:
    """Whole games, since each gets a verdict. The rounds of a match share their line."""
    games: list[list[Entry]] = []
    for listed, entry in enumerate(entries):
        if entry["played"]["number"] == 1:
            if listed >= _LONGEST_LIST:
                break
            games.append([])
        games[-1].append(entry)
    return games


def _review(entries: list[Entry]) -> list[RenderableType]:
    rows, verdicts = [], []
    for entry in entries:
        played = entry["played"]
        is_as_good = played["score"] is not None and played["score"] == entry["score"]
        remark = Text("best" if is_as_good or played["move"] == entry["best_move"] else "")
        if played["threw_win"]:
            remark = Text("threw the win away", "bold red")
            verdicts.append(
                f"Seat {played['seat']} threw the win away with move {played['number']}, "
                f"{played['move']}: {entry['best_move']} wins."
            )
        cells = (str(played["number"]), str(played["seat"]), played["move"], value_text(played))
        rows.append((*cells, entry["best_move"] or "", value_text(entry), remark))
    headers = [">#", ">Seat", "Played", "Its value", "Best", "Its value", ""]
    if any(entry["pending"] or entry["played"]["score"] is None for entry in entries):
        verdicts.append("Some of the moves are not valued yet.")
    line = entries[0]["line"]
    title = [] if line is None else [f"The game on line {line}:"]
    return [*title, table(headers, rows), *(verdicts or ["No proved win was thrown away."])]


def _line(entry: Entry) -> str:
    if outcome := entry["outcome"]:
        ending = "a draw" if outcome["winner"] is None else f"seat {outcome['winner']} has won"
        return f"{ending} ({outcome['reason']})"
    return " ".join(entry["pv"])
