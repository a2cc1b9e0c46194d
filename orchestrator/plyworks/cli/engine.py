"""The command that makes our engine a bot for other people's events."""

from typing import Annotated, Any

import typer

from plyworks.inputs.where import Where, read_roster
from plyworks.terminal import options
from plyworks.terminal.commands import add_commands
from plyworks.terminal.output import say
from plyworks_engine.errors import InputError
from plyworks_engine.games import game_class
from plyworks_engine.values.findings import MAX_DEPTH, Limits
from plyworks_engine.values.scores import PROVED


def _pi2c(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="PI2C", **settings)


def engine(
    game: options.GameName,
    rules: options.Rules = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    table_mb: Annotated[
        int, typer.Option(metavar="N", min=1, max=65_536, help="The table's size in megabytes.")
    ] = 128,
    book: Annotated[str | None, typer.Option(metavar="FILE", help="Play from this book.")] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="FILE", help="Judge with these, from `plyworks train`.")
    ] = None,
    variety: Annotated[
        int,
        typer.Option(metavar="N", min=0, max=PROVED, help="Play any move this close to the best."),
    ] = 0,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**31 - 1, help="For that.")] = 0,
    runner: Annotated[
        str | None, _pi2c("--pi2c", metavar="HOST:PORT", help="Subscribe to this PI2C runner.")
    ] = None,
    port: Annotated[
        int, _pi2c(metavar="N", min=0, max=65_535, help="Listen here; 0 is any free port.")
    ] = 0,
    name: Annotated[str, _pi2c(metavar="TEXT", help="Subscribe under this name.")] = "Plyworks",
    matricule: Annotated[
        list[str] | None, _pi2c(metavar="TEXT", help="A student number; may be repeated.")
    ] = None,
    depth: Annotated[int | None, _pi2c(metavar="N", min=1, max=MAX_DEPTH, help="In plies.")] = None,
    nodes: Annotated[int | None, _pi2c(metavar="N", min=1, help="For each move.")] = None,
    time: Annotated[
        float | None, _pi2c(metavar="SECONDS", help="For each move; 2 unless it is given.")
    ] = None,
) -> None:
    """Play as a bot: UGI (for chess also UCI) on standard input and output, or PI2C with --pi2c."""
    from plyworks_engine.weights.tuning import Tuning
    from plyworks_workers.players.own_engine import Style
    from plyworks_workers.players.pi2c.wire import has_pi2c, pi2c_games
    from plyworks_workers.players.ugi.options import Options, open_book, open_weights

    if runner is not None:
        rules = rules or game_class(game.strip().lower()).pi2c_rules
    chosen = Where(game, rules, read_roster(roster)).open_game()
    if runner is not None and not has_pi2c(chosen):
        raise InputError(f"PI2C has only {pi2c_games()}")
    tuning = Tuning(None if weights is None else open_weights(weights, chosen))
    if armies is not None:
        seats = chosen.start(armies).seats
        if tuning.weights:
            tuning.weights.require(chosen, seats)
    style = Style(table_mb, open_book(book, chosen) if book else None, variety, seed, tuning=tuning)
    if runner is None:
        from plyworks_workers.players.ugi.session import serve

        if port or matricule or (depth, nodes, time) != (None, None, None):
            raise InputError(
                "--port, --matricule, --depth, --nodes and --time need --pi2c: under UGI, each "
                "`go` gives the limits"
            )
        serve(Options(chosen, armies or chosen.example_armies, style))
        return

    from plyworks_workers.players.pi2c.engine_bot import DEFAULT_SECONDS, EngineBot
    from plyworks_workers.players.settings import Address

    if time is not None and not 0 < time < 86_400:
        raise InputError(f"--time must be more than 0 seconds and less than a day, not {time}")
    address, limits = Address.parse(runner), Limits(depth, nodes, time or DEFAULT_SECONDS)
    # Runners tell bots apart by these, so the default follows the name.
    EngineBot(chosen, style, limits, say).enter(address, port, name, matricule or [name])


def register(app: typer.Typer) -> None:
    add_commands(app, "Without a cluster", engine)
