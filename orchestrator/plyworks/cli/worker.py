"""The command that runs this machine's workers, as one of a cluster's hosts or as its guest."""

import os
from typing import Annotated, Literal

import typer

from plyworks.terminal.commands import REDIS, add_commands
from plyworks.terminal.options import invocation
from plyworks.terminal.output import say
from plyworks_engine.errors import InputError

_MAX_WORKERS = 1024


def worker(
    backend: Annotated[
        Literal["celery", "ray"] | None, typer.Option(help="The default is the orchestrator's.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, max=_MAX_WORKERS, metavar="N", help="The default is one for each core."
        ),
    ] = None,
    bots: Annotated[
        str | None, typer.Option(metavar="FILE", help="The only bots that these workers may run.")
    ] = None,
    shipped_code: Annotated[
        Literal["refuse", "sandbox", "allow"] | None,
        typer.Option(help="For bots that travel with a job. The default is to refuse them."),
    ] = None,
) -> None:
    """Run this machine's workers in the foreground. SIGTERM hands their work back at once.

    With --server and a worker's token they are guests, which need only outgoing HTTPS.
    """
    from plyworks.gateway.routing import chosen_server

    if url := chosen_server(invocation.redis, invocation.server):
        for option, value in (("--backend", backend), ("--bots", bots)):
            if value:
                raise InputError(f"a guest takes no {option}: that is for a cluster's own hosts")
        if invocation.password_file:
            raise InputError("a guest needs no password of Redis: give its token with --token-file")
        from plyworks.cluster.guest import run_guest

        run_guest(url, _token(), workers, shipped_code)
        return
    from plyworks.cluster.deployed import run_workers
    from plyworks.gateway.tokens import TOKEN_FILE_VARIABLE, TOKEN_VARIABLE

    if invocation.token_file:
        raise InputError("--token-file is for a guest: give its server with --server")
    for name in filter(os.environ.get, (TOKEN_VARIABLE, TOKEN_FILE_VARIABLE)):
        say(f"Warning: {name} is not used, since no server is named with --server.")
    run_workers(invocation.redis, invocation.password_file, backend, workers, bots, shipped_code)


def _token() -> str:
    from plyworks.gateway.tokens import TOKEN_FILE_VARIABLE, TOKEN_VARIABLE, find_token
    from plyworks_workers.host.environment import expanded

    if not (token := find_token(None, invocation.token_file)):
        raise InputError(
            f"a guest needs a worker's token, from --token-file or {TOKEN_VARIABLE}. The cluster's "
            "admin makes one with `plyworks user add NAME --role worker`"
        )
    if path := invocation.token_file or os.environ.get(TOKEN_FILE_VARIABLE):
        os.environ[TOKEN_FILE_VARIABLE] = str(expanded(path).resolve())  # The sandbox hides it.
    os.environ.pop(TOKEN_VARIABLE, None)
    return token


def register(app: typer.Typer) -> None:
    add_commands(app, "The cluster", worker, shared=(*REDIS, "server", "token_file"))
