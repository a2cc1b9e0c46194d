"""Puts the commands together, and turns errors into messages and exit statuses."""

import os
import pkgutil
import sys
from importlib import import_module
from itertools import pairwise
from typing import Annotated

import typer

from plyworks._cli import commands
from plyworks._cli.options import Json, PasswordFile, RedisUrl, add_server_options, invocation
from plyworks._cli.output import print_json, say
from plyworks._errors import JobFailedError
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.errors import ClusterError
from plyworks_workers.release import RELEASE

app = typer.Typer(
    name="plyworks",
    help="A distributed game-engine cluster with a job queue, for Kamisado and SpecDescent.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


for _module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    import_module(_module.name).register(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"plyworks {RELEASE}")
        raise typer.Exit


@app.callback()
def _options_before_the_command(
    json: Json = False,
    redis: RedisUrl = None,
    password_file: PasswordFile = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the release.")
    ] = False,
) -> None:
    pass


add_server_options(app)


def _refuse_stray_url(arguments: list[str]) -> None:
    """The usage error would quote it, password and all."""
    for before, argument in pairwise(["", *arguments]):
        if argument.startswith(("redis://", "rediss://", "unix://")) and before != "--redis":
            raise InputError("give a Redis URL with --redis")


def main() -> None:
    try:
        _refuse_stray_url(sys.argv[1:])
        app(prog_name="plyworks")
    except PlyworksError as error:
        say(f"error: {error}")
        # A failed job has been printed already, and holds its own error.
        if invocation.json and not isinstance(error, JobFailedError):
            print_json({"error": str(error)})
        sys.exit(
            2 if isinstance(error, InputError) else 3 if isinstance(error, ClusterError) else 1
        )
    except BrokenPipeError:
        os._exit(141)  # As if by SIGPIPE, and without a second failure to flush.
