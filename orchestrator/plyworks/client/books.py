"""Saved books, without a cluster."""

from collections.abc import Iterator
from typing import Any, Self, cast

from plyworks.books import exports, polyglot, probing, puzzles, tree
from plyworks.books.exports import opening_suite
from plyworks.books.openings import DEFAULT_COUNT
from plyworks.books.summary import summarise_file
from plyworks.books.verification import verify
from plyworks.client.positions import Moves, Position, where_of
from plyworks.inputs.plain_values import plain
from plyworks.inputs.text_files import FilePath
from plyworks.inputs.where import Where
from plyworks.records.notation import read_notation
from plyworks.records.saving import check_target, save
from plyworks.results import Probe
from plyworks_engine.api import game as referee
from plyworks_engine.api.match_position import round_of
from plyworks_engine.errors import InputError
from plyworks_workers.books import file
from plyworks_workers.books.lookup import name_variant
from plyworks_workers.host.environment import expanded


class Book:
    """A book or a proof in a file. Its methods are the commands of `plyworks book`."""

    def __init__(self, path: FilePath) -> None:
        self._file = file.Book.open(path, any_rules=True)
        self._path = expanded(path).resolve()
        self._search = probing.local_search()

    def probe(
        self,
        position: str | Position | None = None,
        *,
        moves: Moves | None = None,
        armies: str | None = None,
        match: str | None = None,
        notation: str = "squares",
    ) -> Probe:
        """What the book says there. Moves alone start from the game's start, or the first root."""
        reached = self._place(position, moves, armies, match)
        found = probing.probe(self._book, reached, read_notation(notation), self._search)
        return cast(Probe, found)

    def info(self) -> dict[str, Any]:
        """How it was built, who wins from its roots, and its main lines."""
        return summarise_file(self._file)

    def verify(self) -> dict[str, Any]:
        """`ok`, or the `problem` that the plain referee finds."""
        return verify(self._book)

    def entries(self) -> Iterator[dict[str, Any]]:
        """Every position, with the values of its moves."""
        return exports.entry_documents(self._book)

    def openings(
        self, count: int = DEFAULT_COUNT, *, plies: int | None = None, choice: str = "auto"
    ) -> list[dict[str, Any]]:
        """Distinct openings, each with a `line` that a tournament's `openings` take."""
        return [
            it._asdict() for it in opening_suite(self._book, plain(count), plain(plies), choice)
        ]

    def tree(
        self,
        position: str | Position | None = None,
        *,
        moves: Moves | None = None,
        plies: int | None = None,
        notation: str = "squares",
    ) -> str:
        """The variations from there, or else from each root, as text."""
        is_placed = position is not None or moves is not None
        start = round_of(self._place(position, moves)) if is_placed else None
        return "\n".join(tree.tree_lines(self._book, start, plies, read_notation(notation)))

    def puzzles(
        self, count: int = puzzles.DEFAULT_COUNT, *, plies: int | None = None
    ) -> list[dict[str, Any]]:
        """Proved wins of up to `plies`: each `position`, its `winning_moves` and `lines`."""
        return [
            it._asdict() for it in puzzles.choose_puzzles(self._book, plain(count), plain(plies))
        ]

    def save_polyglot(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes a chess book in the Polyglot format. The file appears whole, or not at all."""
        pieces = polyglot.polyglot(self._book).pieces
        if check_target(path, overwrite) == self._path:
            raise InputError(f"{path} is the book itself: choose another name")
        save(pieces, path, overwrite)

    def close(self) -> None:
        """Lets go of the file, as the end of a `with` block does."""
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._file.about.positions

    def __contains__(self, position: str | Position) -> bool:
        return self._book.best_move(round_of(self._place(position, None))) is not None

    def __repr__(self) -> str:
        return f"<Book {self._file.name!r} for {name_variant(self._file.game)}>"

    def _repr_html_(self) -> str:
        from plyworks.kinds.book.view import present
        from plyworks.present.html import draw

        return draw(present(self.info()))

    @property
    def _book(self) -> file.Book:
        """For whatever reads its values."""
        self._file.require_same_rules()
        return self._file

    def _place(
        self,
        position: str | Position | None,
        moves: Moves | None,
        armies: str | None = None,
        match: str | None = None,
    ) -> referee.Position:
        if isinstance(position, Position):
            self._book.require(position._state.game)
        elif isinstance(position, str) and moves is armies is None:  # The usual case, kept quick.
            return probing.place_in(
                self._book, Where(self._file.game.name, position=position), match
            )
        given = {"game": self._book.game.name, "position": position, "armies": armies}
        return probing.place_in(self._book, where_of(given | {"moves": moves}), match)
