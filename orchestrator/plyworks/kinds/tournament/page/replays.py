"""Games as the page's script steps through them. It knows no rules, so it is given every board."""

from collections.abc import Container, Sequence
from dataclasses import asdict
from typing import Any

from plyworks.kinds.tournament.games_view import ending
from plyworks.records.documents import GameDocument, line_of
from plyworks_engine.api.diagram import Cell
from plyworks_engine.api.game import Game

MOST_POSITIONS = 25_000


def gather_replays(
    game: Game, games: Sequence[GameDocument], first: Container[int]
) -> dict[str, Any]:
    """As many as fit: those with the indexes in `first`, and then from the last one back.

    A frame has the mover's seat, the notes, and each changed square's number and then its cell.
    """
    cells: dict[Cell, int] = {}
    notes: dict[str, int] = {}
    replays: list[dict[str, Any]] = []
    room = MOST_POSITIONS
    for document in sorted(games, key=lambda it: (it["index"] not in first, -it["index"])):
        if (room := room - len(document["moves"]) - 1) < 0:
            break
        frames: list[list[Any]] = []
        shown: dict[int, int] = {}
        for position in line_of(game, document).positions:
            diagram = position.diagram()
            squares = (cell for row in diagram.rows for cell in row)
            now = {place: cells.setdefault(it, len(cells)) for place, it in enumerate(squares)}
            changes = [it for change in sorted(now.items() - shown.items()) for it in change]
            lines = [notes.setdefault(it, len(notes)) for it in diagram.notes]
            seat = (position.outcome and position.outcome.winner) or position.seat
            frames.append([seat, lines, changes])
            shown = now
        about = {key: document[key] for key in ("index", "players", "moves", "points")}
        told = [line for line in ending(document) if not line.startswith("  | ")]
        replays.append(about | {"ending": told, "files": diagram.file_labels, "frames": frames})
    replays.sort(key=lambda it: it["index"])
    return {"cells": list(map(asdict, cells)), "notes": list(notes), "games": replays}
