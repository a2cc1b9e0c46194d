"""The commands that give out a job's games, training rows, standings and logs."""

import os
import re
import sys
from typing import Annotated, Any

import typer

from plyworks.present.words import printable
from plyworks.records.saving import JSON_LINES, ending_of, require_ending
from plyworks.terminal.commands import CLIENT, add_commands
from plyworks.terminal.following import follow
from plyworks.terminal.options import JobId, Overwrite, Roster, invocation
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.errors import InputError, PlyworksError

Out = Annotated[
    str | None, typer.Option("--out", "-o", metavar="FILE", help="Write to this file instead.")
]

_FOR_TRAINING = {"parquet": "Parquet", "npz": "NumPy's format"}
_STANDARD_OUTPUT = ("-", "/dev/stdout")
_LOG_MARKS = {"in": "<-", "out": "->", "err": "stderr:", "note": "referee:"}


def _only(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Only some games")


def games(
    job_id: JobId,
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="jsonl, pgn, parquet or npz. By default the file's ending decides, or else jsonl.",
        ),
    ] = None,
    training: Annotated[
        bool,
        typer.Option("--training", help="A row for each position, with its score and result."),
    ] = False,
    out: Out = None,
    shard_rows: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Cut FILE.npz into numbered files of at most N rows each."
        ),
    ] = None,
    force: Overwrite = False,
    index: Annotated[int | None, _only("N", "The game with this index, counted from 0.")] = None,
    player: Annotated[str | None, _only("NAME", "This player's.")] = None,
    result: Annotated[str | None, _only("WORD", "That player's win, draw or loss.")] = None,
    seat: Annotated[int | None, _only("N", "With that player in this seat.")] = None,
    opponent: Annotated[str | None, _only("NAME", "Against this player.")] = None,
    reason: Annotated[str | None, _only("TEXT", "That ended so: goal, time, forfeit, …")] = None,
    start: Annotated[int | None, _only("N", "From this index on.")] = None,
    limit: Annotated[int | None, _only("N", "At most this many.")] = None,
) -> None:
    """Export a job's games, one JSON object on each line, or as a record or for training."""
    if format is None:
        hint = ", or choose a --format. `plyworks standings` writes CSV, and `plyworks report` HTML"
        require_ending(out, "games", (*JSON_LINES, "pgn", *_FOR_TRAINING), hint)
        format = "jsonl" if ending_of(out) in JSON_LINES else ending_of(out)
    form = (format or "jsonl").lower().replace("ndjson", "jsonl")
    if form not in ("jsonl", "pgn", *_FOR_TRAINING):
        raise InputError(
            f"games have no format {form!r:.40}: choose jsonl, pgn, parquet or npz "
            "(`plyworks standings` writes CSV)"
        )
    if training and form == "pgn":
        raise InputError("training rows come as jsonl, parquet or npz, and not as pgn")
    if out is None and form in _FOR_TRAINING and sys.stdout.isatty():
        raise InputError(f"{_FOR_TRAINING[form]} is not text: name a file with --out")
    if shard_rows and (form != "npz" or out in (None, *_STANDARD_OUTPUT)):
        raise InputError("--shard-rows cuts arrays into files: name them, as in --out rows.npz")
    if out is None and form != "jsonl" and invocation.json:
        raise InputError(f"--json cannot print {form}: leave it out, or name a file with --out")
    name = f"{'positions' if training or form in _FOR_TRAINING else 'games'}.{form}"
    chosen = {"player": player, "result": result, "seat": seat, "opponent": opponent}
    chosen |= {"index": index, "reason": reason, "start": start, "limit": limit}
    if shard_rows and out:
        _export_shards(job_id, out, force, shard_rows, chosen)
    else:
        _export(job_id, name, out, force, **chosen)


def standings(
    job_id: JobId,
    results: Annotated[
        bool,
        typer.Option("--results", help="Each pairing's results instead, for `stats ratings`."),
    ] = False,
    out: Out = None,
    force: Overwrite = False,
) -> None:
    """Export a tournament's standings as CSV."""
    require_ending(out, "standings", ("csv",), ". `plyworks report` writes HTML")
    if out is None and invocation.json:
        job = invocation.client().job(job_id).snapshot()
        if "standings" not in job["result"]:
            raise InputError(f"job {job['id']} is of kind {job['kind']}, and has no standings")
        print_json(job["result"]["crosstable" if results else "standings"])
    else:
        _export(job_id, "results.csv" if results else "standings.csv", out, force)


