"""`plyworks tournament` and `plyworks selfplay`."""

from typing import Annotated, Any

import typer

from plyworks.terminal import options
from plyworks.terminal.following import report_submission
from plyworks.terminal.output import say


def _option(metavar: str, text: str, panel: str = "Games") -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


def tournament(
    file: Annotated[str, typer.Argument(metavar="FILE.toml", help="The tournament's file.")],
    pairs: Annotated[int | None, _option("N", "Instead of the file's pairs.")] = None,
    seed: Annotated[int | None, _option("N", "Instead of the file's seed.")] = None,
    subscribe: Annotated[
        int | None, _option("N", "First wait for this many PI2C bots to subscribe.", "PI2C")
    ] = None,
    port: Annotated[
        int | None, _option("N", "Where they subscribe. The default is 3000.", "PI2C")
    ] = None,
    host: Annotated[
        str | None, _option("ADDRESS", "Where to listen. The default is loopback.", "PI2C")
    ] = None,
    detach: options.Detach = False,
    priority: options.Priority = 0,
    key: options.Key = None,
    json: options.Json = False,
    redis: options.RedisUrl = None,
    password_file: options.PasswordFile = None,
) -> None:
    """Play a round robin, a gauntlet, a Swiss or an SPRT."""
    from plyworks.tournaments.file import submit_tournament

    given = {"bots": subscribe, "port": port, "host": host}
    job = submit_tournament(
        options.invocation.client().submit,
        file,
        tell=say,
        pairs=pairs,
        seed=seed,
        subscription={name: it for name, it in given.items() if it is not None} or None,
        priority=priority,
        key=key,
    )
    report_submission(job, detach)


def selfplay(
    game: options.GameName,
    games: Annotated[int, _option("N", "How many to play.")],
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    openings: Annotated[
        str | None,
        _option("FILE", "random-setups, a book, or a file of positions or move lists.", "Where"),
    ] = None,
    seats: Annotated[int | None, _option("N", "For random armies: 2 or 3.", "Where")] = None,
    depth: Annotated[int | None, _option("N", "Plies to search for each move.")] = None,
    nodes: Annotated[
        int | None, _option("N", "Nodes for each move. The default is 10,000.")
    ] = None,
    time: Annotated[float | None, _option("SECONDS", "Time for each move.")] = None,
    seed: Annotated[int | None, _option("N", "The same seed gives the same games.")] = None,
    random_plies: Annotated[
        int | None, _option("N", "Begin each game with this many random moves. The default is 4.")
    ] = None,
    variety: Annotated[
        int | None, _option("SCORE", "Choose among the moves this close to the best.")
    ] = None,
    match: Annotated[
        str | None, _option("LENGTH", "Kamisado matches: single, standard, long or marathon.")
    ] = None,
    detach: options.Detach = False,
    priority: options.Priority = 0,
    key: options.Key = None,
    json: options.Json = False,
    redis: options.RedisUrl = None,
    password_file: options.PasswordFile = None,
) -> None:
    """Let the engine play itself, and keep its scores for training."""
    from plyworks.tournaments.selfplay.arguments import submit_selfplay

    job = submit_selfplay(
        options.invocation.client().submit,
        game,
        games=games,
        rules=rules,
        position=position,
        moves=moves,
        armies=armies,
        roster=roster,
        openings=openings,
        seats=seats,
        depth=depth,
        nodes=nodes,
        time=time,
        seed=seed,
        random_plies=random_plies,
        variety=variety,
        match=match,
        priority=priority,
        key=key,
    )
    report_submission(job, detach)


def register(app: typer.Typer) -> None:
    options.add_commands(app, "Submit a job", tournament, selfplay)
