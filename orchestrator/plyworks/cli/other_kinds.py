"""Gives a command to each job kind that has none of its own. Its options are the kind's."""

from collections.abc import Iterator
from inspect import Parameter
from typing import Any

import typer

from plyworks import kinds
from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, Command, add_commands, model_options, more_options
from plyworks.terminal.following import report_submission

_WITH_OWN_COMMANDS = {
    "analyse",
    "book",
    "league",
    "replay",
    "selfplay",
    "tournament",
    "train",
    "tune",
}


def register(app: typer.Typer) -> None:
    """Call it after all the other commands have been added."""
    taken = {it.name for it in app.registered_commands} | {it.name for it in app.registered_groups}
    for name in kinds.KINDS:
        if name in _WITH_OWN_COMMANDS:
            continue
        if name in taken:
            raise ValueError(
                f"the job kind {name} has the name of a command: rename the kind, or list it in "
                "_WITH_OWN_COMMANDS if that command submits it"
            )
        text = f"Submit a job of kind {name}."
        add_commands(app, "Submit a job", _command(name), shared=CLIENT, name=name, help=text)


def _command(kind: str) -> Command:
    def parameters() -> Iterator[Parameter]:
        from plyworks.jobs.specification import Queueing

        model = kinds.find(kind).specification
        if "game" in model.model_fields:
            yield Parameter("game", Parameter.KEYWORD_ONLY, annotation=options.GameName)
        yield from model_options(model, "Options", without=["game"])
        yield from model_options(Queueing, "Job")

    @more_options(parameters)
    def submit(detach: options.Detach = False, **given: Any) -> None:
        from plyworks.submitting.request import Request

        report_submission(Request(kind, given).send(options.invocation.client().submit), detach)

    return submit
