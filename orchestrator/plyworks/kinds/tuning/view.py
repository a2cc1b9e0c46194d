"""Presents a tune's result: each parameter's path, the values to paste, and the closing match."""

from plyworks.kinds.tournament.games_view import Document, outcomes, warnings
from plyworks.present.blocks import (
    Block,
    Text,
    details,
    line_chart,
    note,
    omitted,
    section,
    span,
    table,
)
from plyworks.present.words import counted, sparkline

_MOST_SHOWN = 50
_AS_GIVEN = ("Parameter", ">Range", ">Start")


def present(result: Document) -> list[Block]:
    return [
        *(_values(result) if result["pairs"] else [_untuned(result)]),
        outcomes(result),
        *([_closing(result["closing_match"])] if result["closing_match"] else []),
        *warnings(result),
    ]


def _untuned(result: Document) -> Block:
    rows = [_as_given(it) for it in result["paths"][:_MOST_SHOWN]]
    return section(
        "Values",
        note("No pair has been played, so nothing is tuned."),
        table(_AS_GIVEN, rows),
        omitted(rest) if (rest := len(result["paths"]) - len(rows)) else None,
    )


def _is_whole(result: Document) -> bool:
    return bool(result["pairs"] >= result["budget"])


def _as_given(path: Document) -> tuple[str, ...]:
    return path["name"], f"{path['min']} to {path['max']}", str(path["start"])


def _values(result: Document) -> list[Block]:
    def moved(path: Document) -> float:
        distance = abs(result["parameters"][path["name"]] - path["start"])
        return float(distance / (path["max"] - path["min"] or 1))

    shown, to_paste = result["paths"], note(result["options"], tone="code")
    if len(shown) > _MOST_SHOWN:
        to_paste = note(
            f"These {_MOST_SHOWN} of {len(shown):,} parameters moved furthest within their ranges. "
            "The result's JSON has them all, ready to paste as `options` and `openbench`."
        )
        shown = sorted(shown, key=moved, reverse=True)[:_MOST_SHOWN]
    to_paste["copy"] = {
        "Copy as TOML": result["options"],
        "Copy for OpenBench": "\n".join(result["openbench"]),
    }
    rows: list[tuple[Text, ...]] = [
        (
            *_as_given(it),
            span(str(result["parameters"][it["name"]]), "strong"),
            sparkline(it["values"], it["min"], it["max"]),
        )
        for it in shown
    ]
    is_whole = _is_whole(result)
    headers = [*_AS_GIVEN, ">Tuned" if is_whole else ">So far"]
    share = f"These values are from {result['pairs']:,} of {counted(result['budget'], 'pair')}."
    values = table([*headers, f"Path over {counted(result['pairs'], 'pair')}"], rows)
    method = note("The tuned value is the mean of the last 60% of its path.", tone="muted")
    return [
        section("Values", values, None if is_whole else note(share), to_paste),
        section(
            "Paths", *(_path(it, result) for it in shown), method if is_whole else None, detail=True
        ),
    ]


def _path(path: Document, result: Document) -> Block:
    name, points = path["name"], list(zip(result["path_pairs"], path["values"], strict=True))
    levels = {"min": path["min"], "max": path["max"]}
    levels["tuned" if _is_whole(result) else "so far"] = result["parameters"][name]
    return line_chart(name, "pairs", {name: points}, levels)


def _closing(match: Document) -> Block:
    score = f"{match['score']:.1%} ± {match['score_95']:.1%}, where {match['par']:.1%} is level"
    figure, also = score, None
    if match["elo"] is not None:
        figure = f"{match['elo']:+z.1f} ± {match['elo_95']:.1f} Elo"
        also = details(note(f"It scored {score}."))
    pairs = counted(match["pairs"], "pair")
    verdict = f"Tuned against the start: {figure}, in {pairs}. {match['note'] or ''}".rstrip()
    return section("Closing match", note(verdict), also)
