"""A job or a result as HTML for a notebook: its board, its main table and its plots."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

from plyworks.inputs.matches import read_position
from plyworks.records import plots
from plyworks.records.drawing import board_html
from plyworks.records.frames import Row, rows_of
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

MOST_ROWS = 40

_LONGEST_LINE = 8  # Moves.
_LEFT_OUT = ("pending", "points_pv", "sonneborn_berger", "buchholz", "tie_break", "forfeits")
_OF_A_REVIEW = ("number", "seat", "move", "words", "proved", "plies", "points", "threw_win")


def job_html(job: Mapping[str, Any]) -> str:
    progress = "" if job["state"] == "done" else ", {done:,} of {total:,}".format(**job["progress"])
    heading = f"<b>{escape(job['title'])}</b>: job {job['id']}, {job['state']}{progress}"
    error = f"<p>{escape(job['error'])}</p>" if job["error"] else ""
    return f"<p>{heading}</p>{error}{result_html(job['result']) if job['result'] else ''}"


def result_html(result: Mapping[str, Any]) -> str:
    notes = [*result.get("input_notes", ()), *result.get("warnings", ())]
    notes += [result["sprt"]["explanation"]] if "sprt" in result else []
    notes += [f"Fingerprint {result['fingerprint']}."] if result.get("fingerprint") else []
    return "".join([*_tables(result), *_plots(result), *(f"<p>{escape(it)}</p>" for it in notes)])


def _tables(result: Mapping[str, Any]) -> Iterator[str]:
    listed = result.get("positions")
    entries = [result] if "in_book" in result else listed if isinstance(listed, list) else []
    total = result.get("total_positions")
    if "thrown_wins" in result:
        rows = [
            {name: it["played"][name] for name in _OF_A_REVIEW if name in it["played"]}
            | {name: it["played"][name] for name in ("undecided", "score")}
            | {"best_move": it["best_move"]}
            for it in entries
        ]
        yield _table(rows, total)
        if undecided := sum(len(it["numbers"]) for it in result["undecided"]):
            yield f"<p>Undecided moves, which may have thrown a win away: {undecided:,}.</p>"
    elif len(entries) == 1:
        [entry] = entries
        # A probe of a book with its own roster does not hold that, so it goes without a board.
        game = open_game(Variant(result["game"], result.get("rules"), result.get("roster_text")))
        is_drawable = game.describe().get("roster") == result.get("roster")
        board = board_html(read_position(game, entry["position"]).diagram()) if is_drawable else ""
        moves = entry.get("fills") or entry.get("moves") or entry.get("lines")
        own = ("best_move", "proved", "plies", "score", "points", "tower", "depth", "pv")
        table = _table(rows_of(moves or [{it: entry.get(it) for it in own}], None))
        yield f'<div style="display:flex;flex-wrap:wrap;gap:1.5em">{board}<div>{table}</div></div>'
    else:
        yield _table(rows_of(result, None), total)


def _plots(result: Mapping[str, Any]) -> Iterator[str]:
    if test := result.get("sprt"):
        bounds = {"H1": test["upper"], "H0": test["lower"]}
        yield plots.course("Log-likelihood ratio", test["trace"], "pairs", bounds)
        return
    named = [(it["name"], it) for it in result.get("standings", ())]
    named = named or [(f"round {n}", it) for n, it in enumerate(result.get("rounds", ()), start=1)]
    rated = [(name, it["elo"], it.get("elo_95")) for name, it in named if it.get("elo") is not None]
    if rated:
        yield plots.intervals("Ratings, with 95% intervals", rated[:MOST_ROWS], "Elo")


def _table(rows: list[Row], total: int | None = None) -> str:
    shown = rows[:MOST_ROWS]
    names = dict.fromkeys(name for row in shown for name, it in row.items() if it is not None)
    columns = [name for name in names if name not in _LEFT_OUT or _is_news(name, shown)]
    if "pv_words" in columns:
        columns.remove("pv")
    if "score" in columns and all(row.get("proved") for row in shown):
        columns.remove("score")  # It only encodes the verdict.
    head = "".join(f'<th style="text-align:left">{escape(name)}</th>' for name in columns)
    body = "".join(f"<tr>{''.join(_cell(row.get(it)) for it in columns)}</tr>" for row in shown)
    more = (total or len(rows)) - len(shown)
    rest = f"<p>… and {more:,} more, which <code>to_pandas</code> gives.</p>" if more else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{rest}"


def _is_news(name: str, rows: list[Row]) -> bool:
    return name in ("pending", "forfeits") and any(row.get(name) for row in rows)


def _cell(value: object) -> str:
    side = "right" if type(value) in (int, float) else "left"
    if isinstance(value, list):
        words = [*map(str, value[:_LONGEST_LINE]), *["…"] * (len(value) > _LONGEST_LINE)]
        value = (", " if any(" " in it for it in words) else " ").join(words)
    elif isinstance(value, bool):
        value = "yes" if value else ""
    elif isinstance(value, float):
        value = f"{value:,.{1 if abs(value) >= 10 else 3}f}".rstrip("0").rstrip(".")
    return f'<td style="text-align:{side}">{escape("" if value is None else str(value))}</td>'
