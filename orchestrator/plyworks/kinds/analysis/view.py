"""An analysis: a board for one position, and tables for moves, games and lists."""

from typing import Any

from rich.console import RenderableType
from rich.text import Text

from plyworks.inputs.matches import read_position
from plyworks.records.notation import Notation, spell, spell_line
from plyworks.records.reviews import undecided_text
from plyworks.terminal.board import board
from plyworks.terminal.tables import counted, table
from plyworks.terminal.values import value_text
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.api.match_position import advance
from plyworks_engine.games import open_game

Entry = dict[str, Any]

_LONGEST_LIST = 1_000


def view(result: dict[str, Any]) -> list[RenderableType]:
    entries, writer = result["positions"][:_LONGEST_LIST], _Writer(result)
    if "thrown_wins" in result:
        games = _first_games(result["positions"])
        entries = [entry for moves in games for entry in moves]
        parts = [part for moves in games for part in ["", *writer.review(moves)]][1:]
    elif len(entries) == 1:
        parts = [board(writer.position(entries[0]).diagram()), "", *writer.one(entries[0])]
    elif "lines" in entries[0] or all("moves" in it for it in entries):
        parts = [part for entry in entries for part in [*writer.one(entry), ""]]
    else:
        rows = [
            (str(it["line"]), it["position"], value_text(it), writer.line(it)) for it in entries
        ]
        parts = [table([">Line", "Position", "Value", "Best line"], rows)]
    if left_out := result.get("total_positions", len(result["positions"])) - len(entries):
        parts.append(f"… and {left_out:,} more, which --json gives.")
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


class _Writer:
    def __init__(self, result: dict[str, Any]) -> None:
        variant = Variant(result["game"], result.get("rules"), result.get("roster_text"))
        self._game, self._search = open_game(variant), result["search"]
        self._notation: Notation = result.get("notation", "squares")

    def position(self, entry: Entry) -> Position:
        return read_position(self._game, entry["position"])

    def one(self, entry: Entry) -> list[RenderableType]:
        parts: list[RenderableType] = []
        position = self.position(entry)
        if moves := entry.get("fills") or entry.get("moves") or entry.get("lines"):
            rows = [self._row(position, it) for it in moves]
            is_fill = moves[0]["move"] in self._game.round_choices
            parts += [table(["Fill" if is_fill else "Move", "Value", "Then"], rows), ""]
        parts.append(f"Position:  {entry['position']}")
        if entry["outcome"]:
            advice = (
                f"Best fill: {entry['fills'][0]['move']}, for the winner"
                if "fills" in entry
                else ""
            )
            return [*parts, f"Outcome:   {self.line(entry)}", *filter(None, [advice])]
        depth = "" if entry["proved"] or not entry["depth"] else f" at depth {entry['depth']}"
        value = Text.assemble("Value:     ", value_text(entry), f" for seat {entry['seat']}{depth}")
        if self._search != "score" and not entry["proved"]:
            bounded = self._search == "solve" and entry["depth"]
            within = f": nothing is forced within {entry['depth']} plies" if bounded else ""
            value = Text(f"Value:     not proved{within}")
        parts += [value, f"Best line: {self.line(entry)}"]
        if speed := entry.get("nodes_per_second"):
            workers = counted(entry["workers"], "worker")
            parts.append(f"Speed:     {speed:,} nodes a second, on {workers}")
        return parts

    def review(self, entries: list[Entry]) -> list[RenderableType]:
        rows, verdicts = [], []
        for entry in entries:
            played, position = entry["played"], self.position(entry)
            move, best = (
                it and spell(position, it, self._notation)
                for it in (played["move"], entry["best_move"] or "")
            )
            is_as_good = played["score"] is not None and played["score"] == entry["score"]
            remark = Text("best" if is_as_good or move == best else "")
            seat, when = f"Seat {played['seat']}", f"with move {played['number']}, {move}"
            if played["threw_win"]:
                remark = Text("threw the win away", "bold red")
                verdicts.append(f"{seat} threw the win away {when}: {best} wins.")
            elif played["undecided"]:
                remark = Text("undecided", "dim")
            elif lost := played.get("lost_points"):
                remark = Text(f"cost {counted(lost, 'point')}", "bold yellow")
                verdicts.append(
                    f"{seat} gave up {counted(lost, 'point')} {when}: {best} is better."
                )
            # With the towers as well, a row would not fit a terminal.
            values = [value_text(it | {"tower": None}) for it in (played, entry)]
            cells = (str(played["number"]), str(played["seat"]), move, values[0])
            rows.append((*cells, best, values[1], remark))
        headers = [">#", ">Seat", "Played", "Its value", "Best", "Its value", ""]
        if any(entry["pending"] or entry["played"]["score"] is None for entry in entries):
            verdicts.append("Some of the moves are not valued yet.")
        elif undecided := [it["played"]["number"] for it in entries if it["played"]["undecided"]]:
            verdicts.append(f"{undecided_text(undecided)} A higher limit may decide more.")
        verdicts = verdicts or ["No win was thrown away."]
        return [*_title(entries[0]), table(headers, rows), *verdicts]

    def line(self, entry: Entry) -> str:
        if outcome := entry["outcome"]:
            ending = "a draw" if outcome["winner"] is None else f"seat {outcome['winner']} has won"
            return f"{ending} ({outcome['reason']})"
        return spell_line(self.position(entry), _best_line(entry), self._notation)

    def _row(self, position: Position, valued: Entry) -> tuple[str, Text, str]:
        move, rest = valued["move"], _best_line(valued)[1:]
        then = spell_line(advance(position, move), rest, self._notation)
        return spell(position, move, self._notation), value_text(valued), then


def _best_line(valued: Entry) -> list[str]:
    return list(valued.get("points_pv") or valued["pv"])


def _title(first: Entry) -> list[str]:
    place = "" if first["line"] is None else f" on line {first['line']}"
    if match := first.get("match"):
        score = "-".join(map(str, match["points"]))
        return [f"Round {match['round']} of the match{place}, at {score}:"]
    return [f"The game{place}:"] if place else []
