"""The commands that start, stop and show a cluster."""

import sys
from typing import Annotated, Literal, cast

import typer

from plyworks.terminal.commands import CLIENT, REDIS, add_commands
from plyworks.terminal.options import invocation
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError
from plyworks_workers.errors import ClusterError

_MAX_WORKERS = 1024
_ONE_FOR_EACH_CORE = "The default is one for each core."

Backend = Annotated[
    Literal["celery", "ray"] | None, typer.Option(help="What carries tasks to the workers.")
]
RayAddress = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Use this existing Ray cluster.")
]
Workers = Annotated[
    int | None,
    typer.Option(min=0, max=_MAX_WORKERS, metavar="N", help=_ONE_FOR_EACH_CORE),
]


def up(
    backend: Backend = None,
    workers: Workers = None,
    ray_address: RayAddress = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS[:PORT]", help="Let other machines join at this address."),
    ] = None,
    tls: Annotated[
        bool | None,
        typer.Option(
            "--tls/--no-tls", help="Whether they reach Redis over TLS, as they do by default."
        ),
    ] = None,
    trusted_network: Annotated[
        bool,
        typer.Option(
            "--trusted-network",
            help="Needed for --listen with Ray, which is not encrypted, and lets whoever joins run "
            "programs here.",
        ),
    ] = False,
    fsync: Annotated[
        Literal["acknowledged", "always", "everysec"] | None,
        typer.Option(
            help="Which writes wait for the disk: those acknowledged to a user (the default), "
            "always all of them, or with everysec none."
        ),
    ] = None,
    redis_mb: Annotated[
        int | None,
        typer.Option(
            min=16,
            max=2**24,
            metavar="N",
            help="Redis's memory limit, from now on. At first it is a quarter of the machine's.",
        ),
    ] = None,
) -> None:
    """Start the local cluster and keep it running. Returns when the workers are ready."""
    from plyworks.cluster.startup import bring_up, join_command

    _require_local("`up` starts")
    of_redis = {"fsync": fsync, "redis_mb": redis_mb, "tls": tls}
    of_ray = {"ray_address": ray_address, "trusted_network": trusted_network or None}
    started = bring_up(say, listen, backend=backend, workers=workers, **of_ray, **of_redis)
    join = join_command(started)
    _print_cluster(started.cluster | {"join": join})
    if join:
        (say if invocation.json else show)(
            f"\nTo join from another machine, copy {started.home.join_password_file} to it, and "
            f"run this there with the path of the copy:\n  {join}"
        )


def down() -> None:
    """Stop the local cluster. Its data is kept, and unfinished jobs go on at the next start."""
    from plyworks.cluster.home import Home
    from plyworks.cluster.local import LocalCluster

    _require_local("`down` stops")
    was_running = LocalCluster(Home()).down()
    if invocation.json:
        print_json({"stopped": was_running})
    else:
        show("The local cluster has stopped." if was_running else "No local cluster was running.")


def cluster() -> None:
    """Show the cluster's Redis, orchestrators and workers."""
    _print_cluster(invocation.client().cluster())


def config(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    value: Annotated[int | None, typer.Argument(metavar="[VALUE]")] = None,
    delete_jobs: Annotated[
        bool, typer.Option("--delete-jobs", help="Do not ask if the change would delete jobs.")
    ] = False,
) -> None:
    """Show the cluster's settings, such as how long jobs are kept, or change one."""
    from plyworks.store.errors import WouldDeleteJobsError
    from plyworks.store.settings import check_settings

    if name is not None and value is None:
        raise InputError(f"give a value for {name}, or no name at all to see every setting")
    changes = {} if name is None or value is None else {name.replace("-", "_"): value}
    check_settings(changes)  # So that no name is taken for one of the method's own arguments.
    client = invocation.client()
    try:
        settings = client.config(delete_jobs=delete_jobs, **changes)
    except WouldDeleteJobsError as error:
        if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        _ask_to_delete(cast(int, error.parameters["jobs"]))
        settings = client.config(delete_jobs=True, **changes)
    if invocation.json:
        print_json(settings)
    else:
        from plyworks.cli.cluster_view import settings_table

        show(settings_table(settings))


def _ask_to_delete(jobs: int) -> None:
    from plyworks.present.words import counted

    say(f"This deletes {counted(jobs, 'ended job')} for good, the oldest first. Go on? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("nothing was changed")


def orchestrator(
    backend: Backend = None,
    ray_address: RayAddress = None,
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS[:PORT]",
            help="Where workers reach its Ray head. The default is its address toward Redis.",
        ),
    ] = None,
) -> None:
    """Run an orchestrator in the foreground. A second one stands by, and takes over if need be."""
    from plyworks.cluster.deployed import run_orchestrator

    _require_redis_itself()
    run_orchestrator(invocation.redis, invocation.password_file, backend, ray_address, listen)


def health(
    part: Annotated[Literal["redis", "orchestrator", "worker"], typer.Argument()] = "redis",
) -> None:
    """For health checks: exit with 0 if Redis takes jobs, or if this host runs that part."""
    import socket

    document, host = invocation.client().cluster(), socket.gethostname()
    if part == "redis":
        if problem := document["redis"]["problem"]:
            raise ClusterError(problem)
        if warning := document["redis"].get("warning"):
            say(f"Warning: {warning}")
    elif not any(it["host"] == host for it in document[f"{part}s"]):
        notes = [it["note"] for it in document["waiting_workers"] if it["host"] == host]
        raise ClusterError(": ".join([f"no {part} of this host is at work", *notes[:1]]))
    if invocation.json:
        print_json({"healthy": True})
    else:
        print("healthy")


def _require_local(command: str) -> None:
    if invocation.redis or invocation.server:
        raise InputError(f"{command} the local cluster, so it takes no --redis or --server")


def _require_redis_itself() -> None:
    from plyworks.gateway.routing import SERVER_VARIABLE, chosen_server

    if chosen_server(invocation.redis, invocation.server):
        raise InputError(
            "an orchestrator talks to Redis itself: give --redis, and neither --server nor "
            f"{SERVER_VARIABLE}"
        )


def _print_cluster(document: dict[str, object]) -> None:
    if invocation.json:
        print_json(document)
    else:
        from plyworks.cli.cluster_view import cluster_view

        show(*cluster_view(document))


def register(app: typer.Typer) -> None:
    add_commands(app, "The cluster", up, down)
    add_commands(app, "The cluster", cluster, config, health, shared=CLIENT)
    add_commands(app, "The cluster", orchestrator, shared=REDIS)
