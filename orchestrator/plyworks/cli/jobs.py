"""The commands that follow and control jobs."""

from collections.abc import Iterator
from inspect import Parameter
from typing import Annotated, Any

import typer

from plyworks.store.errors import JobFailedError
from plyworks.terminal.commands import (
    CLIENT,
    add_commands,
    model_options,
    more_options,
)
from plyworks.terminal.following import (
    fetch_and_print,
    follow,
    print_job,
    print_status,
    report_submission,
)
from plyworks.terminal.options import Detach, JobId, invocation
from plyworks.terminal.output import print_json, say, show


def status(job_id: JobId) -> None:
    """Show a job's state and progress."""
    print_status(invocation.client().job(job_id))


def result(job_id: JobId) -> None:
    """Show a job's result, or what is known of it so far."""
    fetch_and_print(invocation.client().job(job_id), "so far")


def wait(job_id: JobId) -> None:
    """Wait for a job to end, and show its result."""
    follow(invocation.client().job(job_id))


def _extension_options() -> Iterator[Parameter]:
    from plyworks import kinds
    from plyworks.jobs.specification import Queueing

    for kind, model in kinds.extensions().items():
        yield from model_options(model, f"For a job of kind {kind}")
    yield from model_options(Queueing, "Job")


@more_options(_extension_options)
def extend(job_id: JobId, detach: Detach = False, **given: Any) -> None:
    """Start a job that goes on from what another has found, and leaves that one as it is."""
    report_submission(invocation.client().job(job_id).extend(**given), detach)


def cancel(job_id: JobId) -> None:
    """Stop a job, and keep what it has found."""
    print_job(invocation.client().job(job_id).cancel())


def pause(job_id: JobId) -> None:
    """Start no more of a job's tasks until it is resumed."""
    print_job(invocation.client().job(job_id).pause())


def resume(job_id: JobId) -> None:
    """Let a paused job go on, or a failed one whose cause has been mended."""
    print_job(job := invocation.client().job(job_id).resume())
    if job["state"] in ("failed", "cancelled"):
        say(f"This job cannot go on. `plyworks extend {job['id']}` may start another from it.")
        raise JobFailedError(job)


def delete(job_id: JobId) -> None:
    """Remove a job and its result for good. A running job is cancelled first."""
    job = invocation.client().job(job_id)
    job.delete()
    if invocation.json:
        print_json({"id": job.id, "deleted": True})
    else:
        show(f"Deleted job {job.id}.")


def _filter(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Filters")


def jobs(
    limit: Annotated[int, typer.Option(metavar="N", help="List at most this many.")] = 50,
    skip: Annotated[int, typer.Option(metavar="N", help="Leave out the newest N.")] = 0,
    owner: Annotated[str | None, _filter("NAME", "Only this user's.")] = None,
    kind: Annotated[str | None, _filter("WORD", "Only this kind, such as tournament.")] = None,
    state: Annotated[
        str | None,
        _filter("WORD", "queued, running, paused, done, failed, cancelled, open or ended."),
    ] = None,
    text: Annotated[
        str | None, _filter("WORDS", "Only those with each word in their ID, kind, owner or title.")
    ] = None,
) -> None:
    """List the jobs, the newest first."""
    listed = invocation.client().jobs(
        limit, skip=skip, owner=owner, kind=kind, state=state, text=text
    )
    if invocation.json:
        print_json(listed)
    else:
        from plyworks.terminal.jobs import jobs_table

        such = "such " if owner or kind or state or text else ""
        show(jobs_table(listed) if listed else f"There are no {such}jobs.")


def register(app: typer.Typer) -> None:
    commands = jobs, status, result, wait, extend, cancel, pause, resume, delete
    add_commands(app, "Jobs", *commands, shared=CLIENT)
