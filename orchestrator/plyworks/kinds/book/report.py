"""A book job's result: the book's size, how its roots stand, and its main lines."""

from typing import Any

from plyworks.books import summary
from plyworks.inputs.where import own_roster
from plyworks.kinds.book.stored import StoredBook, why_outdated
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game


def report(store: JobStore, job: JobRecord) -> dict[str, Any]:
    settings = job.settings
    game, shelf = (
        open_game(Variant(*settings["variant"])),
        StoredBook(store.redis, job.id, settings),
    )
    totals, names = shelf.totals(), shelf.roots()
    roots = [
        summary.Root(name.position, name.seat, it and it.values, it.nodes if it else 0)
        for name, it in zip(names, shelf.standings(), strict=True)
    ]
    outdated = why_outdated(job.id, settings)  # Today's referee cannot follow its lines then.
    shown = [] if outdated else names[: summary.MAIN_LINES]
    first_roots = [game.parse_position(name.position) for name in shown]
    return {
        "game": game.name,
        **game.describe(),
        **own_roster(game),
        "type": settings["type"],
        "outdated": outdated,
        "base": _base(settings),
        "positions": totals.positions,
        "proved_positions": totals.proved,
        "complete": job.state == "done",
        **summary.describe_settings(settings["build"]),
        "roots": summary.summarise_roots(roots),
        "main_lines": summary.main_lines(shelf, first_roots),
    }


def _base(settings: dict[str, Any]) -> dict[str, Any] | None:
    """The file that the job extends. Earlier releases kept no checksum of it."""
    again = settings.get("valued_again", False)
    base = {"checksum": settings.get("base_checksum"), "valued_again": again}
    return base if settings["base_positions"] or again else None
