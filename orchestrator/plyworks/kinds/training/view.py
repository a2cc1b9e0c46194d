"""Presents a training job's result: the Elo gained in each round."""

from collections.abc import Mapping, Sequence
from typing import Any

from plyworks.present.blocks import Block, details, line_chart, note, section, span, table
from plyworks.present.words import counted

Document = Mapping[str, Any]

_METHOD = (
    "Each round's match is against the best weights so far, in very short searches. Rounds are "
    "kept for having won, so a closing match against the first weights measures the gain."
)
_BAR = 24  # Characters, for the greatest sum.


def present(result: Document) -> list[Block]:
    size = f"{counted(result['games'], 'game')} and {counted(result['positions'], 'position')}."
    written = note(f"Wrote {result['out']}.") if "out" in result else None
    verdict = note(f"{size} {_verdict(result)}", tone=None if result["improved"] else "warn")
    summary = section("Gain", verdict, written)
    if not (rounds := result["rounds"]):
        return [summary]
    chart = details(_chart(rounds), note(_METHOD, tone="muted"))
    return [section("Elo by round", chart, _table(rounds)), summary]


def _table(rounds: Sequence[Document]) -> Block:
    most = max(1, *(it["total_elo"] for it in rounds))
    rows = [
        (
            str(number),
            f"{it['games']:,}",
            _elo(it),
            span("yes", "good") if it["kept"] else span("no", "muted"),
            f"{it['total_elo']:+.0f}",
            "█" * round(_BAR * it["total_elo"] / most),
        )
        for number, it in enumerate(rounds, start=1)
    ]
    return table([">Round", ">Games", ">Elo over the best", "Kept", ">Sum", ""], rows)


def _chart(rounds: Sequence[Document]) -> Block:
    sums = [0, *(it["total_elo"] for it in rounds)]
    tried = [(n + 1, sums[n] + it["elo"], it["elo_95"]) for n, it in enumerate(rounds)]
    series: dict[str, Sequence[Sequence[float]]] = {
        "The best weights": list(enumerate(sums)),
        "Each challenger, with its 95% interval": tried,
    }
    return line_chart("Elo over the first weights", "rounds", series)


def _verdict(result: Document) -> str:
    if result["improved"] and (match := result["closing_match"]):
        return (
            f"In {counted(match['games'], 'game')} of very short searches, the new weights lead "
            f"the first ones by {_elo(match)} Elo."
        )
    if result["improved"]:
        return "The closing match, which measures the gain, has not been played."
    if result["rounds"]:
        return "No round was clearly stronger, so the weights are still the starting ones."
    return "No round has ended, so the weights are still the starting ones."


def _elo(match: Document) -> str:
    return f"{match['elo']:+.0f} ± {match['elo_95']:.0f}"
