"""Options that several commands share."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plyworks.inputs.where import MATCH_HELP, WHERE_HELP
from plyworks.records.notation import NOTATION_HELP

if TYPE_CHECKING:
    from plyworks.client.base import BaseClient


@dataclass
class _Invocation:
    """The options that may stand before or after a command's name."""

    json: bool = False
    redis: str | None = None
    password_file: str | None = None
    server: str | None = None
    token_file: str | None = None

    def client(self) -> BaseClient:
        from plyworks.client.base import BaseClient

        return BaseClient(
            self.redis,
            password_file=self.password_file,
            server=self.server,
            token_file=self.token_file,
        )

    def hide_password(self) -> None:
        """Starts this command anew with --redis in its environment, where `ps` does not show it."""
        url = self.redis
        if not url or self.server or url.strip().lower().startswith("http"):
            return
        from plyworks.gateway.routing import SERVER_VARIABLE
        from plyworks_workers.queue.connection import URL_VARIABLE, RedisAddress

        arguments = [it for it in sys.orig_argv if it not in ("--redis", url, f"--redis={url}")]
        if RedisAddress.parse(url).has_secret and arguments != sys.orig_argv:
            chosen = {URL_VARIABLE: url, SERVER_VARIABLE: ""}
            os.execve(sys.executable, arguments, os.environ | chosen)


invocation = _Invocation()


def _shared(flag: str, metavar: str, text: str) -> Any:
    return Annotated[str | None, typer.Option(flag, metavar=metavar, help=text)]


SHARED_OPTIONS = {
    "json": Annotated[bool | None, typer.Option("--json", help="Print one JSON document.")],
    "redis": _shared(
        "--redis",
        "URL",
        "An existing cluster's Redis, instead of $PLYWORKS_REDIS_URL or the local cluster.",
    ),
    "password_file": _shared("--password-file", "FILE", "A file that holds that Redis's password."),
    "server": _shared(
        "--server",
        "URL",
        "Work through this `plyworks serve`, instead of Redis. Or set $PLYWORKS_SERVER_URL.",
    ),
    "token_file": _shared(
        "--token-file", "FILE", "A file that holds that server's token. Or set $PLYWORKS_TOKEN."
    ),
}

GameName = Annotated[str, typer.Argument(metavar="GAME", help="The name of an installed game.")]
JobId = Annotated[
    str,
    typer.Argument(
        metavar="ID", help="The job's ID, or `last` for the one that you last submitted."
    ),
]


def _where(name: str) -> Any:
    metavar, text = WHERE_HELP[name]
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Where")


Rules = Annotated[str | None, _where("rules")]
PositionText = Annotated[str | None, _where("position")]
Moves = Annotated[str | None, _where("moves")]
Armies = Annotated[str | None, _where("armies")]
Roster = Annotated[str | None, _where("roster")]

MatchLength = Annotated[
    str | None,
    typer.Option("--match", metavar=MATCH_HELP[0], help=MATCH_HELP[1], rich_help_panel="Where"),
]
Notation = Annotated[str | None, typer.Option(metavar=NOTATION_HELP[0], help=NOTATION_HELP[1])]

Detach = Annotated[
    bool, typer.Option("--detach", help="Return at once, without waiting.", rich_help_panel="Job")
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", "--force", help="Replace that file if it exists.")
]
