"""Draws the chart blocks as SVG, without a library, in the surrounding text's colour."""

from collections.abc import Iterable
from html import escape
from itertools import cycle
from math import ceil, floor, log10

from plyworks.present.blocks import BarChart, LineChart

_COLOURS = (
    *("#2f77d1", "#e0662b", "#2e9457", "#a259c9", "#c9a01a"),
    *("#1fa6b0", "#d9538f", "#8c6a4a", "#7f8791", "#8fb52e"),
)
_WIDTH, _TOP, _FOOT = 480, 26, 38
_ROW, _PLOT_HEIGHT = 24, 180
_MOST_CORNERS = 200
_LONGEST_NAME = 18


def intervals(chart: BarChart) -> str:
    """Each value is a dot with its margin as a bar, and zero is in the middle."""
    bars = [(it["name"], it["value"], it["margin"] or 0) for it in chart["bars"]]
    furthest = max((abs(value) for _, value, _ in bars), default=0)
    widest = max((abs(value) + margin for _, value, margin in bars), default=0)
    reach = min(widest, 3 * furthest) or widest or 1  # One huge interval would flatten the rest.
    left, bottom = 130, _TOP + _ROW * len(bars)

    def across(value: float) -> float:
        return _scale(min(max(value, -reach), reach), -reach, reach, left, _WIDTH - 20)

    parts = []
    for tick in _ticks(-reach, reach):
        parts += [_rule(across(tick), _TOP, across(tick), bottom, 0.15 if tick else 0.5)]
        parts += [_label(f"{tick:,g}", across(tick), bottom + 15, "middle")]
    for number, (name, value, margin) in enumerate(bars):
        y = _TOP + _ROW * (number + 0.5)
        short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
        parts += [_label(short, left - 10, y + 4, "end"), _dot(across(value), y, _COLOURS[0])]
        parts += [_path([(across(value - margin), y), (across(value + margin), y)], _COLOURS[0])]
    return _figure(chart["title"], "", bottom, parts)


def lines(chart: LineChart) -> str:
    points = [point for it in chart["series"] for point in it["points"]]
    heights = [y + side * sum(margin) for _, y, *margin in points for side in (-1, 1)]
    heights += [it["y"] for it in chart["levels"]]
    low, high = min(heights, default=0), max(heights, default=0)
    first, last = min([0, *(it[0] for it in points)]), max([1, *(it[0] for it in points)])
    left, right, bottom = 50, _WIDTH - 50, _TOP + _PLOT_HEIGHT

    def place(x: float, y: float) -> tuple[float, float]:
        return _scale(x, first, last, left, right), _scale(y, low, high, bottom, _TOP)

    parts = []
    for tick in _ticks(low, high):
        y = place(0, tick)[1]
        parts += [_rule(left, y, right, y, 0.15), _label(f"{tick:,g}", left - 8, y + 4, "end")]
    parts += [_label(f"{x:,g}", place(x, 0)[0], bottom + 15, "middle") for x in _ticks(first, last)]
    for level in chart["levels"]:
        y = place(0, level["y"])[1]
        parts += [_rule(left, y, right, y, 0.7), _label(level["name"], right + 6, y + 4, "start")]
    for series, colour in zip(chart["series"], cycle(_COLOURS)):
        corners = [place(*it) for it in series["points"] if len(it) == 2]
        parts += [_path([*corners[:: len(corners) // _MOST_CORNERS + 1], *corners[-1:]], colour)]
        for x, y, margin in (it for it in series["points"] if len(it) == 3):
            bar = _path([place(x, y - margin), place(x, y + margin)], colour)
            parts += [bar, _dot(*place(x, y), colour)]
    legend = _legend(it["name"] for it in chart["series"]) if len(chart["series"]) > 1 else ""
    return _figure(chart["title"], chart["x_label"], bottom, parts) + legend


def shares(chart: BarChart) -> str:
    """One bar is divided between the names."""
    total = sum(it["value"] for it in chart["bars"])
    if not total:
        return ""
    pieces = "".join(
        f'<span style="flex:{it["value"]};background:{colour}"></span>'
        for it, colour in zip(chart["bars"], cycle(_COLOURS))
    )
    names = (f"{it['name']}: {it['value']:,} ({it['value'] / total:.1%})" for it in chart["bars"])
    style = f"display:flex;height:0.8em;max-width:{_WIDTH}px;margin-top:0.6em"
    return f'<div style="{style}" title="{escape(chart["title"])}">{pieces}</div>{_legend(names)}'


def _legend(names: Iterable[str]) -> str:
    keys = (
        f'<span style="color:{colour}">■</span>\xa0<bdi style="margin-right:1em">{escape(it)}</bdi>'
        for it, colour in zip(names, cycle(_COLOURS))
    )
    return f'<p style="font-size:87%">{" ".join(keys)}</p>'


def _ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 6 or 1
    power = 10.0 ** floor(log10(rough))
    step = next(it * power for it in (1, 2, 5, 10, 20) if it * power >= rough)
    return [it * step for it in range(ceil(low / step), floor(high / step) + 1)]


def _scale(value: float, low: float, high: float, start: float, end: float) -> float:
    return round(start + (end - start) * (value - low) / (high - low or 1), 1)


def _figure(title: str, x_label: str, bottom: float, parts: list[str]) -> str:
    texts = _label(title, 0, 13, "start") + _label(x_label, _WIDTH - 50, bottom + 33, "end")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {bottom + _FOOT}" '
        f'width="{_WIDTH}" style="max-width:100%" role="img" aria-label="{escape(title)}" '
        f'font-family="sans-serif" font-size="12" fill="currentColor">{texts}{"".join(parts)}</svg>'
    )


def _rule(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="currentColor" opacity="{opacity}"/>'


def _path(points: Iterable[tuple[float, float]], colour: str) -> str:
    corners = " ".join(f"{x},{y}" for x, y in points)
    return f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="2"/>'


def _dot(x: float, y: float, colour: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>'


def _label(text: str, x: float, y: float, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
