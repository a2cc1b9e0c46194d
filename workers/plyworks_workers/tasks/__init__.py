"""The task types. A task is a dict with its `type` and `variant`; a result has its `nodes`."""

from collections.abc import Callable
from typing import Any

from plyworks_workers.tasks.probe import run_probe
from plyworks_workers.tasks.searches import run_searches
from plyworks_workers.workbench import Workbench

RUNNERS: dict[str, Callable[[Any, Workbench], Any]] = {
    "searches": run_searches,
    "probe": run_probe,
}
