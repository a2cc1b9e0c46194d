"""The plots' geometry, in percent of their boxes, so that they fit any screen."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from plyworks.records.documents import GameDocument

_MOST_LINES = 10  # The style sheet has as many colours.
_MOST_CORNERS = 200

Standings = Sequence[dict[str, Any]]


class Bar(NamedTuple):
    line: dict[str, Any]  # Of the standings.
    low: float
    middle: float
    high: float


class Chart(NamedTuple):
    lines: dict[str, str]  # Each one's corners, as SVG takes them.
    right: float
    bottom: float
    top: float


def rating_bars(standings: Standings) -> list[Bar]:
    """Zero is in the middle. An interval that is far wider than the ratings is cut off."""
    rated = [it for it in standings if it["elo"] is not None]
    furthest = max((abs(it["elo"]) for it in rated), default=0)
    widest = max((abs(it["elo"]) + (it["elo_95"] or 0) for it in rated), default=0)
    reach = 1.05 * (min(widest, 2 * furthest) or widest or 1)

    def across(elo: float) -> float:
        return round(min(max(50 + 50 * elo / reach, 0), 100), 2)

    return [
        Bar(it, *(across(it["elo"] + side * (it["elo_95"] or 0)) for side in (-1, 0, 1)))
        for it in rated
    ]


def race(standings: Standings, games: Sequence[GameDocument]) -> Chart | None:
    """The best players' points by the number of their own games."""
    totals: dict[str, list[float]] = {it["name"]: [0] for it in standings[:_MOST_LINES]}
    for game in games:
        for name, points in zip(game["players"], game["points"], strict=True):
            if name in totals:
                totals[name].append(totals[name][-1] + points)
    return _chart({name: list(enumerate(it)) for name, it in totals.items()}) if games else None


def sprt_course(test: dict[str, Any]) -> Chart:
    trace = [(0, 0), *test["trace"]]
    ends = 0, max(trace[-1][0], 1)
    return _chart(
        {
            "LLR": trace,
            "H0": [(it, test["lower"]) for it in ends],
            "H1": [(it, test["upper"]) for it in ends],
        }
    )


def _chart(series: dict[str, list[Any]]) -> Chart:
    xs, ys = zip(*(point for points in series.values() for point in points), strict=True)
    right, bottom = max(xs) or 1, min(ys)
    top = max(ys) if max(ys) > bottom else bottom + 1

    def corners(points: list[Any]) -> str:
        kept = [*points[:: len(points) // _MOST_CORNERS + 1], points[-1]]
        return " ".join(
            f"{100 * x / right:.2f},{100 * (top - y) / (top - bottom):.2f}" for x, y in kept
        )

    return Chart({name: corners(points) for name, points in series.items()}, right, bottom, top)
