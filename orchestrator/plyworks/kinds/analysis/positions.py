"""Puts the findings of an analysis's searches together into the positions of its result."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from plyworks.kinds.analysis.annotation import annotate
from plyworks.kinds.analysis.known import read_known
from plyworks.kinds.analysis.stored import CHUNK, Entry, Found, StoredAnalysis
from plyworks.records.notation import Notation, read_notation
from plyworks.results import (
    AnalysedPosition,
    Outcome,
    Value,
)
from plyworks.results import MoveValue as MoveDocument
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Mode
from plyworks_engine.values.move_values import (
    MoveValue,
    move_value,
    position_value,
    threw_win,
    value_document,
)
from plyworks_workers.protocol.mate_claims import claimed_moves, one_ply_longer

Batches = Iterator[list[AnalysedPosition]]

_SEARCHES_AT_ONCE = 2_000


def positions(store: JobStore, job: JobRecord, part: slice | None = None) -> Batches:
    """The result's positions, in batches of bounded size."""
    settings, stored = job.settings, StoredAnalysis(store, job)
    mode, full_width = settings["mode"], settings["full_width"]
    lines, is_outside = settings["options"].get("lines"), "analyst" in settings
    game = open_game(Variant(*settings["variant"])) if settings.get("annotated") else None
    numbers, size = range(settings["entries"])[part or slice(None)], batch_size(settings)
    first = numbers.start
    for chunk in stored.entries(numbers):
        known = read_known(store, job.id, first // CHUNK)
        for entries in (chunk[start : start + size] for start in range(0, len(chunk), size)):
            found = stored.found({search for entry in entries for search in entry.searches()})
            made = [_position(it, found, mode, full_width, lines, is_outside) for it in entries]
            for number, document in enumerate(made, first) if known else ():
                if number in known:
                    document["known"] = known[number]
            first += len(made)
            if game:
                for document, entry in zip(made, entries, strict=True):
                    annotate(cast(dict[str, Any], document), entry, found, game, notation_of(job))
            yield made


def batch_size(settings: Mapping[str, Any]) -> int:
    """How many positions are read at once."""
    return int(min(max(_SEARCHES_AT_ONCE * settings["entries"] // settings["searches"], 1), CHUNK))


def notation_of(job: JobRecord) -> Notation:
    return read_notation(job.settings["options"].get("notation"))


def _position(
    entry: Entry,
    found: dict[int, Found],
    mode: Mode,
    full_width: bool,
    lines: int | None,
    is_outside: bool,
) -> AnalysedPosition:
    proofs = entry.proofs()

    def finding_of(search: int) -> Finding | None:
        if search not in found:
            return None
        proof = found.get(proofs[search]) if proofs else None
        return _with_proof(found[search].finding, proof.finding) if proof else found[search].finding

    def value_of(move: str, search: int) -> MoveValue | None:
        after = finding_of(search)
        if after and is_outside:
            after = after._replace(score=one_ply_longer(after.score))
        return move_value(move, after, mode, full_width) if after else None

    values = {move: value_of(move, search) for move, search in entry.moves or ()}
    by_move = {move: value.finding if value else None for move, value in values.items()}
    if entry.search is None:
        finding = position_value(list(values.values()))
    else:
        finding = finding_of(entry.search)

    searches = entry.searches()
    document: AnalysedPosition = {
        "position": entry.position,
        "seat": entry.seat,
        "line": entry.line,
        "outcome": cast(Outcome | None, entry.outcome),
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
        best: list[MoveDocument] = document.get("moves") or [
            {"move": it.pv[0], **value_document(it)} for it in own if it.pv
        ]
        document["lines"] = best[:lines]
    if paces := [pace for it in searches if it in found and (pace := found[it].pace)]:
        document["workers"] = sum(it.workers for it in paces)
        document["nodes_per_second"] = sum(it.nodes_per_second for it in paces)
    if entry.search in found and (proof := found[entry.search].proof):
        document["proof"] = proof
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
    if is_outside:
        _add_claims(document)
    return document


def _add_claims(document: AnalysedPosition) -> None:
    """What an outside engine's scores say: its mates, and what a played move gave up."""
    played = document.get("played")
    if played and played["move"] == document["best_move"] and not played["proved"]:
        played["score"], played["pv"] = document["score"], document["pv"]  # One move, one value.
    listed = [*document.get("moves", ()), *document.get("lines", ()), *document.get("fills", ())]
    values: list[Value] = [document, *listed, *([played] if played else [])]
    for valued in values:
        valued["mate"] = claimed_moves(valued["score"])
    if played and played["score"] is not None and document["score"] is not None:
        is_best = played["move"] == document["best_move"]
        played["lost_score"] = 0 if is_best else max(document["score"] - played["score"], 0)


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
