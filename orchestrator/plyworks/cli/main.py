"""Puts the commands together, and turns errors into messages and exit statuses."""

import errno
import os
import sys
from contextlib import suppress
from itertools import pairwise
from typing import Annotated

import typer

from plyworks.cli import (
    analyse,
    book,
    check_bot,
    check_game,
    cluster,
    engine,
    games,
    jobs,
    league,
    other_kinds,
    positions,
    serve,
    stats,
    tournament,
    train,
    users,
    worker,
)
from plyworks.play import commands as play
from plyworks.store.errors import JobFailedError
from plyworks.terminal.commands import CLIENT, with_options
from plyworks.terminal.options import invocation
from plyworks.terminal.output import print_json, say
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.release import RELEASE

app = typer.Typer(
    name="plyworks",
    help="A distributed game-engine cluster with a job queue, for board games.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


# Each of these has `register(app)`, which adds its commands. The help follows their order.
for _module in (
    analyse,
    book,
    check_bot,
    check_game,
    cluster,
    worker,
    engine,
    games,
    jobs,
    league,
    play,
    positions,
    serve,
    stats,
    tournament,
    train,
    users,
):
    _module.register(app)
other_kinds.register(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"plyworks {RELEASE}")
        raise typer.Exit


def _options_before_the_command(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the release.")
    ] = False,
) -> None:
    pass


app.callback()(with_options(_options_before_the_command, CLIENT, is_group=True))


def _refuse_stray_url(arguments: list[str]) -> None:
    """The usage error would quote it, password and all."""
    for before, argument in pairwise(["", *arguments]):
        if argument.startswith(("redis://", "rediss://", "unix://")) and before != "--redis":
            raise InputError("give a Redis URL with --redis")


def main() -> None:
    # Our matrices are small, and BLAS's threads would spin while the workers hold the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        try:
            _run()
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        os._exit(141)  # As if by SIGPIPE, and without a second failure to flush.
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        with suppress(OSError):
            say(f"error: cannot write {error.filename or 'the output'}: {error.strerror}")
        os._exit(2)


def _run() -> None:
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
