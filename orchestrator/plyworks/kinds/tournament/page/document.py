"""Puts the page together."""

import base64
import hashlib
from importlib.resources import files
from itertools import islice
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from plyworks.kinds.tournament.games_view import endings_summary
from plyworks.kinds.tournament.page import plots
from plyworks.kinds.tournament.page.faults import gather_faults
from plyworks.kinds.tournament.page.replays import gather_replays
from plyworks.kinds.tournament.report import report
from plyworks.kinds.tournament.stored import document, read_stored
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

_MOST_GAMES_READ = 20_000
_WIDEST_CROSSTABLE = 40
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
    templates.filters["figure"] = _figure
    replays = gather_replays(game, games, examples)
    page = templates.get_template("report.html.jinja").render(
        job=job,
        title=job.settings["title"] or job.title.replace(game.name, game.title, 1),
        game=game,
        result=result,
        summary=endings_summary(result),
        games_read=len(games),
        crossed=standings[:_WIDEST_CROSSTABLE],
        met={(it["name"], it["opponent"]): it for it in result["crosstable"]},
        ratings=plots.rating_bars(standings),
        race=plots.race(standings, games),
        course=plots.sprt_course(result["sprt"]) if "sprt" in result else None,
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


def _figure(value: Any, form: str = "") -> str:
    if value is None:
        return "–"
    return format(value, form) if form else f"{value:,.2f}".rstrip("0").rstrip(".")
