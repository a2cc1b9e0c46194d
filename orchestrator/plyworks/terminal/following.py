"""Following a job from the terminal, and printing it."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from plyworks.store.errors import JobFailedError
from plyworks.terminal.options import invocation
from plyworks.terminal.output import print_json, say, show

if TYPE_CHECKING:
    from plyworks.client.job import Job
    from plyworks.gateway.gateway import ResultWanted

_POSITIONS_HELD = 2_500  # As many as a view lists, and the rest of the longest game.


def report_submission(job: Job, detach: bool) -> None:
    with _leaving_it_running(job):
        say(f"job {job.id}")
        if detach:
            print_status(job)
        else:
            follow(job)


def follow(job: Job) -> None:
    await_end(job)
    fetch_and_print(job, "if ended")


def print_status(job: Job) -> None:
    if invocation.json:
        _print_whole_json(job, "if ended")
    else:
        print_job(next(job.watch()))


def fetch_and_print(job: Job, result: ResultWanted) -> None:
    """As `print_result`, without ever holding a large analysis whole."""
    from plyworks.client.job import abridged

    if invocation.json:
        _require_success(_print_whole_json(job, result))
    else:
        print_result(abridged(job, result, _POSITIONS_HELD))


def _print_whole_json(job: Job, result: ResultWanted) -> dict[str, Any]:
    from plyworks.client.job import abridged, whole_json

    document = abridged(job, result, _POSITIONS_HELD)
    _tell_notes(document)
    if "total_positions" in (document["result"] or {}):
        sys.stdout.buffer.writelines(whole_json(job, result))
        print(flush=True)
    else:
        print_json(document)
    return document


def await_end(job: Job, advice: str = "") -> None:
    """Shows the job's progress. `advice` ends what is said after Ctrl-C."""
    with _leaving_it_running(job, advice):
        from plyworks.terminal.jobs import show_progress

        show_progress(job.watch())


@contextmanager
def _leaving_it_running(job: Job, advice: str = "") -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        say(
            f"The job keeps running. Follow it with `plyworks wait {job.id}`, or stop it with "
            f"`plyworks cancel {job.id}`. {advice}".rstrip()
        )
        raise typer.Exit(130) from None


def print_job(job: dict[str, Any]) -> None:
    if invocation.json:
        print_json(job)
    else:
        from plyworks.terminal.jobs import job_summary

        show(job_summary(job))


def print_result(job: dict[str, Any]) -> None:
    _tell_notes(job)
    if invocation.json:
        print_json(job)
    else:
        from plyworks.terminal.jobs import present_job

        show(*present_job(job))
    _require_success(job)


def _tell_notes(job: dict[str, Any]) -> None:
    for note in (job["result"] or {}).get("input_notes", ()):
        say(f"note: {note}")


def _require_success(job: dict[str, Any]) -> None:
    if job["state"] in ("failed", "cancelled"):
        raise JobFailedError(job)
