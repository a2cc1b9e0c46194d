"""Puts an analysis job's findings together into its result."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from plyworks.analysis.annotation import annotate
from plyworks.analysis.layout import Entry, Found, Pace
from plyworks.analysis.stored import StoredAnalysis
from plyworks.records.notation import Notation, read_notation
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.questions import Finding
from plyworks_engine.scores import PROVED, one_ply_earlier

_Document = dict[str, Any]

_SEARCHES_AT_ONCE = 2_000
_REVIEWS_REMEMBERED = 8

# Of ended reviews, by ID and the time of the end, so that turning a page reads only that page.
_thrown_wins: dict[tuple[str, float | None], list[_Document]] = {}


def report(
    store: JobStore, job: JobRecord, part: slice | None = None, is_lazy: bool = False
) -> _Document:
    """With `part`, only those positions are read. If `is_lazy`, they are for `json_pieces`."""
    settings = job.settings
    batches = positions(store, job, part)
    rest: _Document = {}
    if settings["review"] and part:
        rest["thrown_wins"] = _all_thrown_wins(store, job)
    elif settings["review"]:  # It is complete once the positions, which come before it, are.
        batches = _noting_thrown_wins(batches, rest.setdefault("thrown_wins", []))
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
    # Whether a finding's depth means that nothing is forced within it.
    exhaustive = settings["mode"] == "solve" or (
        settings["mode"] == "score" and settings["full_width"]
    )
    lines = settings.get("options", {}).get("lines")
    game = open_game(Variant(*settings["variant"])) if settings.get("annotated") else None
    size = max(_SEARCHES_AT_ONCE * settings["entries"] // settings["searches"], 1)
    for chunk in stored.entries(range(settings["entries"])[part or slice(None)]):
        for entries in (chunk[start : start + size] for start in range(0, len(chunk), size)):
            found = stored.found({search for entry in entries for search in entry.searches()})
            made = [_position(entry, found, exhaustive, lines) for entry in entries]
            if game:
                for document, entry in zip(made, entries, strict=True):
                    annotate(document, entry, found, game, _notation(job))
            yield made


def _notation(job: JobRecord) -> Notation:
    return read_notation(job.settings.get("options", {}).get("notation"))


def _noting_thrown_wins(
    batches: Iterator[list[_Document]], thrown: list[_Document]
) -> Iterator[list[_Document]]:
    for batch in batches:
        thrown += _thrown_among(batch)
        yield batch


def _all_thrown_wins(store: JobStore, job: JobRecord) -> list[_Document]:
    if (thrown := _thrown_wins.get((job.id, job.ended))) is None:
        thrown = [it for batch in positions(store, job) for it in _thrown_among(batch)]
        if len(_thrown_wins) >= _REVIEWS_REMEMBERED:
            _thrown_wins.clear()
        if job.ended and job.state in ("done", "cancelled"):
            _thrown_wins[job.id, job.ended] = thrown
    return [dict(it) for it in thrown]


def _thrown_among(batch: list[_Document]) -> list[_Document]:
    return [
        {"line": it["line"], "best_move": it["best_move"]}
        | {name: it["played"][name] for name in ("number", "seat", "move")}
        for it in batch
        if it["played"]["threw_win"]
    ]


def _position(
    entry: Entry, found: dict[int, Found], exhaustive: bool, lines: int | None
) -> dict[str, Any]:
    by_move = {move: _through(move, found.get(search)) for move, search in entry.moves or ()}
    if entry.search is None:
        finding = _best_of(list(by_move.values()), exhaustive)
    else:
        finding = found[entry.search].finding if entry.search in found else None

    searches = entry.searches()
    document = {
        "position": entry.position,
        "seat": entry.seat,
        "line": entry.line,
        "outcome": entry.outcome,
        "best_move": finding.pv[0] if finding and finding.pv else None,
        "depth": finding.depth if finding else 0,
        **_value(finding),
        "pending": not all(search in found and found[search].final for search in searches),
    }
    if entry.moves is not None:
        ranked = sorted(by_move.items(), key=lambda pair: (pair[1] is None, -_score(pair[1])))
        document["moves"] = [{"move": move, **_value(value)} for move, value in ranked]
    if entry.outcome and entry.moves:
        document["fills"], document["moves"] = document["moves"], []
    if lines:
        own = finding.lines or [finding] if finding else []
        best = document.get("moves") or [{"move": it.pv[0], **_value(it)} for it in own if it.pv]
        document["lines"] = best[:lines]
    if paces := [found[it].pace for it in searches if it in found and found[it].pace]:
        document |= {name: sum(getattr(it, name) for it in paces) for name in Pace._fields}
    if entry.played:
        number, move, search = entry.played
        value = _through(move, found.get(search))
        threw_win = _verdict(finding) == "win" and _verdict(value) in ("loss", "draw")
        played = {"number": number, "seat": entry.seat, "move": move, "threw_win": threw_win}
        document["played"] = played | _value(value)
    return document


def _through(move: str, found: Found | None) -> Finding | None:
    """A finding about the position after a move, as the value of that move."""
    if found is None:
        return None
    after = found.finding
    plies = None if after.plies is None else after.plies + 1
    score, pv = one_ply_earlier(after.score), (move, *after.pv)
    return after._replace(score=score, pv=pv, depth=after.depth + 1, plies=plies)


def _best_of(values: list[Finding | None], exhaustive: bool) -> Finding | None:
    """The position's value, claiming only as much as the moves valued so far can prove."""
    known = [value for value in values if value is not None]
    if not known:
        return None
    best = max(known, key=lambda value: (value.score, value.proved is None))
    all_known = len(known) == len(values)
    all_proved = all_known and all(value.proved for value in known)
    depth = min((v.depth for v in known if v.proved is None), default=best.depth)

    if best.proved == "win":
        exact = best.plies == 1 or (
            all_known and all(_wins_no_sooner(value, best.plies, exhaustive) for value in known)
        )
        return best if exact else best._replace(plies=None, score=PROVED)
    if not all_proved:
        return best._replace(
            proved=None, plies=None, score=max(best.score, 1 - PROVED), depth=depth
        )
    return best._replace(plies=None) if best.proved == "draw" else best


def _wins_no_sooner(value: Finding, plies: int | None, exhaustive: bool) -> bool:
    if plies is None:
        return False
    if value.proved in ("loss", "draw") or value.plies is not None:
        return True
    return exhaustive and value.depth >= plies - 1


def _value(finding: Finding | None) -> dict[str, Any]:
    if finding is None:
        return {"proved": None, "plies": None, "score": None, "pv": []}
    pv = list(finding.pv)
    return {"proved": finding.proved, "plies": finding.plies, "score": finding.score, "pv": pv}


def _score(finding: Finding | None) -> int:
    return finding.score if finding else 0


def _verdict(finding: Finding | None) -> str | None:
    return finding.proved if finding else None
