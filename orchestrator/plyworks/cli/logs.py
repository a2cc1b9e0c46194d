"""`plyworks logs`."""

from typing import Annotated

import typer

from plyworks.terminal.commands import CLIENT, add_commands
from plyworks.terminal.options import JobId, invocation
from plyworks.terminal.output import print_json, printable
from plyworks_engine.errors import InputError

_MARKS = {"in": "<-", "out": "->", "err": "stderr:", "note": "referee:"}


def logs(
    job_id: JobId,
    index: Annotated[
        int | None, typer.Option(metavar="N", help="The game with this index, counted from 0.")
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Or this player's first game.")
    ] = None,
    result: Annotated[
        str | None, typer.Option(metavar="WORD", help="Its first win, draw or loss.")
    ] = None,
) -> None:
    """Show what passed between Plyworks and the bots in one game, with their standard error."""
    from plyworks.records.json_lines import parse_pieces

    if index is None and player is None:
        raise InputError("choose a game with --index N, or with --player NAME --result loss")
    job = invocation.client().job(job_id)
    pieces = job.download("logs.jsonl", index=index, player=player, result=result, limit=1)
    if not (found := list(parse_pieces(pieces))):
        raise InputError(f"job {job.id} has no such game")
    (game,) = found
    if invocation.json:
        print_json(game)
        return
    print(printable(f"Game {game['index']}: {' against '.join(game['players'])}"))
    for line in game["lines"]:
        name = game["players"][line["seat"] - 1] if line["seat"] else ""
        print(printable(f"{line['time']:8.3f} {name} {_MARKS[line['stream']]} {line['text']}"))
    print(f"The end: {game['reason']}", flush=True)


def register(app: typer.Typer) -> None:
    add_commands(app, "Games of a job", logs, shared=CLIENT)
