"""Adds commands, with the options that they share and those that follow from a job's model."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

from plyworks.terminal.options import SHARED_OPTIONS, invocation

if TYPE_CHECKING:
    from plyworks.jobs.specification import Specification

JSON = ("json",)
REDIS = ("redis", "password_file")
CLIENT = (*JSON, *REDIS, "server", "token_file")

Command = Callable[..., None]
Texts = dict[str, str]  # By an option's name.
_Command = TypeVar("_Command", bound=Command)

_BY_NAME = inspect.Parameter.KEYWORD_ONLY
_MORE_OPTIONS: dict[Command, Callable[[], Iterable[inspect.Parameter]]] = {}


def add_commands(
    app: typer.Typer,
    panel: str | None,
    *commands: Command,
    shared: Collection[str] = JSON,
    **settings: Any,
) -> None:
    """The `shared` options leave their values in `invocation`. `settings` are Typer's."""
    for command in commands:
        name = command.__name__.replace("_", "-")
        own: dict[str, Any] = {"name": name, "help": inspect.getdoc(command), **settings}
        app.command(cls=_deferred(command, shared), rich_help_panel=panel, **own)(lambda: None)


def more_options(load: Callable[[], Iterable[inspect.Parameter]]) -> Callable[[_Command], _Command]:
    """Gives a command more options. Its `**given` takes those that were used."""

    def decorate(command: _Command) -> _Command:
        _MORE_OPTIONS[command] = load
        return command

    return decorate


def job_options(
    kind: str, panel: str, without: Collection[str] = (), texts: Callable[[], Texts] = dict
) -> Callable[[_Command], _Command]:
    """The options of a kind's model, under the heading `panel` unless they have their own.

    `texts` gives the help of those that mean something narrower in this command.
    """

    def load() -> Iterator[inspect.Parameter]:
        from plyworks import kinds
        from plyworks.jobs.specification import Queueing

        yield from model_options(kinds.find(kind).specification, panel, without, texts())
        yield from model_options(Queueing, panel)

    return more_options(load)


def model_options(
    model: type[Specification],
    panel: str,
    without: Collection[str] = (),
    texts: Texts | None = None,
) -> Iterator[inspect.Parameter]:
    """Defaults and bounds are left to the model, so that every interface says the same."""
    from plyworks.jobs.option_help import keys_of

    for key in keys_of(model):
        if key.type is None or key.name in without:
            continue
        is_on = key.schema.get("default") is True
        text = key.text + (f" The default is {key.default}." if key.default else "")
        option = typer.Option(
            f"{key.flag}/--no-{key.flag[2:]}" if is_on else key.flag,
            metavar=key.metavar,
            help=(texts or {}).get(key.name, text),
            rich_help_panel=key.schema.get("x-group", panel),
        )
        annotation = Annotated[key.type | None, option]  # type: ignore[name-defined]
        yield _parameter(key.argument, annotation, key.is_required)


def with_options(command: Command, shared: Collection[str], is_group: bool = False) -> Command:
    """The command as Typer is to see it, with every option in its signature.

    A group's options stand before the name of a command, which may refuse them.
    """
    parameters = inspect.signature(command, eval_str=True).parameters.values()
    own = {it.name: it.replace(kind=_BY_NAME) for it in parameters if it.kind != it.VAR_KEYWORD}
    more = {it.name: it for it in _MORE_OPTIONS.get(command, tuple)()}
    every = more | own | {name: _parameter(name, SHARED_OPTIONS[name]) for name in shared}

    def run(**arguments: Any) -> None:
        for name in shared:
            if value := arguments.pop(name):
                setattr(invocation, name, value)
        if "redis" in shared and not is_group:
            invocation.hide_password()
        command(**{name: it for name, it in arguments.items() if it is not None or name in own})

    vars(run)["__signature__"] = inspect.Signature(list(every.values()))
    run.__annotations__ = {name: it.annotation for name, it in every.items()}
    return run


def _parameter(name: str, annotation: object, is_required: bool = False) -> inspect.Parameter:
    default = inspect.Parameter.empty if is_required else None
    return inspect.Parameter(name, _BY_NAME, default=default, annotation=annotation)


def _deferred(command: Command, shared: Collection[str]) -> type[TyperCommand]:
    """Its options are made when it is used, so no other command waits for its model's imports."""

    class Deferred(TyperCommand):
        def __init__(self, *arguments: Any, **settings: Any) -> None:
            super().__init__(*arguments, **settings)
            del self.params

        @cached_property
        def params(self) -> Any:  # type: ignore[override]
            alone = typer.Typer(add_completion=False)
            alone.command()(with_options(command, shared))
            made = typer.main.get_command(alone)
            self.callback = made.callback
            return made.params

        def format_help(self, ctx: Any, formatter: Any) -> None:
            """Rich would take text in brackets, such as [[players]], for a style, and drop it."""
            from rich.markup import escape

            for it in (self, *self.params):
                it.help = it.help and escape(it.help)
            super().format_help(ctx, formatter)

    return Deferred
