"""Options that several commands share."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from plyworks.gateway.base_client import BaseClient


@dataclass
class _Invocation:
    """The options that may stand before or after a command's name."""

    json: bool = False
    redis: str | None = None
    password_file: str | None = None
    server: str | None = None
    token_file: str | None = None

    def client(self) -> BaseClient:
        from plyworks.gateway.base_client import BaseClient

        return BaseClient(
            self.redis,
            password_file=self.password_file,
            server=self.server,
            token_file=self.token_file,
        )


invocation = _Invocation()

_CLUSTER_PARTS = ("orchestrator", "worker", "serve")


def _keeping(name: str) -> Callable[[Any], Any]:
    def keep(value: Any) -> Any:
        if value:
            setattr(invocation, name, value)
        return value

    return keep


def add_commands(app: typer.Typer, panel: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(rich_help_panel=panel)(command)


Json = Annotated[
    bool, typer.Option("--json", callback=_keeping("json"), help="Print one JSON document.")
]
RedisUrl = Annotated[
    str | None,
    typer.Option(
        "--redis",
        metavar="URL",
        callback=_keeping("redis"),
        help="An existing cluster's Redis, instead of $PLYWORKS_REDIS_URL or the local cluster.",
    ),
]
PasswordFile = Annotated[
    str | None,
    typer.Option(
        "--password-file",
        metavar="FILE",
        callback=_keeping("password_file"),
        help="A file that holds that Redis's password.",
    ),
]
_Server = Annotated[
    str | None,
    typer.Option(
        "--server",
        metavar="URL",
        callback=_keeping("server"),
        help="Work through this `plyworks serve`, instead of Redis. Or set $PLYWORKS_SERVER_URL.",
    ),
]
_TokenFile = Annotated[
    str | None,
    typer.Option(
        "--token-file",
        metavar="FILE",
        callback=_keeping("token_file"),
        help="A file that holds that server's token. Or set $PLYWORKS_TOKEN.",
    ),
]


def add_server_options(app: typer.Typer) -> None:
    """Lets every client's command that can be given a Redis be given a server instead."""
    for command in [*app.registered_commands, app.registered_callback]:
        if command and command.callback and command.callback.__name__ not in _CLUSTER_PARTS:
            command.callback = _with_server_options(command.callback)
    for group in app.registered_groups:
        if group.typer_instance:
            add_server_options(group.typer_instance)


def _with_server_options(command: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(command, eval_str=True)
    if "redis" not in signature.parameters:
        return command

    @functools.wraps(command)
    def wrapper(*, server: str | None, token_file: str | None, **arguments: Any) -> Any:
        return command(**arguments)  # The two options have left their values in `invocation`.

    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in [("server", _Server), ("token_file", _TokenFile)]
    ]
    parameters = [*signature.parameters.values(), *added]
    vars(wrapper)["__signature__"] = signature.replace(parameters=parameters)
    wrapper.__annotations__ = {it.name: it.annotation for it in parameters}
    return wrapper


GameName = Annotated[str, typer.Argument(metavar="GAME", help="kamisado or specdescent.")]
JobId = Annotated[str, typer.Argument(metavar="ID", help="The job's ID.")]


def _where(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Where")


Rules = Annotated[str | None, _where("NAME", "Kamisado's rules: ladder (the default) or official.")]
PositionText = Annotated[str | None, _where("TEXT", "Start from this position.")]
Moves = Annotated[str | None, _where('"M M …"', "Play these moves first.")]
Armies = Annotated[str | None, _where("TEXT", "SpecDescent's armies, such as R2RN1/M3NS3.")]
Roster = Annotated[str | None, _where("FILE", "A TOML file of SpecDescent pieces.")]

Detach = Annotated[
    bool, typer.Option("--detach", help="Return at once, without waiting.", rich_help_panel="Job")
]
Priority = Annotated[
    int,
    typer.Option(metavar="N", help="From -100 to 100. Higher goes first.", rich_help_panel="Job"),
]
Key = Annotated[
    str | None,
    typer.Option(
        "--key",
        "--idempotency-key",
        metavar="TEXT",
        help="Submitting again with the same key gives the same job.",
        rich_help_panel="Job",
    ),
]
