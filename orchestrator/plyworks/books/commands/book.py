"""`plyworks book`, and those of its commands that need only files."""

import sys
from contextlib import ExitStack
from typing import Annotated

import typer

from plyworks.books.commands import jobs as book_jobs
from plyworks.books.commands import options as book_options
from plyworks.inputs.where import Where, read_roster
from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, add_commands
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError
from plyworks_workers.host.paths import expanded


def verify(
    book: book_options.BookPath,
    rules: options.Rules = None,
    roster: options.Roster = None,
) -> None:
    """Check a book with the plain referee: a proof to the end of every game."""
    from plyworks.books.files import verification
    from plyworks_workers.books.file import Book

    with Book.open(book) as opened:
        own = opened.game.variant
        opened.require(
            Where(own.game, rules or own.rules, read_roster(roster) or own.roster).open_game()
        )
        verdict = verification.verify(opened)
    if options.invocation.json:
        print_json(verdict)
    if not verdict["ok"] or not options.invocation.json:
        from plyworks.books.view import verdict_text

        (show if verdict["ok"] else say)(verdict_text(book, verdict))
    raise typer.Exit(0 if verdict["ok"] else 1)


def probe(
    book: book_options.BookPath,
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
) -> None:
    """Look a position up. Moves alone start from the game's start, or else the first root."""
    from plyworks_workers.books.file import Book

    with Book.open(book) as opened:
        own = opened.game.variant
        where = Where(
            own.game, rules or own.rules, read_roster(roster) or own.roster, armies, position, moves
        )
        opened.require(where.open_game())
        if position is None and armies is None:
            where = where._replace(position=opened.default_start().text)
        reached = where.reached()
        found = opened.probe(reached)
    if options.invocation.json:
        print_json(found)
    else:
        from plyworks.books.view import probe_view

        show(*probe_view(reached, found))


def info(book: book_options.BookPath) -> None:
    """Summarise a book: how it was built, who wins from its roots, and its main lines."""
    from plyworks.books.files.summary import summarise_file
    from plyworks_workers.books.file import Book

    with Book.open(book) as opened:
        summary = summarise_file(opened)
    if options.invocation.json:
        print_json(summary)
    else:
        from plyworks.books.view import view

        show(*view(summary))


def merge(
    books: Annotated[list[str], typer.Argument(metavar="BOOK BOOK…", help="Two or more books.")],
    out: book_options.Out,
    overwrite: options.Overwrite = False,
) -> None:
    """Join books of the same game and rules, and back their values up again."""
    from plyworks.books.files import merging
    from plyworks.records import saving
    from plyworks_workers.books.file import Book

    if len(books) < 2:
        raise InputError("give at least two books to merge")
    saving.check_target(out, overwrite)
    with ExitStack() as stack:
        merged = merging.merge([stack.enter_context(Book.open(path)) for path in books])
    saving.save([merged.to_bytes()], out, overwrite)
    size, roots = len(merged.entries), len(merged.roots)
    if options.invocation.json:
        print_json({"out": out, "type": merged.type, "positions": size, "roots": roots})
    else:
        show(f"Wrote {out}: {size:,} positions, from {roots:,} root{'s' * (roots != 1)}.")


def export(
    book: book_options.BookPath,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FILE", help="Write here, and not to standard output."),
    ] = None,
    overwrite: options.Overwrite = False,
    openings: Annotated[
        int | None,
        typer.Option(metavar="N", help="Write up to N distinct openings, and not JSON Lines."),
    ] = None,
    plies: Annotated[
        int | None,
        typer.Option(metavar="N", help="The openings' length. By default, as short as will do."),
    ] = None,
    choice: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="balanced, hardest (to win), or auto for one then the other."
        ),
    ] = "auto",
) -> None:
    """Write every position as JSON Lines, or a suite of openings for tournaments."""
    from plyworks.books.files import exports
    from plyworks.books.files.openings import opening_suite
    from plyworks.records import saving
    from plyworks.records.endings import JSON_LINES, require_ending
    from plyworks_workers.books.file import Book

    out = None if out == "-" else out
    if openings is None:
        require_ending(out, "positions", JSON_LINES)
    else:
        require_ending(out, "openings", ("txt", "epd", "fen", "csv", "openings"))
    if openings is None and (plies is not None or choice != "auto"):
        raise InputError("--plies and --choice are for a suite of openings: add --openings N")
    with Book.open(book) as opened:
        if out is not None and saving.check_target(out, overwrite) == expanded(book).resolve():
            raise InputError(f"{out} is the book itself: choose another name")
        suite = None if openings is None else opening_suite(opened, openings, plies, choice)
        if suite is not None and len(suite) != openings:
            say(f"the book has only {len(suite):,} such openings")
        pieces = (
            exports.json_lines(opened) if suite is None else exports.opening_lines(opened, suite)
        )
        count = opened.about.positions if suite is None else len(suite)
        unit = "positions" if suite is None else "openings"
        if out is not None:
            saving.save(pieces, out, overwrite)
            if options.invocation.json:
                print_json({"out": out, unit: count})
            else:
                show(f"Wrote {out}: {count:,} {unit}.")
        elif not options.invocation.json:
            sys.stdout.buffer.writelines(pieces)
            sys.stdout.flush()
        elif suite is None:
            print_json({"positions": list(exports.entry_documents(opened))})
        else:
            print_json({"openings": [opening._asdict() for opening in suite]})


def register(app: typer.Typer) -> None:
    books = typer.Typer(help="Build, check and use opening books and proofs.", no_args_is_help=True)
    add_commands(
        books, "With a cluster", book_jobs.build, book_jobs.extend, book_jobs.fetch, shared=CLIENT
    )
    add_commands(books, "Without a cluster", verify, probe, info, merge, export)
    app.add_typer(books, name="book", rich_help_panel="Submit a job")
