"""`plyworks book`: the commands that build, check, probe, merge and export books."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from plyworks.cli import standing_books as standing
from plyworks.inputs.where import Where, read_roster
from plyworks.records.notation import Notation, read_notation
from plyworks.records.saving import JSON_LINES, check_target, ending_of, require_ending
from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, add_commands, job_options
from plyworks.terminal.following import await_end, print_job, print_result
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded

if TYPE_CHECKING:
    from plyworks.client.job import Job
    from plyworks.inputs.text_files import FilePath
    from plyworks_engine.api.game import Game
    from plyworks_workers.books.file import Book


BookPath = Annotated[str, typer.Argument(metavar="BOOK", help="A book file.")]
AnyBook = Annotated[
    str,
    typer.Argument(
        metavar="BOOK", help="A book file, or else a standing book's name or a book job's ID."
    ),
]
Out = Annotated[str, typer.Option("--out", "-o", metavar="BOOK", help="The file to write.")]

_ENDINGS = {
    "positions": (*JSON_LINES, "bin"),
    "openings": ("txt", "epd", "fen", "csv", "openings"),
    "variations": ("txt",),
    "puzzles": ("txt", "html", "htm"),
}
_TAKEN_BY = {
    "plies": ("openings", "variations", "puzzles"),
    "choice": ("openings",),
    "notation": ("variations", "puzzles"),
    "position": ("variations",),
    "moves": ("variations",),
}
_FLAGS = {"openings": "--openings N", "variations": "--tree", "puzzles": "--puzzles N"}


class _Export(NamedTuple):
    count: int  # type: ignore[assignment]
    pieces: Iterable[bytes]
    documents: Callable[[], list[Any]]  # The same for --json.


def _number(text: str) -> Any:
    return typer.Option(metavar="N", help=text)


def export(
    book: AnyBook,
    out: Annotated[
        str | None,
        typer.Option("--out", "-o", metavar="FILE", help="Write here, and not to standard output."),
    ] = None,
    overwrite: options.Overwrite = False,
    openings: Annotated[int | None, _number("Write up to N distinct openings.")] = None,
    tree: Annotated[bool, typer.Option("--tree", help="Write a tree of variations.")] = False,
    puzzles: Annotated[int | None, _number("Write up to N puzzles, as text or .html.")] = None,
    plies: Annotated[
        int | None, _number("The openings' length, the tree's depth or the longest puzzle.")
    ] = None,
    choice: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="balanced, hardest (to win), or auto for one then the other."
        ),
    ] = "auto",
    notation: options.Notation = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
) -> None:
    """Write a book as JSON Lines or Polyglot (.bin), or as openings, variations or puzzles."""
    from plyworks.records import saving

    out = None if out == "-" else out
    forms = {"openings": openings, "variations": tree or None, "puzzles": puzzles}
    unit, *others = [name for name, it in forms.items() if it is not None] or ["positions"]
    if others:
        raise InputError(f"{_FLAGS[unit]} and {_FLAGS[others[0]]} cannot go together: choose one")
    require_ending(out, unit, _ENDINGS[unit])
    given = {"plies": plies, "choice": None if choice == "auto" else choice, "notation": notation}
    for name, value in (given | {"position": position, "moves": moves}).items():
        if value is not None and unit not in _TAKEN_BY[name]:
            flags = " or ".join(_FLAGS[it] for it in _TAKEN_BY[name])
            raise InputError(f"--{name} is for another kind of export: add {flags}")
    written = read_notation(notation)

    is_text = ending_of(out) != "epd" and (out is not None or not options.invocation.json)
    if unit in ("openings", "variations") and is_text and standing.is_in_cluster(book):
        if tree:
            made = _from_the_cluster(book, "tree.txt", **given, position=position, moves=moves)
        else:
            made = _from_the_cluster(book, "openings.txt", **given, count=openings)
        _deliver(made, unit, openings, out, overwrite)
        return
    with _as_a_file(book) as opened:
        if out is not None and saving.check_target(out, overwrite) == expanded(book).resolve():
            raise InputError(f"{out} is the book itself: choose another name")
        if openings is not None:
            made = _openings(opened, openings, plies, choice, ending_of(out) == "epd")
        elif puzzles is not None:
            made = _puzzles(opened, puzzles, plies, written, ending_of(out) in ("html", "htm"))
        elif tree:
            made = _tree(opened, position, moves, plies, written)
        elif ending_of(out) == "bin":
            made = _polyglot(opened)
        else:
            made = _positions(opened)
        _deliver(made, unit, openings or puzzles, out, overwrite, opened.fingerprint)


def _deliver(
    made: _Export,
    unit: str,
    wanted: int | None,
    out: str | None,
    overwrite: bool,
    fingerprint: str | None = None,
) -> None:
    from plyworks.records import saving

    if made.count < (wanted or 0):
        say(f"the book has only {made.count:,} such {unit}")
    if out is not None:
        saving.save(made.pieces, out, overwrite)
        if options.invocation.json:
            print_json({"out": out, unit: made.count})
        else:
            show(f"Wrote {out}: {made.count:,} {unit}.")
    elif options.invocation.json:
        print_json({unit: made.documents(), "fingerprint": fingerprint})
    else:
        sys.stdout.buffer.writelines(made.pieces)
        sys.stdout.flush()


def _from_the_cluster(book: str, name: str, **given: object) -> _Export:
    """A tree or openings, for which the cluster reads only the positions that they need."""
    with standing.in_cluster(book) as remote:
        content = b"".join(remote.job.download(name, **given))
    lines = [it.lstrip() for it in content.splitlines()]
    count = sum(it.startswith(b"[") if name == "tree.txt" else it[:1] != b"#" for it in lines)
    return _Export(count, [content], list)


@contextmanager
def _as_a_file(book: str) -> Iterator[Book]:
    """A book in the cluster is fetched for the time being."""
    from tempfile import TemporaryDirectory

    from plyworks_workers.books.file import Book

    with ExitStack() as stack:
        path: str | Path = book
        if standing.is_in_cluster(book):
            path = Path(stack.enter_context(TemporaryDirectory())) / "book"
            with standing.in_cluster(book) as remote:
                remote.save(path)
        yield stack.enter_context(Book.open(path, book))


def _positions(book: Book) -> _Export:
    from plyworks.books.exports import entry_documents, json_lines

    return _Export(book.about.positions, json_lines(book), lambda: list(entry_documents(book)))


def _polyglot(book: Book) -> _Export:
    from plyworks.books.polyglot import polyglot

    made = polyglot(book)
    return _Export(made.positions, made.pieces, list)


def _openings(book: Book, count: int, plies: int | None, choice: str, is_epd: bool) -> _Export:
    from plyworks.books.exports import epd_lines, opening_lines, opening_suite
    from plyworks_engine.api.capabilities import ChessFiles

    suite = opening_suite(book, count, plies, choice)
    is_epd = is_epd and ChessFiles.of(book.game).has_chess_files()
    lines = epd_lines(suite) if is_epd else opening_lines(book, suite)
    return _Export(len(suite), lines, lambda: [it._asdict() for it in suite])


def _puzzles(
    book: Book, count: int, plies: int | None, notation: Notation, is_page: bool
) -> _Export:
    from plyworks.books.exports import text_lines
    from plyworks.books.puzzles import as_html, as_text, choose_puzzles

    chosen = choose_puzzles(book, count, plies)
    lines = (as_html if is_page else as_text)(book, chosen, notation)
    return _Export(len(chosen), text_lines(lines), lambda: [it._asdict() for it in chosen])


def _tree(
    book: Book, position: str | None, moves: str | None, plies: int | None, notation: Notation
) -> _Export:
    from tempfile import SpooledTemporaryFile

    from plyworks.books.exports import text_lines
    from plyworks.books.probing import place_in
    from plyworks.books.tree import tree_lines
    from plyworks_engine.api.match_position import round_of

    where = Where(book.game.name, position=position, moves=moves)
    start = round_of(place_in(book, where)) if position or moves else None
    lines = tree_lines(book, start, plies, notation)
    spool = SpooledTemporaryFile(2**20, "w+", encoding="utf-8")  # noqa: SIM115
    count = 0
    for line in lines:
        count += line.lstrip().startswith("[")
        print(line, file=spool)

    def written() -> Iterator[str]:
        with spool:
            spool.seek(0)
            yield from (line.removesuffix("\n") for line in spool)

    variations = (line for line in written() if line.lstrip().startswith("["))
    return _Export(count, text_lines(written()), lambda: list(variations))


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
    book: BookPath,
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
    name: Annotated[
        str, typer.Argument(metavar="NAME|ID", help="A standing book's name, or a book job's ID.")
    ],
    out: Out,
    overwrite: options.Overwrite = False,
    replacing: Annotated[
        str | None,
        typer.Option(metavar="CHECKSUM", help="Replace that file only if it is still this one."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="BOOK", help="The large book that the job adds to, if not --out."),
    ] = None,
    additions: Annotated[
        bool, typer.Option("--additions", help="Write only the lines that such a job has.")
    ] = False,
) -> None:
    """Write a job's book as it stands, also while the job runs or is paused."""
    from plyworks_workers.books.file import Book

    check_target(out, overwrite or bool(replacing))
    job = standing.handle(name).job
    if base and additions:
        raise InputError("--base and --additions cannot go together: choose one")
    state = _save(job, out, overwrite, replacing, base, additions)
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
    from plyworks.kinds.book.fetching import other_than
    from plyworks.submitting.book import book_request

    # --overwrite covers the file as it is now, and not what is written while the job runs.
    replacing = None if out is None else file_checksum(check_target(out, overwrite))
    client = options.invocation.client()
    source = standing.games_source(games)
    job = book_request(game, games=source, **arguments).send(client.submit)
    say(f"job {job.id}")
    base = other_than(out, arguments.get("base")) if out else None
    later = _fetch_command(job, out, replacing, base)
    if detach:
        say(f"No file is written yet: {later} writes the book.")
        print_job(job.status())
        return

    await_end(job, f"{later} writes the book.")
    status = job.status()
    if status["state"] == "done" and out is not None:
        try:
            _save(job, out, False, replacing, base)
        except SparedBookError:
            raise
        except InputError as error:
            elsewhere = _fetch_command(job, None, None, arguments.get("base"))
            raise InputError(f"{error}. The job keeps its book: {elsewhere} writes it") from None
        status["result"]["out"] = out
    elif status["result"]["positions"]:
        say(f"No file was written: {later} writes the book as it stands.")
    print_result(status)


