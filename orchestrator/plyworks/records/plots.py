"""Small plots as SVG, which need no library and take a notebook's text colour."""

from collections.abc import Mapping, Sequence
from html import escape
from math import ceil, floor, log10

_INK = "#2a78c5"
_WIDTH, _LEFT, _RIGHT = 560, 130, 24
_ROW, _TOP, _FOOT = 24, 26, 40


def intervals(title: str, rows: Sequence[tuple[str, float, float | None]], unit: str) -> str:
    """Each name's value, with so much to either side."""
    furthest = max(abs(value) for _, value, _ in rows)
    widest = max(abs(value) + (spread or 0) for _, value, spread in rows)
    reach = min(widest, 3 * furthest) or widest or 1  # One huge interval would flatten the rest.
    bottom = _TOP + _ROW * len(rows)

    def across(value: float) -> float:
        return _scale(min(max(value, -reach), reach), -reach, reach, _LEFT, _WIDTH - _RIGHT)

    parts = []
    for tick in _ticks(-reach, reach):
        parts += [_rule(across(tick), _TOP, across(tick), bottom, 0.5 if tick == 0 else 0.15)]
        parts += [_label(f"{tick:g}", across(tick), bottom + 15, "middle")]
    for number, (name, value, spread) in enumerate(rows):
        y, low, high = _TOP + _ROW * (number + 0.5), value - (spread or 0), value + (spread or 0)
        parts += [_label(name if len(name) < 19 else f"{name[:17]}…", _LEFT - 10, y + 4, "end")]
        parts += [_path([(across(low), y), (across(high), y)])]
        parts += [f'<circle cx="{across(value)}" cy="{y}" r="4" fill="{_INK}"/>']
    return _figure(title, unit, bottom, parts)


def course(
    title: str, points: Sequence[Sequence[float]], unit: str, levels: Mapping[str, float]
) -> str:
    """A line from the origin, among named levels."""
    heights = [0, *levels.values(), *(y for _, y in points)]
    least, most, last = min(heights), max(heights), max(x for x, _ in points) or 1
    left, right, bottom = 50, _WIDTH - _RIGHT - 10, _TOP + 180

    def place(x: float, y: float) -> tuple[float, float]:
        return _scale(x, 0, last, left, right), _scale(y, least, most, bottom, _TOP)

    parts = []
    for tick in _ticks(least, most):
        y = place(0, tick)[1]
        parts += [_rule(left, y, right, y, 0.15), _label(f"{tick:g}", left - 8, y + 4, "end")]
    for tick in _ticks(0, last):
        parts += [_label(f"{tick:g}", place(tick, 0)[0], bottom + 15, "middle")]
    for name, level in levels.items():
        y = place(0, level)[1]
        parts += [_rule(left, y, right, y, 0.7), _label(name, right + 6, y + 4, "start")]
    return _figure(title, unit, bottom, [*parts, _path([place(*it) for it in [(0, 0), *points]])])


def _ticks(least: float, most: float) -> list[float]:
    rough = (most - least) / 6 or 1
    power = 10.0 ** floor(log10(rough))
    step = next(it * power for it in (1, 2, 5, 10) if it * power >= rough)
    return [it * step for it in range(ceil(least / step), floor(most / step) + 1)]


def _scale(value: float, least: float, most: float, start: float, end: float) -> float:
    return round(start + (end - start) * (value - least) / (most - least or 1), 1)


def _figure(title: str, unit: str, bottom: float, parts: list[str]) -> str:
    texts = _label(title, 0, 13, "start") + _label(unit, _WIDTH - _RIGHT, bottom + 33, "end")
    return (
        f'<div><svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{bottom + _FOOT}" '
        f'role="img" aria-label="{escape(title)}" font-family="sans-serif" font-size="12" '
        f'fill="currentColor">{texts}{"".join(parts)}</svg></div>'
    )


def _rule(x1: float, y1: float, x2: float, y2: float, opacity: float) -> str:
    return f'<path d="M{x1} {y1}L{x2} {y2}" stroke="currentColor" opacity="{opacity}"/>'


def _path(points: Sequence[tuple[float, float]]) -> str:
    corners = " ".join(f"{x},{y}" for x, y in points)
    return f'<polyline points="{corners}" fill="none" stroke="{_INK}" stroke-width="2"/>'


def _label(text: str, x: float, y: float, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
