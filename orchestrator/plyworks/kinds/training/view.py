"""A training job's result: Elo by round."""

from typing import Any

from rich.console import RenderableType

from plyworks.terminal.tables import counted, table

_BAR = 24  # Characters, for the greatest sum.


def view(result: dict[str, Any]) -> list[RenderableType]:
    rounds = result["rounds"]
    most = max([1, *(it["total_elo"] for it in rounds)])
    rows = [
        (
            str(number),
            f"{it['games']:,}",
            f"{it['elo']:+.0f} ± {it['elo_95']:.0f}",
            "yes" if it["kept"] else "no",
            f"{it['total_elo']:+.0f}",
            "█" * round(_BAR * it["total_elo"] / most),
        )
        for number, it in enumerate(rounds, start=1)
    ]
    heads = [">Round", ">Games", ">Elo over the best", "Kept", ">Sum", ""]
    if result["improved"] and (match := result["closing_match"]):
        verdict = (
            f"In {counted(match['games'], 'game')} of very short searches, the new weights lead "
            f"the first ones by {match['elo']:+.0f} ± {match['elo_95']:.0f} Elo."
        )
    elif result["improved"]:
        verdict = "The closing match, which measures the gain, has not been played."
    elif rounds:
        verdict = "No round was clearly stronger, so the weights are those it began with."
    else:
        verdict = "No round has ended yet."
    size = f"{counted(result['games'], 'game')} and {counted(result['positions'], 'position')}."
    written = [f"Wrote {result['out']}."] if "out" in result else []
    return [*([table(heads, rows)] if rows else []), f"{size} {verdict}", *written]
