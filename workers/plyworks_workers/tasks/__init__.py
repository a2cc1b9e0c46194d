"""The task types. Each is a module here with a function `run(task, context) -> result`.

A task is a dict with at least its `type` and its game's `variant`. A result is a dict with at least
the `nodes` that were searched. A job kind in the orchestrator may bring its own task function
instead. Its tasks have the type "kind", and a worker is handed `run_kind_task` to run them.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from plyworks_workers.protocol.context import TaskContext

TaskType = Literal[
    "kind",
    "searches",
    "outside_searches",
    "member",
    "games",
    "check",
    "book_entries",
    "book_proof",
    "training_games",
    "training_fit",
]
TaskFunction = Callable[[Any, TaskContext], Mapping[str, Any]]


def run_task(
    task: dict[str, Any], context: TaskContext, run_kind_task: TaskFunction | None = None
) -> dict[str, Any]:
    run = run_kind_task if task["type"] == "kind" else _built_in_task(task["type"])
    if run is None:
        raise LookupError(f"this worker cannot run a task of type {task['type']!r}")
    context.weights = task.get("weights")
    if task.get("repeats"):
        from plyworks_workers.tournaments.digests import as_digests

        return as_digests(run(task, context))
    return dict(run(task, context))


def _built_in_task(task_type: TaskType) -> TaskFunction | None:
    """Imports only the module that is asked for, to keep a worker small.

    Stored tasks hold these names, so a name must not change when its module does.
    """
    match task_type:
        case "searches":
            from plyworks_workers.tasks import searches

            return searches.run
        case "outside_searches":
            from plyworks_workers.tasks import outside_searches

            return outside_searches.run
        case "member":
            from plyworks_workers.tasks import member

            return member.run
        case "games":
            from plyworks_workers.tasks import games

            return games.run
        case "check":
            from plyworks_workers.tasks import check

            return check.run
        case "book_entries":
            from plyworks_workers.tasks import book_entries

            return book_entries.run
        case "book_proof":
            from plyworks_workers.tasks import book_proof

            return book_proof.run
        case "training_games":
            from plyworks_workers.tasks import training_games

            return training_games.run
        case "training_fit":
            from plyworks_workers.tasks import training_fit

            return training_fit.run
    return None
