"""Following a job from the terminal, and printing it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import typer

from plyworks.store.errors import JobFailedError
from plyworks.terminal.options import invocation
from plyworks.terminal.output import print_json, say, show

if TYPE_CHECKING:
    from plyworks.gateway.job import Job


def report_submission(job: Job, detach: bool) -> None:
    with _leaving_it_running(job):
        say(f"job {job.id}")
        if detach:
            print_job(job.status())
        else:
            follow(job)


def follow(job: Job) -> None:
    await_end(job)
    print_result(job.status())


def await_end(job: Job, advice: str = "") -> None:
    """Shows the job's progress. `advice` ends what is said after Ctrl-C."""
    with _leaving_it_running(job, advice):
        from plyworks.terminal.progress import show_progress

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
    for note in (job["result"] or {}).get("input_notes", ()):
        say(f"note: {note}")
    if invocation.json:
        print_json(job)
    else:
        from plyworks.terminal.results import result_view

        show(*result_view(job))
    if job["state"] in ("failed", "cancelled"):
        raise JobFailedError(job)
