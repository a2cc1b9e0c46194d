"""A job's result, by its kind."""

from typing import Any

from rich.console import RenderableType

from plyworks._cli.views.analysis import analysis_view
from plyworks._cli.views.jobs import job_summary
from plyworks._cli.views.tables import counted

_VIEWS = {"analyse": analysis_view}


def result_view(job: dict[str, Any]) -> list[RenderableType]:
    result = job["result"]
    totals = (
        f"{counted(result['nodes'], 'node')} in {counted(result['tasks'], 'task')}, "
        f"{result['cpu_seconds']:.2f} s of CPU, {result['wall_seconds']:.2f} s in all."
    )
    ending = f"Job {job['id']}: {job['title']}." if job["state"] == "done" else job_summary(job)
    return [*_VIEWS[job["kind"]](result), "", ending, totals]
