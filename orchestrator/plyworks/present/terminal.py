"""Draws blocks in a terminal. Letters say all that colours do, so a pipe loses nothing."""

from collections.abc import Iterable, Iterator
from textwrap import wrap
from typing import assert_never

from rich import box
from rich.console import RenderableType
from rich.style import Style
from rich.table import Table as RichTable
from rich.text import Text as RichText

from plyworks.present.blocks import BarChart, Block, LineChart, Table, Text, Tone, span, table
from plyworks.present.words import decimal, ink_on, moves_note, printable, sparkline
from plyworks_engine.api.game import Cell, Diagram

_STYLES: dict[Tone | None, str] = {
    "good": "green",
    "bad": "red",
    "warn": "yellow",
    "muted": "dim",
    "strong": "bold",
}
_WIDEST_BOARD = 77  # Characters. With its rows' labels it then fits into 80.
_LONGEST_BAR = 24  # Characters.


def draw(blocks: Iterable[Block]) -> list[RenderableType]:
    """Lines of text follow each other. A blank line sets off sections, tables and boards."""
    drawn: list[RenderableType] = []
    for part in _parts(blocks):
        if part != "" or (drawn and drawn[-1] != ""):
            drawn.append(part)
    return drawn[:-1] if drawn and drawn[-1] == "" else drawn


def _parts(blocks: Iterable[Block]) -> Iterator[RenderableType]:
    for block in blocks:
        if block["type"] == "note":
            rest = [", which --json gives."] if "omitted" in block else []
            yield _text(*block["text"], *rest, tone=block["tone"])
        elif block["type"] == "facts":
            width = max((len(it["label"]) for it in block["facts"]), default=0) + 2
            yield from (_text(f"{it['label']}:".ljust(width), *it["text"]) for it in block["facts"])
        elif block["type"] == "table":
            yield from ("", _table(block), "")
        elif block["type"] == "line_chart":
            yield from ("", _table(_sparklines(block)), "")
        elif block["type"] == "bar_chart":
            yield from ("", _table(_bars(block)), "")
        elif block["type"] == "board":
            # Most commands draw no board, and need not load the games.
            from plyworks.present.boards import diagram_of

            moves = _text(" ".join(block["where"].get("moves", ())))
            yield from ("", board(diagram_of(block["where"])), moves or "", "")
        elif block["type"] == "section":
            yield from () if block["detail"] else ("", *_parts(block["blocks"]), "")
        else:
            assert_never(block)


def _text(*texts: Text, tone: Tone | None = None) -> RichText:
    spans = (span(it) if isinstance(it, str) else it for it in texts)
    styled = ((printable(it["text"]), _STYLES.get(it.get("tone"), "")) for it in spans)
    return RichText.assemble(*styled, style=_STYLES.get(tone, ""))


def _table(block: Table) -> RichTable:
    """The last column is cut short to fit the screen, unless it is the only one."""
    made = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    made.show_header = any(it["title"] for it in block["columns"])
    for column in block["columns"]:
        # rich narrows only columns that may wrap, and the cells below then refuse to.
        is_last = column is block["columns"][-1]
        title = _text(column["title"])
        made.add_column(title, justify=column["align"], no_wrap=not is_last, overflow="ellipsis")
    for row in block["rows"]:
        cells = [_text(it) for it in row]
        cells[-1].no_wrap = len(cells) > 1
        made.add_row(*cells)
    return made


def _sparklines(chart: LineChart) -> Table:
    heights = {it["name"]: [point[1] for point in it["points"]] for it in chart["series"]}
    every = [y for ys in heights.values() for y in ys] + [it["y"] for it in chart["levels"]]
    rows = [
        (name, decimal(ys[0]), decimal(ys[-1]), sparkline(ys, min(every), max(every)))
        for name, ys in heights.items()
        if ys
    ]
    rows += [(it["name"], "", decimal(it["y"]), "") for it in chart["levels"]]
    return table([chart["title"], ">First", ">Last", f"By {chart['x_label']}"], rows)


def _bars(chart: BarChart) -> Table:
    values = [0, *(it["value"] for it in chart["bars"])]
    low, reach = min(values), max(values) - min(values) or 1
    rows = []
    for bar in chart["bars"]:
        start, end = sorted(round(_LONGEST_BAR * (it - low) / reach) for it in (0, bar["value"]))
        margin = "" if bar["margin"] is None else f" ± {decimal(bar['margin'])}"
        rows.append((bar["name"], decimal(bar["value"]) + margin, ("█" * (end - start)).rjust(end)))
    return table([chart["title"], ">", ""], rows)


def board(diagram: Diagram) -> RichText:
    if not diagram.rows:
        moves = wrap(moves_note(diagram.moves), _WIDEST_BOARD, break_on_hyphens=False)
        return RichText("\n".join([diagram.text, *diagram.notes, *moves]), no_wrap=True)
    width = _square_width(diagram)
    shift = width // 2 * diagram.is_slanted
    text = RichText(no_wrap=True)
    margin = max(map(len, diagram.rank_labels))
    for above, (label, row) in enumerate(zip(diagram.rank_labels, diagram.rows, strict=True)):
        text.append(f"{label:>{margin + shift * above}} ")
        for cell in row:
            text.append(_square(cell, width))
        text.append("\n")
    files = "".join(file.center(width) for file in diagram.file_labels).rstrip()
    indent = " " * (margin + shift * (len(diagram.rows) - 1))
    return text.append("\n".join([f"{indent} {files}", *diagram.notes]))


def _square_width(diagram: Diagram) -> int:
    least = max(1, *(len(cell.piece) for row in diagram.rows for cell in row)) + 2
    if diagram.is_slanted:
        return least + least % 2  # Each row moves by half of it.
    return least + 2 if (least + 2) * len(diagram.rows[0]) <= _WIDEST_BOARD else least


def _square(cell: Cell, width: int) -> RichText:
    ground = Style(bgcolor=cell.background, color=ink_on(cell.background))
    if not cell.piece:
        return RichText((cell.ground or ".").center(width), ground)
    opening, closing = "><" if cell.must_move else "[]"
    ink = cell.piece_colour or None
    piece = Style(color=ink, bgcolor=cell.piece_background or None, bold=True)
    square = RichText.assemble((f"{opening}{cell.piece}{closing}", piece), style=ground)
    square.align("center", width)
    return square
