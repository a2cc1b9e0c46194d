"""A handle that follows and controls one job."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any, Generic, cast

from typing_extensions import TypeVar

from plyworks.gateway.gateway import Gateway, ResultWanted
from plyworks.inputs.plain_values import plain
from plyworks.inputs.text_files import FilePath
from plyworks.results import AnalysedPosition, GameRecord
from plyworks.store.errors import JobFailedError
from plyworks.store.jobs import ENDED_STATES
from plyworks_engine.errors import PlyworksError

_Result = TypeVar("_Result", covariant=True, default=dict[str, Any])


class Job(Generic[_Result]):
    """A handle on one job. Get it from a `Client`. The job lives in the cluster, and not here."""

    def __init__(self, service: Gateway, job_id: str) -> None:
        self._service = service
        self.id = job_id
        self._base: FilePath | None = None  # The book that it extends, if it was submitted here.

    def __repr__(self) -> str:
        return f"<Job {self.id}>"

    def status(self) -> dict[str, Any]:
        """The job's document. Its `result` is None until the job has ended."""
        return self._service.job(self.id, "if ended")

    def snapshot(self) -> dict[str, Any]:
        """The job's document, with whatever is known so far as its `result`."""
        return self._service.job(self.id, "so far")

    def watch(self) -> Iterator[dict[str, Any]]:
        """The job's document without its result, a few times a second until the job ends."""
        return self._service.watch(self.id)

    def wait(self, timeout: float | None = None) -> dict[str, Any]:
        """The job's document once it has ended, however it ended.

        Raises `TimeoutError` after `timeout` seconds, and leaves the job running.
        """
        started = time.monotonic()
        for job in self.watch():
            overdue = timeout is not None and time.monotonic() - started >= timeout
            if overdue and job["state"] not in ENDED_STATES:
                raise TimeoutError(f"job {self.id} is still {job['state']} after {timeout:g} s")
        return self.status()

    def result(self, timeout: float | None = None) -> _Result:
        """Waits for the result. Raises `JobFailedError` if the job fails or is cancelled."""
        job = self.wait(timeout)
        if job["state"] != "done":
            raise JobFailedError(job)
        return cast(_Result, dict(job["result"]))

    def to_pandas(self, table: str | None = None) -> Any:
        """Waits, and gives the result's main table, or one such as "moves" or "games"."""
        from plyworks.records.frames import data_frame, rows_of

        result = cast(dict[str, Any], self.result())
        return data_frame(
            rows_of(self.games(), None) if table == "games" else rows_of(result, table)
        )

    def _repr_html_(self) -> str | None:
        from plyworks.client.display import MOST_POSITIONS, job_html

        try:
            return job_html(abridged(self, "so far", MOST_POSITIONS))
        except PlyworksError:  # A notebook then shows the plain form.
            return None

    def download(self, name: str, **options: object) -> Iterator[bytes]:
        """A file that the job has made so far, such as "games.jsonl", in pieces."""
        given = {option: str(value) for option, value in options.items() if value is not None}
        return self._service.download(self.id, name, given)

    def games(self, **options: object) -> Iterator[GameRecord]:
        """The games of a tournament or of self-play so far, as `plyworks games` gives them.

        The options narrow them down, as in `games(player="mine", result="loss")`.
        """
        from plyworks.records.streams import parse_pieces

        return cast(Iterator[GameRecord], parse_pieces(self.download("games.jsonl", **options)))

    def arrays(self, rows: int = 10_000, **options: object) -> Iterator[dict[str, Any]]:
        """The games so far as NumPy arrays for training, in shards of at most so many rows.

        The options are those of `games`.
        """
        from plyworks.client.shards import shard_arrays

        return shard_arrays(self.download, rows, options)

    def positions(self) -> Iterator[AnalysedPosition]:
        """An analysis's positions so far, one at a time, for a result too large to hold."""
        from plyworks.records.streams import parse_pieces

        return cast(Iterator[AnalysedPosition], parse_pieces(self.download("positions.jsonl")))

    def save_book(
        self, path: FilePath, *, overwrite: bool = False, base: FilePath | None = None
    ) -> None:
        """Writes a book job's book as it stands. The file appears whole, or not at all.

        A job that adds to a large book holds only a part of it. The rest comes from `base`, which
        is by default the file that `build_book` was given, or else the one at `path`.
        """
        from plyworks.kinds.book.fetching import other_than, save_jobs_book

        save_jobs_book(self, path, overwrite, base=base or other_than(path, self._base))

    def save_weights(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes a training job's best weights so far. The file appears whole, or not at all."""
        from plyworks.records.saving import save

        save(self.download("best.weights"), path, overwrite)

    def extend(self, **options: Any) -> "Job[_Result]":
        """Submits a job that goes on from what this one has found, and leaves this one as it is.

        The options are those of `plyworks extend`, as in `extend(depth=14)` or
        `extend(pairs=100, add="more.toml")`.
        """
        send, options = partial(self._service.extend, self.id), plain(options)
        if options.get("add") is None:
            return Job(self._service, send(options))
        from plyworks.submitting.tournament_file import send_extension

        return Job(self._service, send_extension(send, options))

    def cancel(self) -> dict[str, Any]:
        """Stops the job, and keeps what it has found. A job that has ended stays as it is."""
        return self._service.control(self.id, "cancel")

    def pause(self) -> dict[str, Any]:
        """Lets its running tasks finish, and starts no more until `resume`."""
        return self._service.control(self.id, "pause")

    def resume(self) -> dict[str, Any]:
        """Lets a paused job go on, or a failed one whose cause has been mended."""
        return self._service.control(self.id, "resume")

    def delete(self) -> None:
        """Removes the job and its result for good, cancelling it first if need be."""
        self._service.delete(self.id)


def abridged(job: Job[Any], result: ResultWanted, most: int) -> dict[str, Any]:
    """The job's document. If that leaves positions out, its result has `total_positions`."""
    document = job._service.job(job.id, result, slice(0, most))
    if (found := document["result"]) and found.get("total_positions", most + 1) <= most:
        del found["skipped_positions"], found["total_positions"]
    return document


def whole_json(job: Job, result: ResultWanted) -> Iterator[bytes]:
    return job._service.job_json(job.id, result)
