"""The diagram of a board block, and a diagram as a picture for a notebook or a printed page."""

from html import escape

from plyworks.inputs.matches import read_position
from plyworks.present.blocks import Where
from plyworks.present.words import ink_on, moves_note
from plyworks_engine.api.game import Cell, Diagram, Variant
from plyworks_engine.games import open_game

_SQUARE = 40
_MARGIN = 18


def diagram_of(where: Where) -> Diagram:
    game = open_game(Variant(where["game"], where["rules"], where["roster"]))
    return read_position(game, where["position"]).diagram()


def board_html(diagram: Diagram) -> str:
    notes = "<br>".join(map(escape, filter(None, (*diagram.notes, moves_note(diagram.moves)))))
    text = (
        f'<pre style="line-height:1.2;white-space:pre;overflow:auto">{escape(diagram.text)}</pre>'
    )
    return (
        f'<figure style="margin:0 0 1em">{board_svg(diagram) if diagram.rows else text}'
        f'<figcaption style="font-size:85%">{notes}</figcaption></figure>'
    )


def board_svg(diagram: Diagram) -> str:
    ranks, files = len(diagram.rows), len(diagram.rows[0])
    shift = _SQUARE // 2 * diagram.is_slanted
    parts = [
        _cell(cell, _MARGIN + _SQUARE * file + shift * above, _SQUARE * above)
        for above, row in enumerate(diagram.rows)
        for file, cell in enumerate(row)
    ]
    for above, label in enumerate(diagram.rank_labels):
        parts.append(_text(label, 8 + shift * above, _SQUARE * above + 24, 12, "currentColor"))
    left = _MARGIN + shift * (ranks - 1)  # Of the bottom row.
    for file, label in enumerate(diagram.file_labels):
        across = left + _SQUARE * file + 20
        parts.append(_text(label, across, _SQUARE * ranks + 14, 12, "currentColor"))
    width, height = left + _SQUARE * files, _SQUARE * ranks + _MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" aria-label="{escape(diagram.notes[0])}" '
        f'font-family="sans-serif" text-anchor="middle">{"".join(parts)}</svg>'
    )


def _cell(cell: Cell, x: int, y: int) -> str:
    ink = ink_on(cell.background)
    drawn = (
        f'<rect x="{x}" y="{y}" width="{_SQUARE}" height="{_SQUARE}" '
        f'fill="{escape(cell.background)}" stroke="#00000030"/>'
    )
    if not cell.piece:
        return drawn + _text(cell.ground, x + 20, y + 24, 11, ink)
    body = cell.piece_background or cell.background
    rim, centre = escape(cell.piece_colour or ink), f'cx="{x + 20}" cy="{y + 20}"'
    drawn += (
        f'<circle {centre} r="17" fill="{escape(body)}"/>'
        f'<circle {centre} r="13.5" fill="none" stroke="{rim}" stroke-width="4"/>'
    )
    size = 14 if len(cell.piece) < 3 else 10
    drawn += _text(cell.piece, x + 20, y + 20 + size // 3, size, ink_on(body), "bold")
    for colour, width in (("#000", 4), ("#fff", 2)) if cell.must_move else ():
        drawn += (
            f'<rect x="{x + 2}" y="{y + 2}" width="36" height="36" fill="none" '
            f'stroke="{colour}" stroke-width="{width}"/>'
        )
    return drawn


def _text(words: str, x: int, y: int, size: int, ink: str, weight: str = "normal") -> str:
    style = f'font-size="{size}" font-weight="{weight}" fill="{ink}"'
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>' if words else ""
