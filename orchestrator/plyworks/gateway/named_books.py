"""Submits a job that names books in the cluster, as its openings or for its players."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from typing import Any

from plyworks.inputs.book_names import BookUse, read_book_name
from plyworks.kinds.book.asking import open_book
from plyworks.kinds.book.stored import Totals
from plyworks.kinds.tournament.book_openings import openings_from
from plyworks.kinds.tournament.specification import NAMED_OPENINGS, choose
from plyworks.results import BookVersion
from plyworks.store.books import Shelf
from plyworks.store.errors import UnknownBookError
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks_engine.api.game import Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games import open_game
from plyworks_workers.books.in_cluster import PINNED, JobBook, Location
from plyworks_workers.protocol import records


def prepare_with_books(
    store: JobStore,
    job_id: str,
    fields: Mapping[str, Any],
    uses: list[BookUse],
    prepare: Callable[[Mapping[str, Any]], Submission],
) -> Submission:
    """Has the players' books keep their present versions for `job_id`, from `JobStore.new_id`."""
    shelf, given = Shelf(store), fields
    with store.new_id() as reader:  # Openings are copied, so their version need not outlast this.
        jobs: dict[BookUse, JobRecord] = {}
        books: dict[str, JobBook] = {}  # By job, so that its name and its ID give one version.
        for use in uses:
            with blamed(use):
                job = jobs[use] = shelf.find(use.name)
                if job.id not in books:
                    books[job.id] = open_book(store, job, shelf.pin(reader, job.id))
                if use.is_for_openings:
                    fields = {**fields, "openings": openings_from(books[job.id], fields)}
        submission = prepare(fields)
        settings, inputs = submission.settings, submission.inputs
        inherited = _pins(inputs)  # An extension's new players share the others' version.
        for use, job in jobs.items():
            book, name = books[job.id], PINNED + read_book_name(use.name)
            used = _version_of(job, book)
            if job.id not in inherited and used not in settings.setdefault("books", []):
                settings["books"].append(used)
            if not use.is_for_openings:
                with blamed(use):
                    book.require(open_game(Variant(*settings["variant"])))
                inputs.setdefault(name, records.pack(inherited.get(job.id, book.location)))
        for book_id, location in _pins(inputs).items():
            shelf.pin(job_id, book_id, location["version"])
    if not uses:
        return submission
    # A key still stands for this job once the books have grown.
    asked = json.dumps([settings.get("extends"), given], sort_keys=True, default=repr)
    return replace(submission, identity=sha256(asked.encode()).hexdigest())


def _pins(inputs: Mapping[str, bytes]) -> dict[str, Location]:
    locations = (records.unpack(it) for name, it in inputs.items() if name.startswith(PINNED))
    return {it["job"]: it for it in locations}


@contextmanager
def blamed(use: BookUse) -> Iterator[None]:
    try:
        yield
    except UnknownBookError as error:
        raise neither_file_nor_book(use, error) from None
    except InputError as error:
        raise error.reworded(f"{use.subject}: {error}").at(*use.key) from None


def neither_file_nor_book(use: BookUse, error: UnknownBookError) -> InputError:
    """The word may have been meant as a file, or as one of the words for openings."""
    message = f"{use.subject}: there is no file {use.name}"
    try:
        if use.is_for_openings:
            choose(use.name, NAMED_OPENINGS)
    except ValueError as other:
        message += f", and {other}"
    refusal = InputError(f"{message}. It is also an {error}", code=error.code, **error.parameters)
    return refusal.at(*use.key)


def _version_of(job: JobRecord, book: JobBook) -> BookVersion:
    return {
        "name": job.name or job.id,
        "job": job.id,
        "version": book.location["version"] or 0,
        "positions": Totals(*book.record("totals")).positions,
        "fingerprint": book.fingerprint,
    }
