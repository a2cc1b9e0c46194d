"""A tune's result: each parameter's path, the values to paste, and the closing match."""

from typing import Any

from rich.console import RenderableType

from plyworks.kinds.tournament.games_view import endings_summary, warnings_view
from plyworks.terminal.tables import counted, table

_LEVELS = "▁▂▃▄▅▆▇█"
_PLOT_WIDTH = 34
_MOST_SHOWN = 50


def view(result: dict[str, Any]) -> list[RenderableType]:
    def moved(path: dict[str, Any]) -> float:
        return float(abs(result["parameters"][path["name"]] - path["start"]) / _span(path))

    shown, to_paste = result["paths"], result["options"]
    if len(shown) > _MOST_SHOWN:
        to_paste = (
            f"These {_MOST_SHOWN} of {len(shown):,} parameters moved furthest within their ranges. "
            "With --json, the result has them all, ready to paste as `options` and `openbench`."
        )
        shown = sorted(shown, key=moved, reverse=True)[:_MOST_SHOWN]
    rows = [
        [
            it["name"],
            f"{it['min']} to {it['max']}",
            str(it["start"]),
            str(result["parameters"][it["name"]]),
            _plot(it),
        ]
        for it in shown
    ]
    path = f"Path over {counted(result['pairs'], 'pair')}"
    return [
        table(["Parameter", ">Range", ">Start", ">Tuned", path], rows),
        "",
        to_paste,
        "",
        endings_summary(result),
        *([_closing(result["closing_match"])] if result["closing_match"] else []),
        *warnings_view(result),
    ]


def _span(path: dict[str, Any]) -> float:
    return float(path["max"] - path["min"]) or 1.0


def _plot(path: dict[str, Any]) -> str:
    """From the parameter's min at the bottom to its max at the top."""
    values, width = path["values"], min(len(path["values"]), _PLOT_WIDTH)
    shown = (values[it * (len(values) - 1) // max(width - 1, 1)] for it in range(width))
    heights = ((it - path["min"]) / _span(path) for it in shown)
    return "".join(_LEVELS[min(int(it * len(_LEVELS)), len(_LEVELS) - 1)] for it in heights)


def _closing(match: dict[str, Any]) -> str:
    figure = f"{match['score']:.1%} ± {match['score_95']:.1%}, where {match['par']:.1%} is level"
    if match["elo"] is not None:
        figure = f"{match['elo']:+z.1f} ± {match['elo_95']:.1f} Elo"
    pairs = counted(match["pairs"], "pair")
    return f"Tuned against the start: {figure}, in {pairs}. {match['note'] or ''}".rstrip()
