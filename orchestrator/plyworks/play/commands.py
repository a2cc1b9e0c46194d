"""Playing against the engine, without a cluster."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from typing import Annotated, Any, Protocol

import typer

from plyworks.inputs.where import read_roster
from plyworks.terminal import options
from plyworks.terminal.commands import add_commands
from plyworks.terminal.output import print_json, show
from plyworks_engine.errors import InputError


class _Game(Protocol):
    def play(self) -> None: ...

    def summary(self) -> str: ...

    def document(self) -> dict[str, object]: ...


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="SpecDescent")


def play(
    game: Annotated[
        str, typer.Argument(metavar="[GAME]", help="kamisado (the ladder) or specdescent.")
    ] = "kamisado",
    players: Annotated[int | None, _option("N", "2 (the default) or 3.")] = None,
    clock: Annotated[str | None, _option("M:S", "Minutes and increment. Default: 4:2.")] = None,
    level: Annotated[int | None, _option("N", "The engine's, from 1 to 5. Default: 3.")] = None,
    army: Annotated[str | None, _option("TEXT", "Your army, such as R2RN1.")] = None,
    roster: Annotated[str | None, _option("FILE", "A TOML file of pieces.")] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Fixes the seats and the engine's choices.")
    ] = None,
) -> None:
    """Climb the Kamisado ladder, or play SpecDescent against the engine."""
    status = 0
    with redirect_stdout(sys.stderr if options.invocation.json else sys.stdout):
        if game.strip().lower() == "specdescent":
            chosen = _specdescent(players, clock, level, army, roster, seed)
        elif game.strip().lower() not in ("kamisado", "ladder"):
            raise InputError(f"unknown game {game!r}: choose kamisado or specdescent")
        elif any(it is not None for it in (players, clock, level, army, roster)):
            raise InputError(
                "--players, --clock, --level, --army and --roster are for `plyworks play "
                "specdescent`: the ladder sets its own rivals and clocks"
            )
        else:
            chosen = _ladder(seed)
        try:
            chosen.play()
        except (EOFError, KeyboardInterrupt) as leaving:
            show("")
            status = 130 if isinstance(leaving, KeyboardInterrupt) else 0
        show(chosen.summary())
    if options.invocation.json:
        print_json(chosen.document())
    raise typer.Exit(status)


def _ladder(seed: int | None) -> _Game:
    from plyworks.cluster.home import Home
    from plyworks.play.best import BestInFile
    from plyworks.play.terminal.ladder import LadderRun

    return LadderRun(BestInFile(Home()), seed)


def _specdescent(
    players: int | None,
    clock: str | None,
    level: int | None,
    army: str | None,
    roster: str | None,
    seed: int | None,
) -> _Game:
    from plyworks.play.table import Table
    from plyworks.play.terminal.specdescent import EngineGame

    table = Table.create(2 if players is None else players, clock or "4:2", read_roster(roster))
    return EngineGame(table, 3 if level is None else level, army, seed)


def register(app: typer.Typer) -> None:
    add_commands(app, "Without a cluster", play)
