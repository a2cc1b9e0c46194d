"""Presents a book's summary, one of its positions, and the verdict of its verification."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from plyworks.books.summary import fingerprint_line
from plyworks.inputs.matches import read_position
from plyworks.present.analysts import analyst_line, book_value
from plyworks.present.blocks import (
    Block,
    Span,
    details,
    facts,
    note,
    omitted,
    section,
    share_chart,
    span,
    table,
    where_of,
)
from plyworks.present.words import counted, value_span
from plyworks.records.notation import Notation, spell, spell_line
from plyworks_engine.api.game import Game

Document = Mapping[str, Any]

_LISTED_MOVES = 20


def present(summary: Document) -> list[Block]:
    """Takes a book job's result, or the summary of a file."""
    if "standing" in summary:
        without = {key: it for key, it in summary.items() if key != "standing"}
        return [*standing_blocks(summary["standing"]), *present(without)]
    about = [note(it) for it in _about(summary)]
    if summary.get("outdated"):
        return [section("An outdated book", *about, note(f"{summary['outdated']}.", tone="warn"))]
    title = "An opening book"
    if summary["type"] == "proof":
        title = (
            "A complete winning strategy" if summary["complete"] else "Part of a winning strategy"
        )
    blocks: list[Block] = [section(title, *about, _first_board(summary)), _roots(summary)]
    if summary["main_lines"]:
        blocks.append(_main_lines(summary))
    return [*blocks, note(f"Wrote {summary['out']}.")] if "out" in summary else blocks


def present_probe(found: Document, game: Game | None, notation: Notation) -> list[Block]:
    """Without the book's game there is no board, and moves are written as the probe has them."""
    position = game and read_position(game, found["position"])
    blocks: list[Block] = []
    if game:
        where = where_of(found, found["position"])
        where["roster"] = game.variant.roster
        blocks.append({"type": "board", "where": where})
    rows = [
        (
            spell(position, it["move"], notation) if position else it["move"],
            _value(found, it),
            "yes" if it["in_book"] else "",
        )
        for it in found["moves"][:_LISTED_MOVES]
    ]
    if rows:
        blocks.append(table(["Move", "Value", "Stays in the book"], rows))
    if left_out := len(found["moves"]) - len(rows):
        blocks.append(omitted(left_out))
    place = ("Position", span(found["position"], "code"))
    known = None
    if proof := found.get("known"):
        move = proof["best_move"]
        by = f", by {spell(position, move, notation) if position else move}" if move else ""
        known = ("Proved by the cluster", value_span(proof), by)
    if not found["in_book"]:
        why = "The game is over." if found["outcome"] else "It is not in the book."
        return [*blocks, facts(place, known), note(why)]
    basis = "proved" if found["proved"] else f"estimated with {_entrys_budget(found['budget'])}"
    pv = found["pv"]
    line = spell_line(position, pv, notation) if position else " ".join(pv)
    value = ("Value", _value(found, found), f" for seat {found['seat']}, {basis}")
    figures = facts(place, value, known, ("Main line", line))
    return [*blocks, figures, note(fingerprint_line(found["fingerprint"]))]


def standing_blocks(kept: Document) -> list[Block]:
    why = kept["note"] or "it grows while workers are idle"
    figures = facts(
        ("Book", kept["name"]),
        ("State", f"{kept['state']} ({why})"),
        ("Positions", f"{kept['positions']:,} of at most {kept['max_positions']:,}"),
        ("Memory", _memory(kept)),
        ("Queued", f"{kept['queued']:,}") if kept["queued"] else None,
        ("Job", kept["job"]),
    )
    return [section("A standing book", figures)]


def shelf_table(books: Iterable[Document]) -> Block:
    headers = ["Name", "Game", "State", ">Positions", ">At most", ">Queued", ">Memory", "Job"]
    rows = [
        (
            *(it[key] for key in ("name", "game", "state")),
            *(f"{it[key]:,}" for key in ("positions", "max_positions", "queued")),
            _memory(it),
            it["job"],
        )
        for it in books
    ]
    return table(headers, rows)


def queued_text(queued: Document) -> str:
    book = queued["book"]
    words = [f"Queued {counted(queued['added'], 'position')} for the book {book['name']}."]
    if queued["in_book"]:
        words.append(f"It has {counted(queued['in_book'], 'position')} of those given already.")
    if book["queued"] and book["state"] != "growing":
        words.append(f"The queue waits, since {book['note']}.")
    return " ".join(words)


def _memory(kept: Document) -> str:
    return f"{kept['bytes'] / 2**20:,.1f} of {kept['max_bytes'] // 2**20:,} MB"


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


