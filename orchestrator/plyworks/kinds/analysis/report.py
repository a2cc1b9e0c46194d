"""Puts an analysis's findings together into its result, or into a download."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import chain
from typing import Any

from plyworks.jobs.kind import Download
from plyworks.kinds.analysis.annotation import annotate
from plyworks.kinds.analysis.stored import Entry, Found, Pace, StoredAnalysis
from plyworks.records import json_lines
from plyworks.records.notation import Notation, read_notation
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Mode
from plyworks_engine.values.move_values import (
    MoveValue,
    move_value,
    position_value,
    threw_win,
    value_document,
)

_Document = dict[str, Any]

_SEARCHES_AT_ONCE = 2_000
_REVIEWS_REMEMBERED = 8

# Of ended reviews, by ID and the time of the end, so that turning a page reads only that page.
_summaries: dict[tuple[str, float | None], _Document] = {}


def report(
    store: JobStore, job: JobRecord, part: slice | None = None, is_lazy: bool = False
) -> _Document:
    """With `part`, only those positions are read. If `is_lazy`, they are for `json_pieces`."""
    settings = job.settings
    batches = positions(store, job, part)
    rest: _Document = {}
    if settings["review"] and part:
        rest |= _whole_summary(store, job)
    elif settings["review"]:  # It is complete once the positions, which come before it, are.
        rest |= {"thrown_wins": [], "undecided": []}
        batches = _summarising(batches, rest["thrown_wins"], rest["undecided"])
    if part:
        rest |= {"skipped_positions": part.start, "total_positions": settings["entries"]}
    if (notation := _notation(job)) != "squares":
        rest["notation"] = notation
    listed = batches if is_lazy else list(chain.from_iterable(batches))
    return {**settings["about"], "search": settings["mode"], "positions": listed, **rest}


def positions(
    store: JobStore, job: JobRecord, part: slice | None = None
) -> Iterator[list[_Document]]:
    """The result's positions, in batches of bounded size."""
    settings, stored = job.settings, StoredAnalysis(store, job)
    mode, full_width = settings["mode"], settings["full_width"]
    lines = settings.get("options", {}).get("lines")
    game = open_game(Variant(*settings["variant"])) if settings.get("annotated") else None
    size = max(_SEARCHES_AT_ONCE * settings["entries"] // settings["searches"], 1)
    for chunk in stored.entries(range(settings["entries"])[part or slice(None)]):
        for entries in (chunk[start : start + size] for start in range(0, len(chunk), size)):
            found = stored.found({search for entry in entries for search in entry.searches()})
            made = [_position(entry, found, mode, full_width, lines) for entry in entries]
            if game:
                for document, entry in zip(made, entries, strict=True):
                    annotate(document, entry, found, game, _notation(job))
            yield made


def _notation(job: JobRecord) -> Notation:
    return read_notation(job.settings.get("options", {}).get("notation"))


def _summarising(
    batches: Iterator[list[_Document]], thrown: list[_Document], undecided: list[_Document]
) -> Iterator[list[_Document]]:
    """Fills the two lists as the batches pass. `undecided` gets an item for a game or a round."""
    numbers: list[int] = []
    for batch in batches:
        thrown += _thrown_among(batch)
        for entry in batch:
            if entry["played"]["number"] == 1:
                numbers = []
            if entry["played"]["undecided"]:
                if not numbers:
                    in_match = {"round": entry["match"]["round"]} if "match" in entry else {}
                    undecided.append({"line": entry["line"], **in_match, "numbers": numbers})
                numbers.append(entry["played"]["number"])
        yield batch


def _whole_summary(store: JobStore, job: JobRecord) -> _Document:
    if (summary := _summaries.get((job.id, job.ended))) is None:
        summary = {"thrown_wins": [], "undecided": []}
        for _ in _summarising(positions(store, job), summary["thrown_wins"], summary["undecided"]):
            pass
        if len(_summaries) >= _REVIEWS_REMEMBERED:
            _summaries.clear()
        if job.ended and job.state in ("done", "cancelled"):
            _summaries[job.id, job.ended] = summary
    return deepcopy(summary)


def _thrown_among(batch: list[_Document]) -> list[_Document]:
    return [
        {"line": it["line"], "best_move": it["best_move"]}
        | {name: it["played"][name] for name in ("number", "seat", "move")}
        for it in batch
        if it["played"]["threw_win"]
    ]


def _position(
    entry: Entry, found: dict[int, Found], mode: Mode, full_width: bool, lines: int | None
) -> dict[str, Any]:
    proofs = entry.proofs()

    def finding_of(search: int) -> Finding | None:
        if search not in found:
            return None
        proof = found.get(proofs[search]) if proofs else None
        return _with_proof(found[search].finding, proof.finding) if proof else found[search].finding

    def value_of(move: str, search: int) -> MoveValue | None:
        after = finding_of(search)
        return move_value(move, after, mode, full_width) if after else None

    values = {move: value_of(move, search) for move, search in entry.moves or ()}
    by_move = {move: value.finding if value else None for move, value in values.items()}
    if entry.search is None:
        finding = position_value(list(values.values()))
    else:
        finding = finding_of(entry.search)

    searches = entry.searches()
    document = {
        "position": entry.position,
        "seat": entry.seat,
        "line": entry.line,
        "outcome": entry.outcome,
        "best_move": finding.pv[0] if finding and finding.pv else None,
        "depth": finding.depth if finding else 0,
        **value_document(finding),
        "pending": not all(search in found and found[search].final for search in searches),
    }
    if entry.moves is not None:
        ranked = sorted(by_move.items(), key=lambda pair: (pair[1] is None, -_score(pair[1])))
        document["moves"] = [{"move": move, **value_document(value)} for move, value in ranked]
    if entry.outcome and entry.moves:
        document["fills"], document["moves"] = document["moves"], []
    if lines:
        own = finding.lines or [finding] if finding else []
        best = document.get("moves") or [
            {"move": it.pv[0], **value_document(it)} for it in own if it.pv
        ]
        document["lines"] = best[:lines]
    if paces := [found[it].pace for it in searches if it in found and found[it].pace]:
        document |= {name: sum(getattr(it, name) for it in paces) for name in Pace._fields}
    if entry.played:
        number, move, search, is_forced = entry.played
        value = value_of(move, search)
        played = value.finding if value else None
        threw = False if is_forced else threw_win(move, finding, played)
        document["played"] = {
            "number": number,
            "seat": entry.seat,
            "move": move,
            "threw_win": bool(threw),
            "undecided": threw is None,
            **value_document(played),
        }
    return document


def _with_proof(scored: Finding, proof: Finding) -> Finding:
    """A proof replaces an estimate. It keeps the scored depth, within which there is no win."""
    if scored.proved or not proof.proved:
        return scored
    best = proof._replace(depth=scored.depth)
    others = [it for it in scored.lines if it.pv[:1] != best.pv[:1]]
    if proof.proved == "loss":  # Then every move loses.
        others = [it if it.proved else best._replace(pv=it.pv[:1]) for it in others]
    return best._replace(lines=(best, *others)[: len(scored.lines)])


def _score(finding: Finding | None) -> int:
    return finding.score if finding else 0


def _json_lines(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    if options:
        raise InputError(f"unknown option {next(iter(options))!r:.60}: this download has none")
    return json_lines.write(chain.from_iterable(positions(store, job)))


DOWNLOADS = {"positions.jsonl": Download("application/x-ndjson", _json_lines)}
