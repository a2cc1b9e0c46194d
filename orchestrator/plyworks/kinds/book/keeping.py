"""Makes a standing book, changes its bounds, and says how it stands."""

import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from typing import Annotated, Any

from pydantic import Field

from plyworks.inputs.book_names import names_a_job, read_book_name
from plyworks.jobs.specification import Specification, option
from plyworks.jobs.submission import change_since, with_fingerprint
from plyworks.kinds.book.specification import BookSpecification
from plyworks.results import KeptBook
from plyworks.store.books import Shelf, Size, footprint, why_frozen
from plyworks.store.health import server_facts
from plyworks.store.jobs import JobRecord, JobStore, Submission
from plyworks_engine.errors import InputError, placed

DEFAULT_POSITIONS = 100_000
DEFAULT_MEMORY_MB = 1_024

_MB = 2**20
_MOST_POSITIONS = 10_000_000


class Bounds(Specification):
    positions: Annotated[int, Field(ge=1, le=_MOST_POSITIONS)] | None = option(
        "The most positions that the book may have.", usual=DEFAULT_POSITIONS
    )
    memory_mb: Annotated[int, Field(ge=1, le=2**20)] | None = option(
        "The most of Redis's memory that it may take, in MB.", usual=f"up to {DEFAULT_MEMORY_MB:,}"
    )


class Keeping(Bounds, BookSpecification):
    """A standing book's options. Only its bounds can be changed later."""


def read_own_name(given: object) -> str:
    with placed("name"):
        name = read_book_name(given)
        if names_a_job(name):
            raise InputError(f"{name!r} cannot be a book's name, since it would stand for a job")
    return name


def prepare(name: str, fields: Mapping[str, Any]) -> Submission:
    from plyworks.kinds.book import submission

    if "game" not in fields:
        raise InputError(f"there is no book {name!r} yet: give its game to start one").at("game")
    spec = Keeping.check(fields)
    # Without a size, a book that is as large as its bound can be kept too.
    growth = BookSpecification.check(_without_bounds(fields))
    job = None if spec.proof else with_fingerprint(submission.prepare(growth))
    if job is None or job.settings["type"] == "proof":
        raise InputError("a proof does not grow, so it cannot be a standing book").at("proof")

    size, used = job.settings["base_positions"], sum(map(footprint, job.inputs.values()))
    least = size + job.settings["seeds"]
    positions = spec.positions or min(max(DEFAULT_POSITIONS, 2 * least), _MOST_POSITIONS)
    memory = (spec.memory_mb or 0) * _MB  # `admit` knows the default.
    _require_room(name, least, used if memory else 0, positions, memory)
    job.settings.update(name=name, positions=positions, given=_digests(fields))
    own = {"name": name, "revision": 0, **Size(size, positions, used, 0, memory)._asdict()}
    variant = ", ".join(filter(None, job.settings["variant"][:2]))
    return replace(
        job,
        title=f"{name}, standing ({variant})",
        total=positions,
        fields={key: str(it) for key, it in own.items()},
    )