def _value(book: Document, valued: Document) -> Span:
    return book_value(valued, "analyst" in book)


def _headline(summary: Document) -> str:
    size = counted(summary["positions"], "position")
    if summary["type"] == "proof":
        article = "A" if summary["complete"] else "An unfinished"
        return f"{article} proof for {_variant(summary)}: {size}."
    return (
        f"A book for {_variant(summary)}: {size}, {summary['proved_positions']:,} of them proved."
    )


def _about(summary: Document) -> Iterator[str]:
    yield _headline(summary)
    if summary["type"] != "proof":
        yield f"Width {summary['width']}, with {_budget(summary['budget'])}."
    if analyst := summary.get("analyst"):
        yield analyst_line(analyst)
        yield from analyst.get("warnings", ())
    if _is_of_a_file(summary):
        yield f"Written by {summary['engine']}, in format {summary['format']}."
        if summary["trained_weights"]:
            yield "It holds the trained weights that it was built with."
        yield fingerprint_line(summary["fingerprint"])


def _is_of_a_file(summary: Document) -> bool:
    return "engine" in summary


def _first_board(summary: Document) -> Block | None:
    """A file's summary has no board, since it does not hold the roster that one would need."""
    first = next(iter([*summary["main_lines"], *summary["roots"]["first"]]), None)
    if first is None or _is_of_a_file(summary):
        return None
    where, best = where_of(summary, first["position"]), next(iter(first.get("moves", ())), None)
    return details({"type": "board", "where": where, "best_move": best})


def _explorable(summary: Document, place: Document, text: str) -> Span:
    where = where_of(summary, place["position"])
    if "moves" in place:
        where["moves"] = place["moves"]
    return span(text, "code", link={"board": where, "book": True})


def _main_lines(summary: Document) -> Block:
    rows = [
        (it["position"], _value(summary, it), _explorable(summary, it, " ".join(it["moves"])))
        for it in summary["main_lines"]
    ]
    skipped = int(summary["roots"]["count"] == 1)
    headers = ["First roots", "Value", "Main line"][skipped:]
    return section("Main lines", table(headers, [it[skipped:] for it in rows]))


def _roots(summary: Document) -> Block:
    roots = summary["roots"]
    if roots["count"] == 1:
        [root] = roots["first"]
        value = ("Value", _value(summary, root), f" for seat {root['seat']}")
        return section("Root", facts(("Root", _explorable(summary, root, root["position"])), value))

    counts = [f"seat {seat} wins from {count:,}" for seat, count in roots["wins"].items()]
    others = {"drawn": "draws", "undecided": "undecided", "not searched yet": "waiting"}
    counts += [f"{roots[key]:,} {word}" for word, key in others.items() if roots[key]]
    blocks: list[Block] = [note(f"{counted(roots['count'], 'root')}: {', '.join(counts)}.")]
    if summary["type"] == "proof" and (roots["draws"] or roots["undecided"]):
        blocks.append(note("The proof holds only the roots from which a seat wins."))
    if mover := roots["first_mover"]:
        low, high = mover["interval"]
        share = f"{mover['share']:.2%} (95% interval {low:.2%} to {high:.2%})"
        wins = f"{mover['wins']:,} of the {mover['of']:,} that are proved"
        blocks.append(note(f"The first mover wins {wins}: {share}."))
    shares = {f"Seat {seat} wins": count for seat, count in roots["wins"].items()}
    shares |= {word.capitalize(): roots[key] for word, key in others.items()}
    first = [
        (_value(summary, it), _explorable(summary, it, it["position"])) for it in roots["first"]
    ]
    blocks.append(details(share_chart("Roots", shares), table(["Value", "Position"], first)))
    for title, key in (("Longest games", "longest"), ("Longest searches", "hardest")):
        if rows := [(it["position"], f"{it['nodes']:,}", _value(summary, it)) for it in roots[key]]:
            blocks.append(table([title, ">Nodes", "Value"], rows))
    return section("Roots", *blocks)


def _variant(document: Document) -> str:
    detail = document.get("rules") or f"roster {document['roster']['name']}"
    return f"{document['game']} ({detail})"


def _entrys_budget(budget: Document) -> str:
    """An entry's nodes may be for each move, or for the whole position."""
    nodes = budget["nodes"]
    return f"a budget of {counted(nodes, 'node')}" if isinstance(nodes, int) else _budget(budget)


def _budget(budget: Document) -> str:
    if isinstance(nodes := budget.get("position_nodes"), int):
        return f"{counted(nodes, 'node')} for each position"
    if isinstance(budget["nodes"], int):
        return f"{counted(budget['nodes'], 'node')} for each move"
    return f"each move searched to depth {budget['depth']}"
