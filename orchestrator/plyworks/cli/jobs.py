"""The commands that follow and control jobs."""

from typing import Annotated

import typer

from plyworks.terminal.following import follow, print_job, print_result
from plyworks.terminal.options import JobId, Json, PasswordFile, RedisUrl, add_commands, invocation
from plyworks.terminal.output import print_json, show


def status(
    job_id: JobId, json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None
) -> None:
    """Show a job's state and progress."""
    job = invocation.client().job(job_id)
    print_job(job.status() if invocation.json else next(job.watch()))


def result(
    job_id: JobId, json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None
) -> None:
    """Show a job's result, or what is known of it so far."""
    print_result(invocation.client().job(job_id).snapshot())


def wait(
    job_id: JobId, json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None
) -> None:
    """Wait for a job to end, and show its result."""
    follow(invocation.client().job(job_id))


def cancel(
    job_id: JobId, json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None
) -> None:
    """Stop a job, and keep what it has found."""
    print_job(invocation.client().job(job_id).cancel())


def pause(
    job_id: JobId, json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None
) -> None:
    """Start no more of a job's tasks until it is resumed."""
    print_job(invocation.client().job(job_id).pause())


def resume(
    job_id: JobId, json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None
) -> None:
    """Let a paused job go on."""
    print_job(invocation.client().job(job_id).resume())


def delete(
    job_id: JobId, json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None
) -> None:
    """Remove a job and its result for good. A running job is cancelled first."""
    job = invocation.client().job(job_id)
    job.delete()
    if invocation.json:
        print_json({"id": job.id, "deleted": True})
    else:
        show(f"Deleted job {job.id}.")


def jobs(
    limit: Annotated[int, typer.Option(metavar="N", help="List at most this many.")] = 50,
    skip: Annotated[int, typer.Option(metavar="N", help="Leave out the newest N.")] = 0,
    json: Json = False,
    redis: RedisUrl = None,
    password_file: PasswordFile = None,
) -> None:
    """List the jobs, the newest first."""
    listed = invocation.client().jobs(limit, skip=skip)
    if invocation.json:
        print_json(listed)
    else:
        from plyworks.terminal.jobs import jobs_table

        show(jobs_table(listed) if listed else "There are no jobs.")


def register(app: typer.Typer) -> None:
    add_commands(app, "Jobs", jobs, status, result, wait, cancel, pause, resume, delete)
