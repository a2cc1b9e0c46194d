"""The task types: each has a module with `run(task, context) -> result`.

A task is a dict with its `type` and its `variant`. A result is a dict with its `nodes`.
"""

from importlib import import_module
from typing import Any

from plyworks_workers.protocol.context import TaskContext

# Redis holds these names, so they outlive any renaming of the modules.
_MODULES = {
    "searches": "plyworks_workers.tasks.searches",
    "member": "plyworks_workers.tasks.member",
    "book_entries": "plyworks_workers.tasks.book_entries",
    "book_proof": "plyworks_workers.tasks.book_proof",
    "games": "plyworks_workers.tasks.games",
    "training_games": "plyworks_workers.tasks.training_games",
    "training_fit": "plyworks_workers.tasks.training_fit",
}


def run_task(task: dict[str, Any], context: TaskContext) -> dict[str, Any]:
    context.weights = task.get("weights")
    return dict(import_module(_MODULES[task["type"]]).run(task, context))
