"""Puts an analysis job's findings together into its result."""

from typing import Any

from plyworks.analysis.layout import CHUNK, Entry, Found, Pace
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.questions import Finding
from plyworks_engine.scores import PROVED, one_ply_earlier


def report(store: JobStore, job: JobRecord, part: slice | None = None) -> dict[str, Any]:
    """With `part`, only those positions are put together, which spares a large batch's memory."""
    settings = job.settings
    numbers = range(settings["entries"])
    # A review's thrown wins come from all its positions.
    narrowed = part and not settings["review"]
    entries = _entries(store, job, numbers[part] if part and narrowed else numbers)
    needed = {it.search for it in entries} | {s for it in entries for _, s in it.moves or ()}
    found: dict[int, Found] = {}
    for _, stored in store.outputs(job.id):
        found.update((it[0], Found.load(it)) for it in stored if not narrowed or it[0] in needed)
    if job.state != "running":
        found = {number: it._replace(pace=None) for number, it in found.items()}
    # Whether a finding's depth means that nothing is forced within it.
    exhaustive = settings["mode"] == "solve" or (
        settings["mode"] == "score" and settings["full_width"]
    )
    lines = settings.get("options", {}).get("lines")
    positions = [_position(entry, found, exhaustive, lines) for entry in entries]
    result = settings["about"] | {"search": settings["mode"], "positions": positions}
    if settings["review"]:
        result["thrown_wins"] = [
            {"line": it["line"], "best_move": it["best_move"]}
            | {name: it["played"][name] for name in ("number", "seat", "move")}
            for it in positions
            if it["played"]["threw_win"]
        ]
    if part:
        result["positions"] = positions if narrowed else positions[part]
        result |= {"skipped_positions": part.start, "total_positions": len(numbers)}
    return dict(result)


def _entries(store: JobStore, job: JobRecord, numbers: range) -> list[Entry]:
    starts = range(numbers.start - numbers.start % CHUNK, numbers.stop, CHUNK)
    return [
        Entry.load(stored)
        for start in starts
        for number, stored in enumerate(
            store.read_part(job.id, "input", f"entries:{start // CHUNK}"), start
        )
        if number in numbers
    ]


def _position(
    entry: Entry, found: dict[int, Found], exhaustive: bool, lines: int | None
) -> dict[str, Any]:
    by_move = {move: _through(move, found.get(search)) for move, search in entry.moves or ()}
    if entry.search is None:
        searches = [search for _, search in entry.moves or ()]
        finding = _best_of(list(by_move.values()), exhaustive)
    else:
        searches = [entry.search]
        finding = found[entry.search].finding if entry.search in found else None

    if entry.played:
        searches.append(entry.played.search)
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
