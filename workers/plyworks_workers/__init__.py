"""The workers. This package is private to Plyworks: programs import `plyworks` instead.

A task passes through it from top to bottom:

- `backends` brings a task's name to a process, by Celery or Ray.
- `worker` claims the task, runs it and commits its result, through Redis and `queue`.
- `tasks` has one module for each type of task. Begin there to see what a job computes.
- `tournaments`, `players`, `books` and `teams` hold what those tasks are built from.
- `protocol` is what planners and tasks agree on, including the `TaskStore` interface.
- `host` knows this machine and installation.
"""

__all__: list[str] = []
