"""`plyworks analyse`."""

from typing import Any

import typer

from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, add_commands, job_options
from plyworks.terminal.following import report_submission


@job_options("analyse", "Search")
def analyse(game: options.GameName, detach: options.Detach = False, **given: Any) -> None:
    """Search, prove or solve a position, a file of positions, or every move of a game."""
    from plyworks.submitting.request import Request

    request = Request("analyse", {"game": game, **given})
    report_submission(request.send(options.invocation.client().submit), detach)


def register(app: typer.Typer) -> None:
    add_commands(app, "Submit a job", analyse, shared=CLIENT)
    add_commands(app, None, analyse, shared=CLIENT, name="analyze", hidden=True)