def _save(
    job: Job[Any],
    out: str,
    overwrite: bool,
    replacing: str | None,
    base: FilePath | None,
    additions: bool = False,
) -> str:
    """Returns the state that the job was in."""
    from plyworks.kinds.book.fetching import save_jobs_book

    state, kept = save_jobs_book(job, out, overwrite, replacing, base, additions)
    if kept:
        say(f"The book with its earlier values is kept as {kept}.")
    return state


def _fetch_command(job: Job, out: str | None, replacing: str | None, base: FilePath | None) -> str:
    target = shlex.quote(out or "BOOK") + (f" --replacing {replacing}" if replacing else "")
    if base and job.snapshot()["result"]["base"].get("excerpt"):
        target += f" --base {shlex.quote(str(base))}"
    return f"`plyworks book fetch {job.id} --out {target}`"


def verify(
    book: AnyBook,
    rules: options.Rules = None,
    roster: options.Roster = None,
) -> None:
    """Check a book with the plain referee: a proof to the end of every game."""
    from plyworks.books import verification

    with _as_a_file(book) as opened:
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
    book: AnyBook,
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    match: options.MatchLength = None,
    notation: options.Notation = None,
) -> None:
    """Look a position up. Moves alone start from the game's start, or else the first root."""
    written = read_notation(notation)
    found: Mapping[str, Any]
    if standing.is_in_cluster(book):
        where = {"moves": moves, "armies": armies, "rules": rules, "roster": roster}
        with standing.in_cluster(book) as remote:
            found = remote.probe(position, **where, match=match, notation=written)
        game = None if options.invocation.json else _game_of(found)
    else:
        from plyworks.books import probing
        from plyworks_workers.books.file import Book

        with Book.open(book) as opened:
            place = Where(opened.game.name, rules, read_roster(roster), armies, position, moves)
            reached = probing.place_in(opened, place, match)
            found = probing.probe(opened, reached, written, probing.local_search())
        game = reached.game
    if options.invocation.json:
        print_json(found)
    else:
        from plyworks.kinds.book.view import present_probe

        show(*present_probe(found, game, written))


