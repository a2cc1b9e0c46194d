"""The `plyworks book` commands that need a cluster: build, extend and fetch."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plyworks.cli.books import options as book_options
from plyworks.records.saving import check_target
from plyworks.terminal import options
from plyworks.terminal.commands import job_options
from plyworks.terminal.following import await_end, print_job, print_result
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.client.job import Job


@job_options("book", "Growth", without=["base"])
def build(
    game: options.GameName,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="BOOK", help="Without it, the book stays in the job."),
    ] = None,
    overwrite: options.Overwrite = False,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Build an opening book or a proof, from one position or from many."""
    _run(game, out, overwrite, detach, **given)


@job_options("book", "Growth", without=["game", "base", "proof"])
def extend(
    book: book_options.BookPath,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="BOOK", help="Write here, and leave BOOK as it is."),
    ] = None,
    overwrite: options.Overwrite = False,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Continue a book in place, with its own settings unless others are given."""
    from plyworks_workers.books.file import Book

    with Book.open(book, any_rules=True) as opened:
        game = opened.game.name
    _run(game, out or book, overwrite or not out, detach, base=book, **given)


def fetch(
    job_id: options.JobId,
    out: book_options.Out,
    overwrite: options.Overwrite = False,
    replacing: Annotated[
        str | None,
        typer.Option(metavar="CHECKSUM", help="Replace that file only if it is still this one."),
    ] = None,
) -> None:
    """Write a job's book as it stands, also while the job runs or is paused."""
    from plyworks_workers.books.file import Book

    check_target(out, overwrite or bool(replacing))
    job = options.invocation.client().job(job_id)
    state = _save(job, out, overwrite, replacing)
    with Book.open(out, any_rules=True) as book:
        about = book.about
    if options.invocation.json:
        facts = {"type": about.type, "positions": about.positions}
        complete = state == "done"
        print_json({"id": job.id, "state": state, "out": out, **facts, "complete": complete})
    else:
        so_far = "" if state == "done" else f" so far (the job is {state})"
        show(f"Wrote {out}: {about.positions:,} positions{so_far}.")


def _run(
    game: str,
    out: str | None,
    overwrite: bool,
    detach: bool,
    games: str | None = None,
    **arguments: Any,
) -> None:
    from plyworks.books.saving import SparedBookError, file_checksum
    from plyworks.submitting.book import book_request

    # --overwrite covers the file as it is now, and not what is written while the job runs.
    replacing = None if out is None else file_checksum(check_target(out, overwrite))
    client = options.invocation.client()
    names_a_job = games and re.fullmatch("[0-9a-fA-F]{12}|last", games) and not Path(games).exists()
    source = client.job(games) if games and names_a_job else games
    job = book_request(game, games=source, **arguments).send(client.submit)
    say(f"job {job.id}")
    later = _fetch_command(job, out, replacing)
    if detach:
        say(f"No file is written yet: {later} writes the book.")
        print_job(job.status())
        return

    await_end(job, f"{later} writes the book.")
    status = job.status()
    if status["state"] == "done" and out is not None:
        try:
            _save(job, out, False, replacing)
        except SparedBookError:
            raise
        except InputError as error:
            elsewhere = _fetch_command(job, None, None)
            raise InputError(f"{error}. The job keeps its book: {elsewhere} writes it") from None
        status["result"]["out"] = out
    elif status["result"]["positions"]:
        say(f"No file was written: {later} writes the book as it stands.")
    print_result(status)


def _save(job: Job, out: str, overwrite: bool, replacing: str | None) -> str:
    """Returns the state that the job was in."""
    from plyworks.books.saving import save_jobs_book

    state, kept = save_jobs_book(job, out, overwrite, replacing)
    if kept:
        say(f"The book with its earlier values is kept as {kept}.")
    return state


def _fetch_command(job: Job, out: str | None, replacing: str | None) -> str:
    target = shlex.quote(out or "BOOK") + (f" --replacing {replacing}" if replacing else "")
    return f"`plyworks book fetch {job.id} --out {target}`"
