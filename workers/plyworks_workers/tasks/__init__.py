"""The task types: each has a module with `run(task, context) -> result`.

A task is a dict with its `type` and its `variant`. A result is a dict with its `nodes`.
"""

from importlib import import_module
from typing import Any

from plyworks_workers.context import TaskContext

# Redis holds these names, so they outlive any renaming of the modules.
_MODULES = {
    "searches": "plyworks_workers.analysis.searches",
    "member": "plyworks_workers.teams.member_task",
    "book_entries": "plyworks_workers.books.entries_task",
    "book_proof": "plyworks_workers.books.proof_task",
    "games": "plyworks_workers.tournaments.games_task",
    "training_games": "plyworks_workers.training.games_task",
    "training_fit": "plyworks_workers.training.fit_task",
}


def run_task(task: dict[str, Any], context: TaskContext) -> dict[str, Any]:
    context.weights = task.get("weights")
    return dict(import_module(_MODULES[task["type"]]).run(task, context))
