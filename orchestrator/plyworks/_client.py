"""The Python interface: `Client` submits and finds jobs, and a `Job` follows one."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from plyworks._errors import JobFailedError
from plyworks._gateway import Gateway
from plyworks._routing import choose_gateway
from plyworks._store.jobs import ENDED_STATES
from plyworks._text_files import FilePath, read_text
from plyworks._where import read_roster
from plyworks_engine.errors import InputError


class Job:
    """A handle on one job. Get it from a `Client`. The job lives in the cluster, and not here."""

    def __init__(self, service: Gateway, job_id: str) -> None:
        self._service = service
        self.id = job_id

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

    def result(self, timeout: float | None = None) -> dict[str, Any]:
        """Waits for the result. Raises `JobFailedError` if the job fails or is cancelled."""
        job = self.wait(timeout)
        if job["state"] != "done":
            raise JobFailedError(job)
        return dict(job["result"])

    def download(self, name: str, **options: object) -> Iterator[bytes]:
        """A file that the job has made so far, such as "games.jsonl", in pieces."""
        given = {option: str(value) for option, value in options.items() if value is not None}
        return self._service.download(self.id, name, given)

    def cancel(self) -> dict[str, Any]:
        """Stops the job, and keeps what it has found. A job that has ended stays as it is."""
        return self._service.control(self.id, "cancel")

    def pause(self) -> dict[str, Any]:
        """Lets its running tasks finish, and starts no more until `resume`."""
        return self._service.control(self.id, "pause")

    def resume(self) -> dict[str, Any]:
        return self._service.control(self.id, "resume")

    def delete(self) -> None:
        """Removes the job and its result for good, cancelling it first if need be."""
        self._service.delete(self.id)


class Client:
    """A connection to a cluster.

    `redis` is the URL of an existing cluster, by default $PLYWORKS_REDIS_URL. With neither, the
    local cluster in `home` (by default $PLYWORKS_HOME) is used, and started when it is needed.

    `server` is the URL of a `plyworks serve`, by default $PLYWORKS_SERVER_URL, to work through
    instead of Redis. Its `token` is by default $PLYWORKS_TOKEN, or in $PLYWORKS_TOKEN_FILE.
    """

    def __init__(
        self,
        redis: str | None = None,
        *,
        password_file: FilePath | None = None,
        home: FilePath | None = None,
        server: str | None = None,
        token: str | None = None,
        token_file: FilePath | None = None,
    ) -> None:
        self._service = choose_gateway(redis, password_file, home, server, token, token_file)

    def analyse(
        self,
        game: str,
        *,
        rules: str | None = None,
        position: str | None = None,
        moves: str | Sequence[str] | None = None,
        armies: str | None = None,
        roster: FilePath | None = None,
        file: FilePath | None = None,
        positions: Iterable[str] | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        time: float | None = None,
        solve: bool = False,
        prove: bool = False,
        all_moves: bool = False,
        review: bool = False,
        fresh: bool = False,
        task_nodes: int | None = None,
        priority: int = 0,
        key: str | None = None,
    ) -> Job:
        """Submits an analysis. The arguments are the options of `plyworks analyse`.

        `positions` holds what the lines of a `file` would: each a position or a list of moves.
        """
        if file is not None and positions is not None:
            raise InputError("give either a file or positions, not both")
        lines = positions if file is None else read_text(file)
        specification = {
            "kind": "analyse",
            "game": game,
            "rules": rules,
            "position": position,
            "moves": list(moves) if isinstance(moves, tuple) else moves,
            "armies": armies,
            "roster": read_roster(roster),
            "positions": lines.split("\n") if isinstance(lines, str) else lines and list(lines),
            "depth": depth,
            "nodes": nodes,
            "time": time,
            "solve": solve,
            "prove": prove,
            "all_moves": all_moves,
            "review": review,
            "fresh": fresh,
            "task_nodes": task_nodes,
            "priority": priority,
            "key": key,
        }
        try:
            return self.submit(specification)
        except InputError as error:
            if file is not None and str(error).startswith("line "):
                raise type(error)(f"{file}, {error}") from None
            raise

    analyze = analyse

    def submit(self, specification: Mapping[str, Any]) -> Job:
        """Submits a job of any `kind`. Raises `InputError`, and queues nothing, if it is wrong."""
        return Job(self._service, self._service.submit(specification))

    def job(self, job_id: str) -> Job:
        """The job with this ID. Raises `UnknownJobError` if there is none."""
        return Job(self._service, self._service.job(job_id.strip().lower(), "never")["id"])

    def jobs(self, limit: int = 50, *, skip: int = 0) -> list[dict[str, Any]]:
        """Job documents without their results, the newest first."""
        if limit < 1 or skip < 0:
            raise InputError("limit must be at least 1, and skip at least 0")
        return self._service.jobs(limit, skip)

    def cluster(self) -> dict[str, Any]:
        """The cluster's parts. This alone never starts a local cluster."""
        return self._service.cluster()

    def config(self, **changes: int) -> dict[str, int]:
        """The cluster's settings, after making any changes."""
        return self._service.configure(changes)
