"""A job's result, drawn by its kind's `view` module."""

from typing import Any

from rich.console import RenderableType

from plyworks import kinds
from plyworks.terminal.jobs import job_summary
from plyworks.terminal.tables import counted


def result_view(job: dict[str, Any]) -> list[RenderableType]:
    result = job["result"]
    totals = (
        f"{counted(result['nodes'], 'node')} in {counted(result['tasks'], 'task')}, "
        f"{result['cpu_seconds']:.2f} s of CPU, {result['wall_seconds']:.2f} s in all."
    )
    if fingerprint := result.get("fingerprint"):
        totals += f" Fingerprint {fingerprint}."
    ending = f"Job {job['id']}: {job['title']}." if job["state"] == "done" else job_summary(job)
    body = kinds.present(job["kind"], result)
    return [*body, "", ending, totals]
