"""Puts an analysis's findings together into its result, or into a download."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from itertools import chain
from typing import Any, NamedTuple, cast

from plyworks.jobs.kind import Download, totals
from plyworks.kinds.analysis.annotation import annotate
from plyworks.kinds.analysis.stored import Entry, Found, StoredAnalysis
from plyworks.players.analysts import analyst_keys
from plyworks.records import streams
from plyworks.records.notation import Notation, read_notation
from plyworks.results import (
    AboutTheGame,
    AnalysedPosition,
    AnalysisResult,
    Outcome,
    ThrownWin,
    UndecidedMoves,
    Value,
)
from plyworks.results import MoveValue as MoveDocument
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
from plyworks_workers.protocol.mate_claims import claimed_moves, one_ply_longer

_Batches = Iterator[list[AnalysedPosition]]

_SEARCHES_AT_ONCE = 2_000
_REVIEWS_REMEMBERED = 8


class _Review(NamedTuple):
    thrown_wins: list[ThrownWin]
    undecided: list[UndecidedMoves]  # An item for each game, or for each round of a match.


# Of ended reviews, by ID and the time of the end, so that turning a page reads only that page.
_summaries: dict[tuple[str, float | None], _Review] = {}


def report(store: JobStore, job: JobRecord, part: slice | None = None) -> AnalysisResult:
    """With `part`, only those positions are read."""
    result, batches = _begin_report(store, job, part)
    result["positions"] = list(chain.from_iterable(batches))
    return result


def lazy_report(store: JobStore, job: JobRecord, part: slice | None) -> dict[str, Any]:
    """The same with its positions still to be read, in batches, for `json_pieces`."""
    result, batches = _begin_report(store, job, part)
    return {**result, "positions": batches}


def _begin_report(
    store: JobStore, job: JobRecord, part: slice | None
) -> tuple[AnalysisResult, _Batches]:
    settings = job.settings
    about: AboutTheGame = settings["about"]
    result: AnalysisResult = {**about, "search": settings["mode"], "positions": [], **totals(job)}
    result.update(cast(Any, analyst_keys(store, job)))
    batches = positions(store, job, part)
    if settings["review"]:
        review = _whole_review(store, job) if part else _Review([], [])
        result["thrown_wins"], result["undecided"] = review
        if not part:  # The lists are complete once the positions, which come before them, are.
            batches = _summarising(batches, review)
    if part:
        result["skipped_positions"], result["total_positions"] = part.start, settings["entries"]
    if (notation := _notation(job)) != "squares":
        result["notation"] = notation
    return result, batches


def positions(store: JobStore, job: JobRecord, part: slice | None = None) -> _Batches:
    """The result's positions, in batches of bounded size."""
    settings, stored = job.settings, StoredAnalysis(store, job)
    mode, full_width = settings["mode"], settings["full_width"]
    lines, is_outside = settings["options"].get("lines"), "analyst" in settings
    game = open_game(Variant(*settings["variant"])) if settings.get("annotated") else None
    size = max(_SEARCHES_AT_ONCE * settings["entries"] // settings["searches"], 1)
    for chunk in stored.entries(range(settings["entries"])[part or slice(None)]):
        for entries in (chunk[start : start + size] for start in range(0, len(chunk), size)):
            found = stored.found({search for entry in entries for search in entry.searches()})
            made = [_position(it, found, mode, full_width, lines, is_outside) for it in entries]
            if game:
                for document, entry in zip(made, entries, strict=True):
                    annotate(cast(dict[str, Any], document), entry, found, game, _notation(job))
            yield made


def _notation(job: JobRecord) -> Notation:
    return read_notation(job.settings["options"].get("notation"))


def _summarising(batches: _Batches, review: _Review) -> _Batches:
    """Fills the review's lists as the batches pass."""
    numbers: list[int] = []
    for batch in batches:
        for entry in batch:
            played = entry["played"]
            if played["threw_win"]:
                review.thrown_wins.append(
                    {
                        "line": entry["line"],
                        "best_move": entry["best_move"],
                        "number": played["number"],
                        "seat": played["seat"],
                        "move": played["move"],
                    }
                )
            if played["number"] == 1:
                numbers = []
            if played["undecided"]:
                if not numbers:
                    review.undecided.append({"line": entry["line"], "numbers": numbers})
                    if "match" in entry:
                        review.undecided[-1]["round"] = entry["match"]["round"]
                numbers.append(played["number"])
        yield batch


def _whole_review(store: JobStore, job: JobRecord) -> _Review:
    if (review := _summaries.get((job.id, job.ended))) is None:
        review = _Review([], [])
        for _ in _summarising(positions(store, job), review):
            pass
        if len(_summaries) >= _REVIEWS_REMEMBERED:
            _summaries.clear()
        if job.ended and job.state in ("done", "cancelled"):
            _summaries[job.id, job.ended] = review
    return deepcopy(review)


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


def _json_lines(store: JobStore, job: JobRecord, options: Mapping[str, str]) -> Iterator[bytes]:
    if options:
        raise InputError(f"unknown option {next(iter(options))!r:.60}: this download has none")
    return streams.json_lines(chain.from_iterable(positions(store, job)))


DOWNLOADS = {"positions.jsonl": Download("application/x-ndjson", _json_lines)}
