"""The commands of `plyworks book` that keep, list, feed and drop standing books."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import Parameter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plyworks.inputs.book_names import is_book_name, names_a_job
from plyworks.store.errors import UnknownBookError
from plyworks.terminal import options
from plyworks.terminal.commands import model_options, more_options
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.client.cluster_book import ClusterBook

Name = Annotated[str, typer.Argument(metavar="NAME", help="The standing book's name.")]


def is_in_cluster(book: str) -> bool:
    """A file comes first. Anything else that has the form of a name or an ID is the cluster's."""
    return is_book_name(book) and not os.path.isfile(book)  # noqa: PTH113


@contextmanager
def in_cluster(book: str) -> Iterator[ClusterBook]:
    """For an argument that could have been a file."""
    try:
        yield handle(book)
    except UnknownBookError as error:
        raise error.reworded(f"there is no file {book}. It is also an {error}") from None


def games_source(games: str | None) -> Any:
    """What `--games` names: a job, or else a file."""
    is_job = games and names_a_job(games.lower()) and not os.path.exists(games)  # noqa: PTH110
    return options.invocation.client().job(games) if games and is_job else games


def handle(name: str) -> ClusterBook:
    from plyworks.client.cluster_book import ClusterBook

    return ClusterBook(options.invocation.client()._service, name)


def _keeping_options() -> Iterator[Parameter]:
    from plyworks.kinds.book.keeping import Keeping

    return model_options(Keeping, "Growth", without=["game", "base", "proof"])


@more_options(_keeping_options)
def keep(
    name: Name,
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="Needed only for a new book.")
    ] = None,
    base: Annotated[
        str | None, typer.Option("--from", metavar="BOOK", help="Begin with this book file.")
    ] = None,
    **given: Any,
) -> None:
    """Keep a book in the cluster, where it grows while workers are idle. Or change its bounds."""
    from plyworks.client.cluster_book import keep_book
    from plyworks.kinds.book.view import standing_blocks

    given |= {"game": game, "base": base, "games": games_source(given.get("games"))}
    kept = keep_book(options.invocation.client()._service, name, given)
    if options.invocation.json:
        print_json(kept)
    else:
        show(*standing_blocks(kept))


def queue(
    name: Name,
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    file: Annotated[
        str | None,
        typer.Option("--file", metavar="FILE", help="A position, moves or armies on each line."),
    ] = None,
) -> None:
    """Have a standing book add a position next."""
    from plyworks.kinds.book.view import queued_text

    queued = handle(name).queue(
        position, moves=moves, armies=armies, rules=rules, roster=roster, file=file
    )
    for note in queued["input_notes"]:
        say(note)
    if options.invocation.json:
        print_json(queued)
    else:
        show(queued_text(queued))


def list_books() -> None:
    """List the standing books."""
    from plyworks.kinds.book.view import shelf_table

    books = options.invocation.client().books()
    if options.invocation.json:
        print_json(books)
    else:
        show(shelf_table(books) if books else "There are no standing books.")


def drop(name: Name) -> None:
    """Remove a standing book for good. `book fetch` can write it to a file first."""
    if not is_book_name(name) and os.path.exists(name):  # noqa: PTH110
        raise InputError(f"{name} is a file, and this command removes only standing books")
    (book := handle(name)).drop()
    if options.invocation.json:
        print_json({"name": book.name, "dropped": True})
    else:
        show(f"Dropped the book {book.name}.")
