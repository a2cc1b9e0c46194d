"""Shows jobs in the terminal: a job's state and progress, a list of jobs, and a result with its
totals.
"""

import sys
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from plyworks import kinds
from plyworks.present.blocks import Block, Table, note, section, table
from plyworks.present.words import counted, printable
from plyworks.terminal.output import say

_LOG_SECONDS = 10


def job_summary(job: dict[str, Any]) -> str:
    whose = f" of {job['owner']}" if job.get("owner") else ""
    lines = [
        f"Job {job['id']}{whose}: {job['kind']} {job['title']}",
        f"{job['state']}, {progress(job)}",
    ]
    return "\n".join([*lines, *filter(None, [job["note"], job["error"]])])


def present_job(job: dict[str, Any]) -> list[Block]:
    """The job's result, followed by how the job ended and what it cost."""
    result = job["result"]
    totals = (
        f"{counted(result['nodes'], 'node')} in {counted(result['tasks'], 'task')}, "
        f"{result['cpu_seconds']:.2f} s of CPU, {result['wall_seconds']:.2f} s in all."
    )
    if fingerprint := result.get("fingerprint"):
        totals += f" Fingerprint {fingerprint}."
    ending = f"Job {job['id']}: {job['title']}." if job["state"] == "done" else job_summary(job)
    return [*kinds.present(job["kind"], result), section("Job", note(ending), note(totals))]


def progress(job: dict[str, Any]) -> str:
    done, total, detail = (job["progress"][name] for name in ("done", "total", "detail"))
    return ", ".join(filter(None, [f"{done:,} of {total:,}", detail, _time_left(job)]))


def jobs_table(jobs: list[dict[str, Any]]) -> Table:
    has_owners = any(job.get("owner") for job in jobs)
    rows = [
        (
            job["id"],
            *[job.get("owner") or ""] * has_owners,
            job["state"],
            f"{job['progress']['done']:,}/{job['progress']['total']:,}",
            f"{datetime.fromisoformat(job['created']).astimezone():%Y-%m-%d %H:%M}",
            f"{job['kind']} {job['title']}",
        )
        for job in jobs
    ]
    return table(["ID", *["Owner"] * has_owners, "State", ">Done", "Submitted", "Job"], rows)


def _time_left(job: dict[str, Any]) -> str:
    if not job["estimated_finish"]:
        return ""
    left = (datetime.fromisoformat(job["estimated_finish"]) - datetime.now(UTC)).total_seconds()
    for unit, seconds in (("days", 86_400), ("h", 3_600), ("min", 60), ("s", 1)):
        if left >= 2 * seconds:
            return f"about {round(left / seconds)} {unit} left"
    return ""


def show_progress(updates: Iterable[dict[str, Any]]) -> None:
    """Shows a bar on a terminal, and writes a line now and then to a log."""
    if sys.stderr.isatty():
        _show_bar(updates)
    else:
        _log_lines(updates)


def _show_bar(updates: Iterable[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    text = TextColumn("{task.description}", markup=False)
    columns = (SpinnerColumn(), BarColumn(20), TimeElapsedColumn(), text)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("")
        for job in updates:
            state = "" if job["state"] == "running" else f"{job['state']}, "
            description = printable(job["note"] or state + progress(job))
            done, total = job["progress"]["done"], job["progress"]["total"]
            bar.update(task, completed=done, total=total, description=description)


def _log_lines(updates: Iterable[dict[str, Any]]) -> None:
    started = logged = time.monotonic()
    said = None
    for job in updates:
        now = time.monotonic()
        # Parts that are just starting are not worth a line.
        if job["note"] and job["note"] != said and now - started > 2:
            say(said := job["note"])
        if now - logged >= _LOG_SECONDS and not job["note"]:
            logged = now
            say(f"{job['state']}, {progress(job)}")