def admit(store: JobStore, job: Submission) -> None:
    """Fits a new book's bound of memory to Redis's own limit."""
    used, limit = int(job.fields["bytes"]), _limit_of_redis(store)
    usual = max(min(DEFAULT_MEMORY_MB, limit // 4 // _MB), 3 * used // 2 // _MB + 1) * _MB
    memory = int(job.fields["max_bytes"]) or usual
    _require_within_redis(memory, limit)
    job.fields["max_bytes"] = str(memory)


def keep_again(store: JobStore, job: JobRecord, fields: Mapping[str, Any]) -> None:
    """Changes the bounds that are given. Any other option must be as it was at first."""
    bounds = Bounds.check({key: it for key, it in fields.items() if key in Bounds.model_fields})
    Keeping.check({"game": job.settings["variant"][0], **fields})
    first = job.settings["given"]
    if other := next((key for key, it in _digests(fields).items() if first.get(key) != it), None):
        raise InputError(
            f"the book {job.name!r} exists, and was not begun with this {other}. Only its "
            f"positions and memory_mb can change: choose another name, or `plyworks book drop "
            f"{job.name}` first"
        ).at(other)
    require_current(job)
    size = Size.of(job)
    positions = bounds.positions or size.max_positions
    memory = bounds.memory_mb * _MB if bounds.memory_mb else size.max_bytes
    least = max(size.done, job.settings["base_positions"] + job.settings["seeds"])
    if positions < size.max_positions:  # What has been queued was promised its room.
        least += Shelf(store).queued(job.id)
    _require_room(job.name, least, size.used_bytes if bounds.memory_mb else 0, positions, memory)
    if bounds.memory_mb:
        _require_within_redis(memory, _limit_of_redis(store))
    if (positions, memory) != (size.max_positions, size.max_bytes):  # A full book stays full.
        Shelf(store).bound(job, positions, memory)


def require_current(job: JobRecord) -> None:
    """New values would have another fingerprint than the book's, if its game has changed."""
    if change := change_since(job.settings):
        raise InputError(why_frozen(job.name, change))


def describe(store: JobStore, job: JobRecord) -> KeptBook:
    size = Size.of(job)
    state, note = _state(store, job, size)
    return {
        "name": job.name,
        "job": job.id,
        "owner": job.owner or None,
        "game": job.settings["variant"][0],
        "state": state,
        "note": note,
        "positions": size.done,
        "max_positions": size.max_positions,
        "queued": Shelf(store).queued(job.id),
        "bytes": size.used_bytes,
        "max_bytes": size.max_bytes,
        "version": job.book_counts["version"],
    }


def bound_in_words(store: JobStore, job: JobRecord, wanted: int) -> str:
    """The bound that keeps the book from having `wanted` positions, and how to raise it."""
    size, command = Size.of(job), f"`plyworks book keep {job.name}"
    if wanted > size.max_positions:
        return f"its bound of {size.max_positions:,} positions: {command} --positions N` raises it"
    words = (
        f"its bound of {size.max_bytes // _MB:,} MB of memory: {command} --memory-mb N` raises it"
    )
    if size.history_bytes < _MB:
        return words
    return (
        f"{words}. {size.history_bytes // _MB:,} MB hold earlier versions, until every job that "
        f"played from the book is deleted, such as {', '.join(Shelf(store).readers(job.id, 3))}"
    )


def _state(store: JobStore, job: JobRecord, size: Size) -> tuple[Any, str | None]:
    try:
        if change := change_since(job.settings):
            return "outdated", why_frozen(job.name, change)
    except InputError as error:  # Its game is not installed here, which must not hide the others.
        return "outdated", str(error)
    if job.state in ("queued", "running"):
        return "growing", job.obstacle or None
    if job.state != "done":
        cause = f": {job.error}" if job.error else ""
        how = "has failed" if job.state == "failed" else f"is {job.state}"
        return job.state, f"its job {how}{cause}. `plyworks resume {job.id}` lets it grow again"
    if job.done == job.total < size.max_positions:
        return "complete", "no line is left to extend, so it grows only by what is queued"
    return "full", f"it has reached {bound_in_words(store, job, size.done + 1)}"


def _require_room(name: str, size: int, used: int, positions: int, memory: int) -> None:
    if positions < size:
        message = f"the book {name!r} needs {size:,} positions already, more than {positions:,}"
        raise InputError(message).at("positions")
    if memory < used:
        message = (
            f"the book {name!r} needs {-(-used // _MB):,} MB already, more than {memory // _MB:,}"
        )
        raise InputError(message).at("memory_mb")


def _limit_of_redis(store: JobStore) -> int:
    return int(str(server_facts(store.redis).get("maxmemory") or sys.maxsize))


def _require_within_redis(memory: int, limit: int) -> None:
    """A full Redis would stop every job."""
    if memory > limit * 3 // 4:
        raise InputError(
            f"a bound of {memory // _MB:,} MB is more than three quarters of Redis's own limit of "
            f"{limit // _MB:,} MB: give a lower memory_mb, or raise that limit"
        ).at("memory_mb")


def _without_bounds(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: it for key, it in fields.items() if key not in Bounds.model_fields}


def _digests(fields: Mapping[str, Any]) -> dict[str, str]:
    usual = {name: it.default for name, it in BookSpecification.model_fields.items()}
    given = {key: it for key, it in _without_bounds(fields).items() if it != usual[key]}
    given |= {key: given[key].strip().lower() for key in given.keys() & {"game"}}
    return {
        key: sha256(json.dumps(it, sort_keys=True).encode()).hexdigest()[:16]
        for key, it in given.items()
    }
