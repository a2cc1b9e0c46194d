"""Writes a tournament's report: the result's blocks, each bot's faults, and the games to replay."""

import base64
import hashlib
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import asdict
from importlib.resources import files
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from plyworks.kinds.tournament.games_view import ending
from plyworks.kinds.tournament.report import report
from plyworks.kinds.tournament.stored import document, read_stored
from plyworks.kinds.tournament.view import present
from plyworks.present import html
from plyworks.present.blocks import Block, Link, line_chart, section
from plyworks.records.documents import GameDocument, line_of
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Cell, Game, Variant
from plyworks_engine.games import open_game

MOST_POSITIONS = 25_000

_MOST_GAMES_READ = 20_000
_MOST_LINES = 10  # A chart has so many colours.
_PACKAGE = "plyworks.kinds.tournament.page"


class Cause(NamedTuple):
    is_forfeit: bool
    reason: str
    detail: str  # This and the standard error are those of its first game.
    stderr: str
    games: list[int]  # Their indexes, once for each time.


def write_page(store: JobStore, job: JobRecord) -> bytes:
    settings = job.settings
    result, game = report(store, job), open_game(Variant(*settings["variant"]))
    stored = islice(read_stored(store, job.id), _MOST_GAMES_READ)
    games = [document(settings, *numbered) for numbered in stored]
    standings = result["standings"]
    faults = _gather_faults(standings, games)
    examples = {cause.games[0] for causes in faults.values() for cause in causes}
    script = _text("replay.js")

    templates = Environment(
        loader=PackageLoader(_PACKAGE, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    blocks = present(result)
    if games and "sprt" not in result:
        blocks.append(section("Points", _race([it["name"] for it in standings], games)))
    titles = [it["title"] for it in blocks if it["type"] == "section" and it["title"]]
    replays = _gather_replays(game, games, examples)
    page = templates.get_template("report.html.jinja").render(
        job=job,
        title=settings["title"] or job.title.replace(game.name, game.title, 1),
        game=game,
        result=result,
        contents={it: html.anchor(it) for it in titles},
        blocks=Markup(html.draw(blocks, _follow)),
        games_read=len(games),
        faults=faults,
        replays=replays,
        replayed={it["index"] for it in replays["games"]},
        style=Markup(_text("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode(errors="replace")


def _gather_faults(
    standings: Sequence[Mapping[str, Any]], games: Iterable[GameDocument]
) -> dict[str, list[Cause]]:
    """By name, for those that have any. Forfeits come first, and the most frequent of them."""
    causes: dict[str, dict[object, Cause]] = {it["name"]: {} for it in standings}
    for game in games:
        for kind in ("forfeits", "faults"):
            for fault in game.get(kind, ()):
                reason, detail, stderr = fault["reason"], fault["detail"], fault["stderr"]
                # A crash's last words tell one bug from another. Other details differ each time.
                mark = (detail, stderr.rpartition("\n")[2]) if reason == "crash" else ()
                new = Cause(kind == "forfeits", reason, detail, stderr, [])
                own = causes[game["players"][fault["seat"] - 1]]
                own.setdefault((kind, reason, mark), new).games.append(game["index"])
    return {
        name: sorted(own.values(), key=lambda it: (not it.is_forfeit, -len(it.games)))
        for name, own in causes.items()
        if own
    }


def _gather_replays(
    game: Game, games: Sequence[GameDocument], first: Container[int]
) -> dict[str, Any]:
    """Gives the page's script every board, since it knows no rules.

    It takes as many games as fit: those with the indexes in `first`, then from the last one back.
    A frame has the mover's seat, the notes, and each changed square's number and then its cell.
    A board that is a text adds its lines, which are kept among the notes.
    """
    cells: dict[Cell, int] = {}
    notes: dict[str, int] = {}
    replays: list[dict[str, Any]] = []
    room = MOST_POSITIONS
    for played in sorted(games, key=lambda it: (it["index"] not in first, -it["index"])):
        if (room := room - len(played["moves"]) - 1) < 0:
            break
        frames: list[list[Any]] = []
        shown: Sequence[Cell] = ()
        positions = line_of(game, played).positions
        for position in positions:
            diagram = position.diagram()
            now = list(chain.from_iterable(diagram.rows))
            changes = [
                number
                for place, (cell, before) in enumerate(zip_longest(now, shown[: len(now)]))
                if cell is not before and cell != before
                for number in (place, cells.setdefault(cell, len(cells)))
            ]
            lines = [notes.setdefault(it, len(notes)) for it in diagram.notes]
            seat = (position.outcome and position.outcome.winner) or position.seat
            text = [notes.setdefault(it, len(notes)) for it in diagram.text.splitlines()]
            frames.append([seat, lines, changes, *[text] * bool(text)])
            shown = now
        about = {key: played[key] for key in ("index", "players", "points")}
        about["moves"] = ChessFiles.of(game).san_line(positions[0], played["moves"])
        told = [line for line in ending(played) if not line.startswith("  | ")]
        about |= {"files": diagram.file_labels, "ranks": diagram.rank_labels}
        replays.append(about | {"is_slanted": diagram.is_slanted, "ending": told, "frames": frames})
    replays.sort(key=lambda it: it["index"])
    return {"cells": list(map(asdict, cells)), "notes": list(notes), "games": replays}


def _text(name: str) -> str:
    return files(_PACKAGE).joinpath(name).read_text(encoding="utf-8")


def _follow(link: Link) -> dict[str, str] | None:
    """The page's script narrows the replays down to the players that a link names."""
    if "players" not in link:
        return None
    player, opponent = link["players"][:2]
    return {"href": "#replays", "data-player": player, "data-opponent": opponent}


def _race(names: list[str], games: list[GameDocument]) -> Block:
    """The best players' points by the number of their own games."""
    totals: dict[str, list[float]] = {name: [0] for name in names[:_MOST_LINES]}
    for game in games:
        for name, points in zip(game["players"], game["points"], strict=True):
            if name in totals:
                totals[name].append(totals[name][-1] + points)
    series = {name: list(enumerate(it)) for name, it in totals.items()}
    return line_chart("Points, game by game", "games played", series)
