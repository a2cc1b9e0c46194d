"""`plyworks book`, and those of its commands that need only files."""

from contextlib import ExitStack
from typing import Annotated

import typer

from plyworks.cli.books import jobs as book_jobs
from plyworks.cli.books import options as book_options
from plyworks.cli.books.export import export
from plyworks.inputs.where import Where, read_roster
from plyworks.records.notation import read_notation
from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, add_commands
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError


def verify(
    book: book_options.BookPath,
    rules: options.Rules = None,
    roster: options.Roster = None,
) -> None:
    """Check a book with the plain referee: a proof to the end of every game."""
    from plyworks.books import verification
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
        from plyworks.kinds.book.view import verdict_text

        (show if verdict["ok"] else say)(verdict_text(book, verdict))
    raise typer.Exit(0 if verdict["ok"] else 1)


def probe(
    book: book_options.BookPath,
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    match: options.MatchLength = None,
    notation: options.Notation = None,
) -> None:
    """Look a position up. Moves alone start from the game's start, or else the first root."""
    from plyworks.books import probing
    from plyworks_workers.books.file import Book

    written = read_notation(notation)
    with Book.open(book) as opened:
        where = Where(opened.game.name, rules, read_roster(roster), armies, position, moves)
        reached = probing.place_in(opened, where, match)
        found = probing.probe(opened, reached, written, probing.local_search())
    if options.invocation.json:
        print_json(found)
    else:
        from plyworks.kinds.book.view import probe_view

        show(*probe_view(reached, found, written))


def info(book: book_options.BookPath) -> None:
    """Summarise a book: how it was built, who wins from its roots, and its main lines."""
    from plyworks.books.summary import summarise_file
    from plyworks_workers.books.file import Book

    with Book.open(book, any_rules=True) as opened:
        summary = summarise_file(opened)
    if options.invocation.json:
        print_json(summary)
    else:
        from plyworks.kinds.book.view import view

        show(*view(summary))


def merge(
    books: Annotated[list[str], typer.Argument(metavar="BOOK BOOK…", help="Two or more books.")],
    out: book_options.Out,
    overwrite: options.Overwrite = False,
) -> None:
    """Join books of the same game, rules and weights, and back their values up again."""
    from plyworks.books import contents
    from plyworks.books import saving as replacing
    from plyworks.records import saving
    from plyworks_workers.books.file import Book

    if len(books) < 2:
        raise InputError("give at least two books to merge")
    saving.check_target(out, overwrite)
    as_read = replacing.file_checksum(out)
    with ExitStack() as stack:
        merged = contents.merge([stack.enter_context(Book.open(path)) for path in books])
    replacing.save_unless_changed(merged.to_bytes(), out, as_read)
    size, roots = len(merged.entries), len(merged.roots)
    if options.invocation.json:
        print_json({"out": out, "type": merged.type, "positions": size, "roots": roots})
    else:
        show(f"Wrote {out}: {size:,} positions, from {roots:,} root{'s' * (roots != 1)}.")


def register(app: typer.Typer) -> None:
    books = typer.Typer(help="Build, check and use opening books and proofs.", no_args_is_help=True)
    add_commands(
        books, "With a cluster", book_jobs.build, book_jobs.extend, book_jobs.fetch, shared=CLIENT
    )
    add_commands(books, "Without a cluster", verify, probe, info, merge, export)
    app.add_typer(books, name="book", rich_help_panel="Submit a job")
