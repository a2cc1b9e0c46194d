"""The `plyworks book` commands that need a cluster: build, extend and fetch."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plyworks.books.commands import options as book_options
from plyworks.records.saving import check_target, stamp
from plyworks.terminal import options
from plyworks.terminal.commands import job_options
from plyworks.terminal.following import await_end, print_job, print_result
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.gateway.job import Job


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

    with Book.open(book) as opened:
        game = opened.game.name
    _run(game, out or book, overwrite or not out, detach, base=book, **given)


def fetch(
    job_id: options.JobId,
    out: book_options.Out,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a job's book as it stands, also while the job runs or is paused."""
    from plyworks_workers.books.file import Book

    check_target(out, overwrite)
    job = options.invocation.client().job(job_id)
    state = next(job.watch())["state"]
    job.save_book(out, overwrite=overwrite)
    with Book.open(out) as book:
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
    from plyworks.books.request import book_request

    if out is not None:
        check_target(out, overwrite)
    base = arguments.get("base")
    as_read = base and stamp(base)
    client = options.invocation.client()
    names_a_job = games and re.fullmatch("[0-9a-fA-F]{12}|last", games) and not Path(games).exists()
    source = client.job(games) if games and names_a_job else games
    job = book_request(game, games=source, **arguments).send(client.submit)
    say(f"job {job.id}")
    later = _fetch_command(job, out, overwrite)
    if detach:
        say(f"No file is written yet: {later} writes the book.")
        print_job(job.status())
        return

    await_end(job, f"{later} writes the book.")
    status = job.status()
    if status["state"] == "done" and out is not None:
        try:
            # Another command may have extended it meanwhile, and nobody asked to lose that.
            if out == base and stamp(out) not in (None, as_read):
                raise InputError(f"{out} was written while the job ran, and is left as it is")
            job.save_book(out, overwrite=overwrite)
        except InputError as error:
            elsewhere = _fetch_command(job, None, overwrite=False)
            raise InputError(f"{error}. The job keeps its book: {elsewhere} writes it") from None
        status["result"]["out"] = out
    elif status["result"]["positions"]:
        say(f"No file was written: {later} writes the book as it stands.")
    print_result(status)


def _fetch_command(job: Job, out: str | None, overwrite: bool) -> str:
    target = shlex.quote(out or "BOOK") + " --overwrite" * overwrite
    return f"`plyworks book fetch {job.id} --out {target}`"
