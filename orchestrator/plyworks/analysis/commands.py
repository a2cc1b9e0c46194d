"""`plyworks analyse`."""

from typing import Annotated, Any

import typer

from plyworks.terminal import options
from plyworks.terminal.following import report_submission


def _search(*names: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Search")


def analyse(
    game: options.GameName,
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    file: Annotated[
        str | None,
        typer.Option(
            "--file",
            metavar="FILE",
            help="A position or a move list on each line, or game records. - is standard input.",
            rich_help_panel="Where",
        ),
    ] = None,
    depth: Annotated[int | None, _search(text="Search this many plies.", metavar="N")] = None,
    nodes: Annotated[
        int | None, _search(text="Search this many nodes. The default is a million.", metavar="N")
    ] = None,
    time: Annotated[
        float | None,
        _search(text="Search for this long. Also limits --prove and --solve.", metavar="SECONDS"),
    ] = None,
    prove: Annotated[bool, _search("--prove", text="Find who wins.")] = False,
    solve: Annotated[
        bool, _search("--solve", text="Find who wins, and in how many plies.")
    ] = False,
    all_moves: Annotated[bool, _search("--all-moves", text="Value every legal move.")] = False,
    review: Annotated[bool, _search("--review", text="Value every move of a game.")] = False,
    fresh: Annotated[bool, _search("--fresh", text="Use nothing from earlier jobs.")] = False,
    task_nodes: Annotated[
        int | None, _search(text="Split a search that needs more nodes than this.", metavar="N")
    ] = None,
    detach: options.Detach = False,
    priority: options.Priority = 0,
    key: options.Key = None,
    json: options.Json = False,
    redis: options.RedisUrl = None,
    password_file: options.PasswordFile = None,
) -> None:
    """Search, prove or solve a position, a file of positions, or every move of a game."""
    from plyworks.analysis.requests import submit_analysis

    job = submit_analysis(
        options.invocation.client().submit,
        game,
        rules=rules,
        position=position,
        moves=moves,
        armies=armies,
        roster=roster,
        file=file,
        depth=depth,
        nodes=nodes,
        time=time,
        prove=prove,
        solve=solve,
        all_moves=all_moves,
        review=review,
        fresh=fresh,
        task_nodes=task_nodes,
        priority=priority,
        key=key,
    )
    report_submission(job, detach)


def register(app: typer.Typer) -> None:
    options.add_commands(app, "Submit a job", analyse)
    app.command("analyze", hidden=True)(analyse)
