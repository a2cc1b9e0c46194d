"""The commands that start, stop and show a cluster."""

from typing import Annotated, Literal

import typer

from plyworks._cli.options import Json, PasswordFile, RedisUrl, add_commands, invocation
from plyworks._cli.output import print_json, say, show
from plyworks_engine.errors import InputError

_MAX_WORKERS = 1024

Backend = Annotated[
    Literal["celery", "ray"] | None, typer.Option(help="What carries tasks to the workers.")
]
RayAddress = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Use this existing Ray cluster.")
]
Workers = Annotated[
    int | None,
    typer.Option(min=0, max=_MAX_WORKERS, metavar="N", help="The default is one for each core."),
]


def up(
    backend: Backend = None,
    workers: Workers = None,
    ray_address: RayAddress = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS[:PORT]", help="Let other machines join at this address."),
    ] = None,
    fsync: Annotated[
        Literal["everysec", "always"] | None,
        typer.Option(
            help="With always, not even a power cut loses a write, but writes are slower."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Start the local cluster and keep it running. Returns when the workers are ready."""
    from plyworks._processes.startup import bring_up, join_command

    if invocation.redis:
        raise InputError("`up` starts the local cluster, so it takes no --redis")
    started = bring_up(
        say, listen, backend=backend, workers=workers, ray_address=ray_address, fsync=fsync
    )
    _print_cluster(started.cluster | {"join": join_command(started.layout)})
    if started.layout.listen:
        say(
            f"To join from another machine, copy {started.password_file} to it as "
            f"plyworks-password, and run there:\n  {join_command(started.layout)}"
        )


def down(json: Json = False) -> None:
    """Stop the local cluster. Its data is kept, and unfinished jobs go on at the next start."""
    from plyworks._processes.home import Home
    from plyworks._processes.local import LocalCluster

    if invocation.redis:
        raise InputError("`down` stops the local cluster, so it takes no --redis")
    was_running = LocalCluster(Home()).down()
    if invocation.json:
        print_json({"stopped": was_running})
    else:
        show("The local cluster has stopped." if was_running else "No local cluster was running.")


def cluster(json: Json = False, redis: RedisUrl = None, password_file: PasswordFile = None) -> None:
    """Show the cluster's Redis, orchestrators and workers."""
    _print_cluster(invocation.client().cluster())


def config(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    value: Annotated[int | None, typer.Argument(metavar="[VALUE]")] = None,
    json: Json = False,
    redis: RedisUrl = None,
    password_file: PasswordFile = None,
) -> None:
    """Show the cluster's settings, such as how long jobs are kept, or change one."""
    if name is not None and value is None:
        raise InputError(f"give a value for {name}, or no name at all to see every setting")
    changes = {} if name is None or value is None else {name.replace("-", "_"): value}
    settings = invocation.client().config(**changes)
    if invocation.json:
        print_json(settings)
    else:
        from plyworks._cli.views.cluster import settings_table

        show(settings_table(settings))


def orchestrator(
    backend: Backend = None,
    ray_address: RayAddress = None,
    redis: RedisUrl = None,
    password_file: PasswordFile = None,
) -> None:
    """Run an orchestrator in the foreground. A second one stands by, and takes over if need be."""
    from plyworks._processes.deployed import run_orchestrator

    run_orchestrator(invocation.redis, invocation.password_file, backend, ray_address)


def worker(
    backend: Backend = None,
    workers: Workers = None,
    bots: Annotated[
        str | None, typer.Option(metavar="FILE", help="The only bots that these workers may run.")
    ] = None,
    redis: RedisUrl = None,
    password_file: PasswordFile = None,
) -> None:
    """Run this machine's workers in the foreground. SIGTERM hands their work back at once."""
    from plyworks._processes.deployed import run_workers

    run_workers(invocation.redis, invocation.password_file, backend, workers, bots)


def _print_cluster(document: dict[str, object]) -> None:
    if invocation.json:
        print_json(document)
    else:
        from plyworks._cli.views.cluster import cluster_view

        show(*cluster_view(document))


def register(app: typer.Typer) -> None:
    add_commands(app, "The cluster", up, down, cluster, config, orchestrator, worker)