def _game_of(found: Mapping[str, Any]) -> Game | None:
    """None if only the server has that game."""
    try:
        return Where(found["game"], found.get("rules"), found.get("roster_text")).open_game()
    except InputError:
        return None


def info(book: AnyBook) -> None:
    """Summarise a book: how it was built, who wins from its roots, and its main lines."""
    summary: Mapping[str, Any]
    if standing.is_in_cluster(book):
        with standing.in_cluster(book) as remote:
            summary = remote.info()
    else:
        from plyworks.books.summary import summarise_file
        from plyworks_workers.books.file import Book

        with Book.open(book, any_rules=True) as opened:
            summary = summarise_file(opened)
    if options.invocation.json:
        print_json(summary)
    else:
        from plyworks.kinds.book.view import present

        show(*present(summary))


def merge(
    books: Annotated[list[str], typer.Argument(metavar="BOOK BOOK…", help="Two or more books.")],
    out: Out,
    overwrite: options.Overwrite = False,
) -> None:
    """Join books of the same game, rules, and weights or engine, and back their values up again."""
    from plyworks.books import contents
    from plyworks.books.saving import file_checksum
    from plyworks.kinds.book.fetching import save_merged
    from plyworks.records import saving
    from plyworks_workers.books.file import Book

    if len(books) < 2:
        raise InputError("give at least two books to merge")
    saving.check_target(out, overwrite)
    as_read = file_checksum(out)
    with ExitStack() as stack:
        merged = contents.merge([stack.enter_context(Book.open(path)) for path in books])
    save_merged(merged, out, as_read)
    size, roots = len(merged.entries), len(merged.roots)
    if options.invocation.json:
        print_json({"out": out, "type": merged.type, "positions": size, "roots": roots})
    else:
        show(f"Wrote {out}: {size:,} positions, from {roots:,} root{'s' * (roots != 1)}.")


def register(app: typer.Typer) -> None:
    books = typer.Typer(help="Build, check and use opening books and proofs.", no_args_is_help=True)
    add_commands(books, "With a cluster", build, extend, fetch, shared=CLIENT)
    add_commands(books, "Standing books", standing.keep, standing.queue, shared=CLIENT)
    add_commands(books, "Standing books", standing.list_books, shared=CLIENT, name="list")
    add_commands(books, "Standing books", standing.drop, shared=CLIENT)
    add_commands(books, "A file needs no cluster", verify, probe, info, export, shared=CLIENT)
    add_commands(books, "A file needs no cluster", merge)
    app.add_typer(books, name="book", rich_help_panel="Submit a job")
