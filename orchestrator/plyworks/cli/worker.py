"""The command that runs this machine's workers."""

from typing import Annotated, Literal

import typer

from plyworks.terminal.commands import REDIS, add_commands
from plyworks.terminal.options import invocation

_MAX_WORKERS = 1024
_ONE_FOR_EACH_CORE = "The default is one for each core."


def worker(
    backend: Annotated[
        Literal["celery", "ray"] | None, typer.Option(help="The default is the orchestrator's.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=_MAX_WORKERS, metavar="N", help=_ONE_FOR_EACH_CORE),
    ] = None,
    bots: Annotated[
        str | None, typer.Option(metavar="FILE", help="The only bots that these workers may run.")
    ] = None,
    shipped_code: Annotated[
        Literal["refuse", "sandbox", "allow"] | None,
        typer.Option(help="For bots that travel with a job. The default is to refuse them."),
    ] = None,
) -> None:
    """Run this machine's workers in the foreground. SIGTERM hands their work back at once."""
    from plyworks.cluster.deployed import run_workers

    run_workers(invocation.redis, invocation.password_file, backend, workers, bots, shipped_code)


def register(app: typer.Typer) -> None:
    add_commands(app, "The cluster", worker, shared=REDIS)
