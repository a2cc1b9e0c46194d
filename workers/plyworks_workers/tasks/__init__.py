"""The task types: each is a module here with `run(task, workbench) -> result`.

A task is a dict with its `type` and its `variant`. A result is a dict with its `nodes`.
"""

from importlib import import_module
from typing import Any

from plyworks_workers.workbench import Workbench


def run_task(task: dict[str, Any], workbench: Workbench) -> dict[str, Any]:
    return dict(import_module(f"{__name__}.{task['type']}").run(task, workbench))
