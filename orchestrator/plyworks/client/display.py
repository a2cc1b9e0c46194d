"""Results in pandas and in notebooks."""

from collections.abc import Iterable, Mapping
from typing import Any

from plyworks import kinds
from plyworks.present import html
from plyworks.present.blocks import Block, facts, note, span
from plyworks.records.frames import data_frame, rows_of
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

MOST_POSITIONS = 40  # A notebook shows so many of an analysis's positions.

# A result does not name its kind, so `show` takes the first kind whose key it has.
_TELLING_KEYS = {
    "search": "analyse",
    "main_lines": "book",
    "is_precise": "league",
    "standings": "tournament",
    "paths": "tune",
    "improved": "train",
    "identical": "replay",
    "seat_wins": "selfplay",
}


def to_pandas(
    result: Mapping[str, Any] | Iterable[Mapping[str, Any]], table: str | None = None
) -> Any:
    """A data frame of a result's main table, or of one such as "moves" or "crosstable".

    It also takes a book's probe, and any list of documents, such as `job.games()`.
    """
    return data_frame(rows_of(result, table))


def show(result: Mapping[str, Any]) -> object:
    """What a notebook draws for a result, a job's document or a book's probe."""
    if "progress" in result:
        return _Drawing(job_html(result))
    if "open_jobs" in result and "standings" in result:
        from plyworks.kinds.league.view import present_league

        return _Drawing(html.draw(present_league(result)))
    if "in_book" in result:
        return _Drawing(html.draw(_probe_blocks(result)))
    if kind := next((kind for key, kind in _TELLING_KEYS.items() if key in result), None):
        return _Drawing(html.draw(_result_blocks(kind, result)))
    # Anything else, such as the verdict of a verification, is shown key by key.
    rows = [(name, str(it)) for row in rows_of(result, None) for name, it in row.items()]
    return _Drawing(html.draw([facts(*rows)]))


def job_html(job: Mapping[str, Any]) -> str:
    progress = "" if job["state"] == "done" else ", {done:,} of {total:,}".format(**job["progress"])
    state = f": job {job['id']}, {job['state']}{progress}"
    blocks: list[Block] = [note(span(job["title"], "strong"), state)]
    blocks += [note(job["error"], tone="bad")] if job["error"] else []
    blocks += _result_blocks(job["kind"], job["result"]) if job["result"] else []
    return html.draw(blocks)


def _result_blocks(kind: str, result: Mapping[str, Any]) -> list[Block]:
    if isinstance(listed := result.get("positions"), list):
        result = {"total_positions": len(listed), **result, "positions": listed[:MOST_POSITIONS]}
    notes = [*result.get("input_notes", ())]
    notes += [f"Fingerprint {result['fingerprint']}."] if result.get("fingerprint") else []
    return [*kinds.present(kind, result), *map(note, notes)]


def _probe_blocks(found: Mapping[str, Any]) -> list[Block]:
    from plyworks.kinds.book.view import present_probe

    # A probe of a book with its own roster does not hold that roster, so it goes without a board.
    game = open_game(Variant(found["game"], found.get("rules"), found.get("roster_text")))
    is_drawable = game.describe().get("roster") == found.get("roster")
    is_in_words = "pv_words" in found
    return present_probe(
        found, game if is_drawable else None, "players" if is_in_words else "squares"
    )


class _Drawing:
    def __init__(self, html: str) -> None:
        self._html = html

    def __repr__(self) -> str:
        return "<a drawing for a notebook>"

    def _repr_html_(self) -> str:
        return self._html
