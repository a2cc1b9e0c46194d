"""`plyworks league`: standing rating lists."""

from __future__ import annotations

from collections.abc import Iterator
from inspect import Parameter
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plyworks.terminal import options
from plyworks.terminal.commands import CLIENT, add_commands, model_options, more_options
from plyworks.terminal.following import report_submission
from plyworks.terminal.output import print_json, say, show

if TYPE_CHECKING:
    from plyworks.client.job import Job
    from plyworks.client.leagues import League

Name = Annotated[str, typer.Argument(metavar="NAME", help="The league's name.")]
Revision = Annotated[
    str | None,
    typer.Option("--rev", metavar="REV", help="Take the file's one player from this git revision."),
]
Called = Annotated[
    str | None, typer.Option("--as", metavar="NAME", help="The name of the file's one player.")
]

_LISTED_GAMES = 50


def _league(name: str) -> League:
    from plyworks.client.leagues import League

    return League(options.invocation.client()._service, name)


def _rating_options(without: tuple[str, ...] = ()) -> Iterator[Parameter]:
    from plyworks.jobs.specification import Queueing
    from plyworks.kinds.league.specification import Aim

    yield from model_options(Aim, "Rating")
    yield from model_options(Queueing, "Job", without)


@more_options(lambda: _rating_options(without=("key",)))
def create(
    name: Name,
    file: Annotated[str, typer.Argument(metavar="FILE.toml", help="A tournament's file.")],
    rev: Revision = None,
    called: Called = None,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Create a league. The file's first player is its anchor, at 0, and any others are rated."""
    given |= {"rev": rev, "called": called, "tell": say}
    job: Job[Any] = _league(name)._submit(file, True, given)
    report_submission(job, detach)


@more_options(_rating_options)
def add(
    name: Name,
    file: Annotated[
        str, typer.Argument(metavar="FILE.toml", help="The new entrants, as [[players]].")
    ] = "plyworks.toml",
    rev: Revision = None,
    called: Called = None,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Add entrants, and play the games that tell most about them."""
    job: Job[Any] = _league(name).add(file, rev=rev, called=called, tell=say, **given)
    report_submission(job, detach)


@more_options(_rating_options)
def rate(
    name: Name,
    entrants: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ENTRANT]…", help="By default, all that still play."),
    ] = None,
    detach: options.Detach = False,
    **given: Any,
) -> None:
    """Play more games for earlier entrants, until they reach the precision."""
    job: Job[Any] = _league(name).rate(*entrants or (), **given)
    report_submission(job, detach)


def show_league(name: Name) -> None:
    """Show a league's standings."""
    _print_league(_league(name).show())


def list_leagues() -> None:
    """List the leagues."""
    from plyworks.gateway.leagues import leagues_of

    leagues = leagues_of(options.invocation.client()._service).all()
    if options.invocation.json:
        print_json(leagues)
    else:
        from plyworks.kinds.league.view import leagues_table

        show(leagues_table(leagues) if leagues else "There are no leagues.")


def games(
    name: Name,
    entrant: Annotated[
        str | None, typer.Argument(metavar="[ENTRANT]", help="Only this entrant's games.")
    ] = None,
    opponent: Annotated[str | None, typer.Option(metavar="NAME", help="Only against it.")] = None,
    result: Annotated[
        str | None, typer.Option(metavar="WORD", help="Only the entrant's win, draw or loss.")
    ] = None,
    skip: Annotated[int | None, typer.Option(metavar="N", help="Leave out the first N.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"At most N. The default is {_LISTED_GAMES}, or all in a file."
        ),
    ] = None,
    out: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write them to a .pgn or .jsonl file.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace that file.")] = False,
) -> None:
    """List or export the games of a league, or of one entrant."""
    league, wanted = _league(name), {"opponent": opponent, "result": result, "skip": skip}
    if out is not None:
        _save(league, out, overwrite, player=entrant, limit=limit, **wanted)
        return
    found = list(league.games(entrant, limit=_LISTED_GAMES if limit is None else limit, **wanted))
    if options.invocation.json:
        print_json(found)
    else:
        from plyworks.kinds.league.view import games_table

        show(games_table(found) if found else "There are no such games.")
    if limit is None and len(found) == _LISTED_GAMES:
        say(f"Only {_LISTED_GAMES} are listed: use --skip, --limit or --out for more.")


def retire(
    name: Name,
    entrant: Annotated[str, typer.Argument(metavar="ENTRANT", help="The entrant's name.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it play again.")] = False,
) -> None:
    """Give an entrant no more games. Its rating and its games stay."""
    _print_league(_league(name).retire(entrant, undo=undo))


def drop(name: Name) -> None:
    """Remove a league for good, with its jobs, games and builds."""
    (league := _league(name)).drop()
    if options.invocation.json:
        print_json({"name": league.name, "dropped": True})
    else:
        show(f"Dropped the league {league.name}.")


def _print_league(league: Any) -> None:
    if options.invocation.json:
        print_json(league)
    else:
        from plyworks.kinds.league.view import present_league

        show(*present_league(league))


def _save(league: League, out: str, overwrite: bool, **wanted: Any) -> None:
    from plyworks.records.saving import JSON_LINES, ending_of, require_ending, save

    require_ending(out, "games", ("pgn", *JSON_LINES))
    name = "games.pgn" if ending_of(out) == "pgn" else "games.jsonl"
    save(league.download(name, **wanted), out, overwrite)
    if options.invocation.json:
        print_json({"out": out})
    else:
        say(f"Wrote {out}.")


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Keep a standing rating list.")
    add_commands(group, None, create, add, rate, shared=CLIENT)
    add_commands(group, None, show_league, shared=CLIENT, name="show")
    add_commands(group, None, list_leagues, shared=CLIENT, name="list")
    add_commands(group, None, games, retire, drop, shared=CLIENT)
    app.add_typer(group, name="league", rich_help_panel="Submit a job")
