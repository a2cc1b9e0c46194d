"""A book's summary, one of its positions, and the verdict of its verification."""

from typing import Any

from rich.console import RenderableType
from rich.text import Text

from plyworks.books.summary import fingerprint_line
from plyworks.records.notation import Notation, spell, spell_line
from plyworks.terminal.board import board
from plyworks.terminal.tables import counted, table
from plyworks.terminal.values import value_text
from plyworks_engine.api.game import Position

Document = dict[str, Any]

_LISTED_MOVES = 20


def view(summary: Document) -> list[RenderableType]:
    roots, lines = summary["roots"], summary["main_lines"]
    parts: list[RenderableType] = [_headline(summary)]
    if summary["type"] != "proof":
        parts.append(f"Width {summary['width']}, with {_budget(summary['budget'])}.")
    if "engine" in summary:
        parts.append(f"Written by {summary['engine']}, in format {summary['format']}.")
        if summary["trained_weights"]:
            parts.append("It holds the trained weights that it was built with.")
        parts.append(fingerprint_line(summary["fingerprint"]))
    if summary["outdated"]:
        return [*parts, "", f"{summary['outdated']}."]
    if roots["count"] == 1:
        [root] = roots["first"]
        value = Text.assemble("Value: ", value_text(root), f" for seat {root['seat']}")
        parts += ["", f"Root:  {root['position']}", value]
        if lines:
            rows = [(value_text(line), " ".join(line["moves"])) for line in lines]
            parts += ["", table(["Value", "Main line"], rows)]
    else:
        parts += ["", *_census(roots, summary["type"] == "proof")]
        if lines:
            by_root = [(it["position"], value_text(it), " ".join(it["moves"])) for it in lines]
            parts += ["", table(["First roots", "Value", "Main line"], by_root)]
    return [*parts, "", f"Wrote {summary['out']}."] if "out" in summary else parts


def probe_view(position: Position, found: Document, notation: Notation) -> list[RenderableType]:
    parts: list[RenderableType] = [board(position.diagram()), ""]
    if moves := found["moves"]:
        rows = [
            (spell(position, it["move"], notation), value_text(it), "yes" if it["in_book"] else "")
            for it in moves
        ]
        parts.append(table(["Move", "Value", "Stays in the book"], rows[:_LISTED_MOVES]))
        if len(rows) > _LISTED_MOVES:
            parts.append(f"… and {len(rows) - _LISTED_MOVES:,} more, which --json gives.")
        parts.append("")
    parts.append(f"Position:  {found['position']}")
    if not found["in_book"]:
        return [*parts, "The game is over." if found["outcome"] else "It is not in the book."]
    basis = "proved" if found["proved"] else f"estimated with {_budget(found['budget'])}"
    value = Text.assemble("Value:     ", value_text(found), f" for seat {found['seat']}, {basis}")
    line = f"Main line: {spell_line(position, found['pv'], notation)}"
    return [*parts, value, line, fingerprint_line(found["fingerprint"])]


def verdict_text(name: str, verdict: Document) -> str:
    size = counted(verdict["positions"], "position")
    if not verdict["ok"]:
        if verdict["root"] is None:
            return f"{name} is wrong: {verdict['problem']}."
        line = " ".join(verdict["line"]) or "(at the root itself)"
        return f"{name} is wrong: {verdict['problem']}.\nRoot: {verdict['root']}\nLine: {line}"
    if verdict["type"] != "proof":
        return f"{name} is sound: in its {size}, every move is legal and every value is backed up."
    wins = ", and ".join(
        f"seat {seat} wins from "
        + ("its root" if verdict["roots"] == 1 else counted(count, "root"))
        for seat, count in verdict["wins"].items()
    )
    return f"{name} is a proof for {_variant(verdict)}: {wins}, against every reply ({size})."


def _headline(summary: Document) -> str:
    size = counted(summary["positions"], "position")
    if summary["type"] == "proof":
        article = "A" if summary["complete"] else "An unfinished"
        return f"{article} proof for {_variant(summary)}: {size}."
    return (
        f"A book for {_variant(summary)}: {size}, {summary['proved_positions']:,} of them proved."
    )


def _census(roots: Document, is_proof: bool) -> list[RenderableType]:
    counts = [f"seat {seat} wins from {count:,}" for seat, count in roots["wins"].items()]
    others = {"drawn": "draws", "undecided": "undecided", "not searched yet": "waiting"}
    counts += [f"{roots[key]:,} {word}" for word, key in others.items() if roots[key]]
    parts: list[RenderableType] = [f"{counted(roots['count'], 'root')}: {', '.join(counts)}."]
    if is_proof and (roots["draws"] or roots["undecided"]):
        parts.append("The proof holds only the roots from which a seat wins.")
    if mover := roots["first_mover"]:
        low, high = mover["interval"]
        parts.append(
            f"The first mover wins {mover['wins']:,} of the {mover['of']:,} that are proved: "
            f"{mover['share']:.2%} (95% interval {low:.2%} to {high:.2%})."
        )
    for title, key in (("Longest games", "longest"), ("Longest searches", "hardest")):
        rows = [(it["position"], f"{it['nodes']:,}", value_text(it)) for it in roots[key]]
        parts += ["", table([title, ">Nodes", "Value"], rows)] if rows else []
    return parts


def _variant(document: Document) -> str:
    detail = document.get("rules") or f"roster {document['roster']['name']}"
    return f"{document['game']} ({detail})"


def _budget(budget: Document) -> str:
    if isinstance(budget["nodes"], int):
        return f"{counted(budget['nodes'], 'node')} for each move"
    return f"each move searched to depth {budget['depth']}"
