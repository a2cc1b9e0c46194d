"""Jobs' states."""

from datetime import UTC, datetime
from typing import Any

from rich.table import Table

from plyworks.terminal.tables import table


def job_summary(job: dict[str, Any]) -> str:
    lines = [f"Job {job['id']}: {job['kind']} {job['title']}", f"{job['state']}, {progress(job)}"]
    return "\n".join([*lines, *filter(None, [job["note"], job["error"]])])


def progress(job: dict[str, Any]) -> str:
    done, total, detail = (job["progress"][name] for name in ("done", "total", "detail"))
    return ", ".join(filter(None, [f"{done:,} of {total:,}", detail, _time_left(job)]))


def jobs_table(jobs: list[dict[str, Any]]) -> Table:
    rows = [
        (
            job["id"],
            job["state"],
            f"{job['progress']['done']:,}/{job['progress']['total']:,}",
            f"{datetime.fromisoformat(job['created']).astimezone():%Y-%m-%d %H:%M}",
            f"{job['kind']} {job['title']}",
        )
        for job in jobs
    ]
    return table(["ID", "State", ">Done", "Submitted", "Job"], rows)


def _time_left(job: dict[str, Any]) -> str:
    if not job["estimated_finish"]:
        return ""
    left = (datetime.fromisoformat(job["estimated_finish"]) - datetime.now(UTC)).total_seconds()
    for unit, seconds in (("days", 86_400), ("h", 3_600), ("min", 60), ("s", 1)):
        if left >= 2 * seconds:
            return f"about {round(left / seconds)} {unit} left"
    return ""