def report(job_id: JobId, out: Out = None, force: Overwrite = False) -> None:
    """Write a tournament as one HTML page, with replays, that needs no server."""
    require_ending(out, "a report", ("html", "htm"), ". A browser can print it")
    if out is None and (invocation.json or sys.stdout.isatty()):
        raise InputError("name the page's file, as in --out report.html")
    _export(job_id, "report.html", out, force)


def replay(
    job_id: Annotated[
        str, typer.Argument(metavar="ID|FILE", help="A job, or a file from `plyworks games`.")
    ],
    index: Annotated[
        int | None,
        typer.Argument(metavar="INDEX", help="The game's, counted from 0. One game needs none."),
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Have its players play it anew, and compare.")
    ] = False,
    roster: Roster = None,
) -> None:
    """Go through a game of a job, or of an exported file, move by move."""
    from plyworks.records.streams import parse_pieces

    if _is_file(job_id):
        from plyworks.inputs.where import read_roster
        from plyworks.kinds.tournament.exported_games import read_exported

        if again:
            raise InputError("--again needs the players' settings, which only the job has")
        _show_game(read_exported(job_id, index, read_roster(roster)))
        return
    if index is None or roster:
        raise InputError("a job's game takes an index, counted from 0, and no --roster")
    client = invocation.client()
    job = client.job(job_id)
    (game,) = parse_pieces(job.download("games.jsonl", index=index, positions="true"))
    if not again:
        _show_game(game)
        return
    # A server never runs commands, and would refuse the key.
    may_run = {} if invocation.server else {"command": True}
    repeat = client.submit({"kind": "replay", "job": job.id, "index": index, **may_run})
    say(f"job {repeat.id}")
    follow(repeat)
    if not repeat.result()["identical"]:
        raise PlyworksError(f"game {index} went differently this time")


def _is_file(word: str) -> bool:
    if re.fullmatch(r"last|[0-9a-f]{12}", word.strip().lower()):
        return False
    return word == "-" or bool(re.search(r"[./]", word)) or os.path.exists(word)  # noqa: PTH110


def _show_game(game: dict[str, Any]) -> None:
    if invocation.json:
        print_json(game)
    else:
        from plyworks.kinds.tournament.games_view import present_game

        show(*present_game(game))


def _export(job_id: str, name: str, out: str | None, force: bool, **options: object) -> None:
    from plyworks.records.saving import check_target, save

    out = None if out in _STANDARD_OUTPUT else out
    if out is not None:
        check_target(out, force)
    job = invocation.client().job(job_id)
    state = next(job.watch())["state"]
    pieces = job.download(name, **options)
    if out is None:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.buffer.flush()
    else:
        save(pieces, out, force)
        say(f"Wrote {out}.")
        if invocation.json:
            print_json({"id": job.id, "out": out})
    _note_unfinished(state)


def _export_shards(job_id: str, out: str, force: bool, rows: int, options: dict[str, Any]) -> None:
    from plyworks.client.shards import save_shards, shard_files

    job = invocation.client().job(job_id)
    state = next(job.watch())["state"]
    files = save_shards(shard_files(job.download, rows, options), out, force)
    say(f"Wrote {files[0]}{f' to {files[-1]}' if files[1:] else ''}.")
    if invocation.json:
        print_json({"id": job.id, "out": out, "files": files})
    _note_unfinished(state)


def _note_unfinished(state: str) -> None:
    if state != "done":
        say(f"The job is {state}, so this holds only the games that it has played so far.")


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
    from plyworks.records.streams import parse_pieces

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
        print(printable(f"{line['time']:8.3f} {name} {_LOG_MARKS[line['stream']]} {line['text']}"))
    print(f"The end: {game['reason']}", flush=True)


def register(app: typer.Typer) -> None:
    add_commands(app, "Games of a job", games, standings, report, replay, logs, shared=CLIENT)
