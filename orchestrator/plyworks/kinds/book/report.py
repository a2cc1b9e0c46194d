"""A book job's result: the book's size, how its roots stand, and its main lines."""

from typing import Any, cast

from plyworks.books import summary
from plyworks.inputs.where import own_roster
from plyworks.jobs.kind import totals
from plyworks.kinds.book.stored import StoredBook, why_outdated
from plyworks.players.analysts import analyst_keys
from plyworks.results import AboutTheGame, BookResult
from plyworks.store.jobs import JobRecord, JobStore
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game


def report(store: JobStore, job: JobRecord) -> BookResult:
    settings = job.settings
    game, stored_book = (
        open_game(Variant(*settings["variant"])),
        StoredBook(store.redis, job.id, settings),
    )
    size, names = stored_book.totals(), stored_book.roots()
    roots = [
        summary.Root(name.position, name.seat, it and it.values, it.nodes if it else 0)
        for name, it in zip(names, stored_book.standings(), strict=True)
    ]
    outdated = why_outdated(job.id, settings)  # Today's referee cannot follow its lines then.
    shown = [] if outdated else names[: summary.MAIN_LINES]
    first_roots = [game.parse_position(name.position) for name in shown]
    described = summary.describe_settings(settings["build"])
    return {
        **cast(AboutTheGame, {"game": game.name, **game.describe(), **own_roster(game)}),
        "type": settings["type"],
        "outdated": outdated,
        "base": _base(settings),
        "positions": size.positions,
        "proved_positions": size.proved,
        "complete": job.state == "done",
        "budget": described["budget"],
        "width": described["width"],
        "roots": summary.summarise_roots(roots),
        "main_lines": summary.main_lines(stored_book, first_roots),
        **totals(job),
        **cast(Any, analyst_keys(store, job)),
    }


def _base(settings: dict[str, Any]) -> dict[str, Any] | None:
    """The file that the job extends. Earlier releases kept no checksum of it."""
    again = settings.get("valued_again", False)
    base = {"checksum": settings.get("base_checksum"), "valued_again": again}
    base |= {"excerpt": True} if settings.get("excerpt") else {}
    return base if settings["base_positions"] or again else None
