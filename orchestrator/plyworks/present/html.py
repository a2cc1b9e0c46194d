"""Draws blocks as HTML, for a notebook and for a tournament's report.

Styles are inline and take the surrounding text's colour, since a notebook has its own theme.
"""

from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import assert_never

from plyworks.present import charts
from plyworks.present.blocks import Block, Link, Note, Table, Text, Tone, note
from plyworks.present.boards import board_html, diagram_of

# Gives the attributes of a link's <a> element, or None if it leads nowhere in this document.
Follow = Callable[[Link], Mapping[str, object] | None]

_STYLES: dict[Tone, str] = {
    "good": "color:#2e9457",
    "bad": "color:#d9483f",
    "warn": "color:#b07d00",
    "muted": "opacity:0.7",
    "strong": "font-weight:bold",
    "code": "font-family:monospace",
}
_NOTICES = {"good": "#2e945726", "bad": "#d9483f26", "warn": "#e0a80030"}


def draw(blocks: Iterable[Block], follow: Follow = lambda link: None) -> str:
    return "".join(_block(it, follow) for it in blocks)


def anchor(title: str) -> str:
    """The name by which a section is found in a document."""
    return "-".join(title.lower().split())


def _block(block: Block, follow: Follow) -> str:
    if block["type"] == "note":
        return _note(block, follow)
    if block["type"] == "facts":
        rows = "".join(
            f'<dt style="opacity:0.7;width:auto">{escape(it["label"])}</dt>'
            f'<dd style="margin:0;width:auto">{_text(it["text"], follow)}</dd>'
            for it in block["facts"]
        )
        return f'<dl style="display:grid;grid-template-columns:auto 1fr;gap:0 1em">{rows}</dl>'
    if block["type"] == "table":
        return _table(block, follow)
    if block["type"] == "line_chart":
        return charts.lines(block)
    if block["type"] == "bar_chart":
        return charts.shares(block) if block["style"] == "shares" else charts.intervals(block)
    if block["type"] == "board":
        moves = " ".join(block["where"].get("moves", ()))
        return board_html(diagram_of(block["where"])) + (moves and draw([note(moves, tone="code")]))
    if block["type"] == "section":
        title, body = block["title"], draw(block["blocks"], follow)
        if not title:
            return body
        return f'<section id="{escape(anchor(title))}"><h3>{escape(title)}</h3>{body}</section>'
    assert_never(block)


def _note(block: Note, follow: Follow) -> str:
    text, tone = _text(block["text"], follow), block["tone"]
    if "omitted" in block:
        text += ", which <code>to_pandas</code> gives."
    if tone == "code":
        return f'<pre style="white-space:pre-wrap">{text}</pre>'
    if tone in _NOTICES:
        return f'<p style="padding:0.5em 0.75em;background:{_NOTICES[tone]}">{text}</p>'
    return f'<p style="{_STYLES[tone]}">{text}</p>' if tone else f"<p>{text}</p>"


def _table(block: Table, follow: Follow) -> str:
    def row(tag: str, cells: Iterable[Text]) -> str:
        drawn = (
            f'<{tag} style="text-align:{column["align"]}">{_text([cell], follow)}</{tag}>'
            for column, cell in zip(block["columns"], cells, strict=True)
        )
        return f"<tr>{''.join(drawn)}</tr>"

    head = row("th", (it["title"] for it in block["columns"]))
    body = "".join(row("td", it) for it in block["rows"])
    return (
        '<div style="overflow:auto;max-height:48em" tabindex="0">'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table></div>"
    )


def _text(texts: Iterable[Text], follow: Follow) -> str:
    return "".join(_span(it, follow) for it in texts)


def _span(text: Text, follow: Follow) -> str:
    if isinstance(text, str):
        return escape(text)
    link = follow(text["link"]) if "link" in text else None
    attributes = dict(link or {})
    if "tone" in text:
        attributes["style"] = _STYLES[text["tone"]]
    if "hint" in text:
        attributes["title"] = text["hint"]
    written = "".join(f' {name}="{escape(str(it))}"' for name, it in attributes.items())
    # <bdi> keeps a name in a right-to-left script from reordering the words around it.
    tag = "a" if link else "bdi"
    return f"<{tag}{written}>{escape(text['text'])}</{tag}>"
