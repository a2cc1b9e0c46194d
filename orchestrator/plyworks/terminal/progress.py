"""A running job: a bar on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Iterable
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from plyworks.present.words import printable
from plyworks.terminal.jobs import progress
from plyworks.terminal.output import say

_LOG_SECONDS = 10


def show_progress(updates: Iterable[dict[str, Any]]) -> None:
    if sys.stderr.isatty():
        _show_bar(updates)
    else:
        _log_lines(updates)


def _show_bar(updates: Iterable[dict[str, Any]]) -> None:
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
    note = None
    for job in updates:
        now = time.monotonic()
        # Parts that are just starting are not worth a line.
        if job["note"] and job["note"] != note and now - started > 2:
            say(note := job["note"])
        if now - logged >= _LOG_SECONDS and not job["note"]:
            logged = now
            say(f"{job['state']}, {progress(job)}")
