"""The blocks that a result is presented in.

Each job kind turns its result into blocks once. The terminal, a notebook, the HTML report and the
page then draw them. Blocks are plain JSON data, and no string in them is ever read as markup.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

Tone = Literal["good", "bad", "warn", "muted", "strong", "code"]


class Where(TypedDict):
    """A position and the moves played from it, as `POST /api/positions` takes them."""

    game: str
    rules: str | None
    roster: str | None  # The roster's text.
    position: str
    match: NotRequired[str]  # The length of the match that the position begins.
    moves: NotRequired[list[str]]
    forfeits: NotRequired[list[dict[str, Any]]]


class Link(TypedDict, total=False):
    """Where a click leads. A drawer that cannot follow a link draws only its text."""

    board: Where  # The analysis board.
    book: bool  # With `board`: explore this job's book there.
    players: list[str]  # This job's games between these two players.
    entry: int  # The position with this index in this job's analysis.
    job: str  # Another job.
    game: int  # The game with this index, in `job` or else in this job.


class Span(TypedDict):
    text: str
    tone: NotRequired[Tone]
    hint: NotRequired[str]  # A tooltip.
    link: NotRequired[Link]


Text = str | Span


class Note(TypedDict):
    """A paragraph. With the tone good, bad or warn it is a notice, and with code it is verbatim."""

    type: Literal["note"]
    text: list[Text]
    tone: Tone | None
    copy: NotRequired[dict[str, str]]  # Buttons, by label, and the text that each one copies.
    omitted: NotRequired[int]  # It counts rows that were left out. A drawer says where they are.


class Fact(TypedDict):
    label: str
    text: list[Text]


class Facts(TypedDict):
    """A few labelled figures."""

    type: Literal["facts"]
    facts: list[Fact]


class Column(TypedDict):
    title: str
    align: Literal["left", "right"]


class Table(TypedDict):
    type: Literal["table"]
    columns: list[Column]
    rows: list[list[Text]]


class Series(TypedDict):
    name: str
    points: list[list[float]]  # Each is [x, y], or [x, y, margin] for a dot with an error bar.


class Level(TypedDict):
    name: str
    y: float


class LineChart(TypedDict):
    """Lines among horizontal levels. A series whose points have margins is drawn as dots."""

    type: Literal["line_chart"]
    title: str
    x_label: str
    series: list[Series]
    levels: list[Level]


class Bar(TypedDict):
    name: str
    value: float
    margin: float | None


class BarChart(TypedDict):
    """A value for each name: an estimate with its margin, or a share of their sum."""

    type: Literal["bar_chart"]
    title: str
    style: Literal["intervals", "shares"]
    bars: list[Bar]


class Board(TypedDict):
    """A position. If `where` has moves, the page steps through them, and the others list them."""

    type: Literal["board"]
    where: Where
    best_move: NotRequired[str | None]
    values: NotRequired[list[Any]]  # The moves' values, as results give them.
    players: NotRequired[list[str]]


class Section(TypedDict):
    """Blocks that belong together. A terminal leaves out the title, and any section of details."""

    type: Literal["section"]
    title: str
    blocks: list[Block]
    detail: bool


Block = Note | Facts | Table | LineChart | BarChart | Board | Section


def span(text: str, tone: Tone | None = None, hint: str = "", link: Link | None = None) -> Span:
    made: Span = {"text": text}
    if hint:
        made["hint"] = hint
    if link:
        made["link"] = link
    if tone:
        made["tone"] = tone
    return made


def plain(*texts: Text) -> str:
    return "".join(it if isinstance(it, str) else it["text"] for it in texts)


def note(*text: Text, tone: Tone | None = None) -> Note:
    return {"type": "note", "text": list(text), "tone": tone}


def omitted(count: int) -> Note:
    return {"type": "note", "text": [f"… and {count:,} more"], "tone": None, "omitted": count}


def where_of(document: Mapping[str, Any], position: str) -> Where:
    """A position in the game that a result or a game's record names."""
    rules, roster = document.get("rules"), document.get("roster_text")
    return {"game": document["game"], "rules": rules, "roster": roster, "position": position}


def facts(*rows: tuple[str, *tuple[Text, ...]] | None) -> Facts:
    """Each row is a label and its text. A row that is None is left out."""
    return {"type": "facts", "facts": [{"label": it[0], "text": list(it[1:])} for it in rows if it]}


def table(headers: Iterable[str], rows: Iterable[Sequence[Text]]) -> Table:
    """A header that begins with ">" is aligned right."""
    columns: list[Column] = [
        {"title": it.removeprefix(">"), "align": "right" if it.startswith(">") else "left"}
        for it in headers
    ]
    return {"type": "table", "columns": columns, "rows": [list(it) for it in rows]}


def line_chart(
    title: str,
    x_label: str,
    series: Mapping[str, Sequence[Sequence[float]]],
    levels: dict[str, float] | None = None,
) -> LineChart:
    return {
        "type": "line_chart",
        "title": title,
        "x_label": x_label,
        "series": [{"name": name, "points": list(map(list, it))} for name, it in series.items()],
        "levels": [{"name": name, "y": y} for name, y in (levels or {}).items()],
    }


def interval_chart(title: str, rows: Iterable[tuple[str, float, float | None]]) -> BarChart:
    bars: list[Bar] = [{"name": name, "value": it, "margin": margin} for name, it, margin in rows]
    return {"type": "bar_chart", "title": title, "style": "intervals", "bars": bars}


def share_chart(title: str, counts: dict[str, int]) -> BarChart:
    """Counts of zero are left out."""
    bars: list[Bar] = [
        {"name": name, "value": n, "margin": None} for name, n in counts.items() if n
    ]
    return {"type": "bar_chart", "title": title, "style": "shares", "bars": bars}


def section(title: str, *blocks: Block | None, detail: bool = False) -> Section:
    """A block that is None is left out."""
    return {"type": "section", "title": title, "blocks": [*filter(None, blocks)], "detail": detail}


def details(*blocks: Block | None) -> Section:
    """Blocks that a terminal leaves out. They have no title, and are drawn where they stand."""
    return section("", *blocks, detail=True)
