"""A handle on a book that lives in the cluster."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from plyworks.client.job import Job
from plyworks.client.positions import Moves, Position, with_texts
from plyworks.gateway.gateway import Gateway
from plyworks.inputs.book_names import read_book_name
from plyworks.inputs.plain_values import plain
from plyworks.inputs.text_files import READERS, FilePath
from plyworks.inputs.where import read_roster
from plyworks.results import BookResult, Probe, Queued
from plyworks_engine.errors import InputError


class ClusterBook:
    """A standing book, or a book job's. Get it from a `Client`. Each call asks the cluster."""

    def __init__(self, service: Gateway, name: str) -> None:
        self._service = service
        self.name = read_book_name(name)

    @property
    def job(self) -> Job[BookResult]:
        """The job that holds it, which can be paused, resumed and waited for."""
        return Job(self._service, self._service.book_job(self.name)["id"])

    def probe(
        self,
        position: str | Position | None = None,
        *,
        moves: Moves | None = None,
        armies: str | None = None,
        rules: str | None = None,
        roster: FilePath | None = None,
        match: str | None = None,
        notation: str | None = None,
    ) -> Probe:
        """What the book says there, with what the cluster has proved since as `known`."""
        fields = _place(position, moves, armies, rules, roster)
        asked = fields | {"match": match, "notation": notation}
        return cast(Probe, self._service.probe_book(self.name, asked))

    def queue(
        self,
        position: str | Position | None = None,
        *,
        moves: Moves | None = None,
        armies: str | None = None,
        rules: str | None = None,
        roster: FilePath | None = None,
        file: FilePath | None = None,
        positions: Iterable[str | Position] | None = None,
    ) -> Queued:
        """Has a position added next, or each of those in a `file` or in `positions`."""
        if file is not None and positions is not None:
            raise InputError("give either a file or positions, not both")
        fields = _place(position, moves, armies, rules, roster, positions)
        if file is not None:
            fields["positions"] = READERS["lines"](file)
        try:
            return cast(Queued, self._service.queue_in_book(self.name, fields))
        except InputError as error:
            is_of_the_file = file is not None and error.key[:1] == ("positions",)
            raise error.at(file=str(file) if is_of_the_file else None) from None

    def info(self) -> BookResult:
        """Its size, roots and main lines. A standing book's state is under `standing`."""
        return cast(BookResult, self._service.book_info(self.name))

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes it as it stands, for `plyworks.Book`."""
        self.job.save_book(path, overwrite=overwrite)

    def drop(self) -> None:
        """Removes a standing book and its job for good."""
        self._service.drop_book(self.name)

    def __len__(self) -> int:
        return int(self._service.book_job(self.name)["progress"]["done"])

    def __contains__(self, position: str | Position) -> bool:
        return self.probe(position)["in_book"]

    def __repr__(self) -> str:
        return f"<ClusterBook {self.name!r}>"


def keep_book(service: Gateway, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Reads the files that the arguments name. The game may be left to `base`, or to the book."""
    from plyworks.submitting.analyst import resolve_engine
    from plyworks.submitting.book import book_request
    from plyworks.submitting.request import Request
    from plyworks_workers.books.file import Book

    given = {key: it for key, it in arguments.items() if it is not None}
    if "base" in given and "game" not in given:
        with Book.open(given["base"], any_rules=True) as book:
            given["game"] = book.game.name

    def send(fields: dict[str, Any]) -> dict[str, Any]:
        del fields["kind"]
        if "engine" in fields:
            fields["engine"] = resolve_engine(fields["engine"], service)
        return service.keep_book(read_book_name(name), fields)

    request = book_request(**given, whole=True) if "game" in given else Request("book", given)
    return request.send(send)


def _place(
    position: str | Position | None,
    moves: Moves | None,
    armies: str | None,
    rules: str | None,
    roster: FilePath | None,
    positions: Iterable[str | Position] | None = None,
) -> dict[str, Any]:
    given = {"position": position, "moves": moves, "armies": armies, "positions": positions}
    variant = {"game": None, "rules": rules, "roster": read_roster(roster)}
    return dict(plain(with_texts(given | variant)))
