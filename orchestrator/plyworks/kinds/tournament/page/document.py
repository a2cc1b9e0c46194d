"""Puts the page together."""

import base64
import hashlib
from importlib.resources import files
from itertools import islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from plyworks.kinds.tournament.page.faults import gather_faults
from plyworks.kinds.tournament.page.replays import gather_replays
from plyworks.kinds.tournament.report import report
from plyworks.kinds.tournament.stored import document, read_stored
from plyworks.kinds.tournament.view import present
from plyworks.present import html
from plyworks.present.blocks import Block, Link, line_chart, section
from plyworks.records.documents import GameDocument
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

_MOST_GAMES_READ = 20_000
_MOST_LINES = 10  # A chart has so many colours.
_PACKAGE = "plyworks.kinds.tournament.page"


def write_page(store: JobStore, job: JobRecord) -> bytes:
    result, game = report(store, job), open_game(Variant(*job.settings["variant"]))
    stored = islice(read_stored(store, job.id), _MOST_GAMES_READ)
    games = [document(job.settings, *numbered) for numbered in stored]
    standings = result["standings"]
    faults = gather_faults(standings, games)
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
    replays = gather_replays(game, games, examples)
    page = templates.get_template("report.html.jinja").render(
        job=job,
        title=job.settings["title"] or job.title.replace(game.name, game.title, 1),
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
