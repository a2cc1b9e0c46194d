"""Playing against the engine, without a cluster."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from random import Random
from typing import TYPE_CHECKING, Annotated, Any, Protocol

import typer

from plyworks.inputs.where import Where, read_roster
from plyworks.records import saving
from plyworks.records.saving import require_ending
from plyworks.terminal import options
from plyworks.terminal.commands import add_commands
from plyworks.terminal.output import print_json, show
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.play.terminal.prompter import Record

_USUAL_LEVEL = 3


class _Game(Protocol):
    def play(self) -> None: ...

    def summary(self) -> str: ...

    def record(self) -> Record | None: ...

    def document(self) -> dict[str, object]: ...


def _option(metavar: str, text: str, panel: str | None = "SpecDescent") -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


def play(
    game: Annotated[str, typer.Argument(metavar="[GAME]", help="The game to play.")] = "kamisado",
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    match: options.MatchLength = None,
    untimed: Annotated[
        bool, typer.Option("--untimed", help="No clock. A place or a seat implies it.")
    ] = False,
    seat: Annotated[int | None, _option("N", "Yours. Default: the one to move.", None)] = None,
    level: Annotated[
        int | None, _option("N", "The engine's, from 1 to 5, or in Kamisado 12. Default: 3.", None)
    ] = None,
    players: Annotated[int | None, _option("N", "2 (the default) or 3.")] = None,
    clock: Annotated[str | None, _option("M:S", "Minutes and increment. Default: 4:2.")] = None,
    army: Annotated[str | None, _option("TEXT", "Your army, such as R2RN1.")] = None,
    roster: Annotated[str | None, _option("FILE", "A TOML file of pieces.")] = None,
    seed: Annotated[
        int | None, _option("N", "Fixes the seats and the engine's choices.", None)
    ] = None,
    out: Annotated[
        str | None, typer.Option("--out", "-o", metavar="FILE", help="Write the game's record.")
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Climb the Kamisado ladder, or play any game, position or match against the engine."""
    name = game.strip().lower()
    where = Where(
        "kamisado" if name == "ladder" else name,
        rules,
        read_roster(roster),
        armies,
        position,
        moves,
    )
    where.game_class()
    if out is not None:
        require_ending(out, "a game's record", ("pgn",))
        saving.check_target(out, overwrite)
    is_free = untimed or any(it is not None for it in (rules, position, moves, armies, match, seat))
    if where.game != "specdescent" and any(it is not None for it in (players, clock, army, roster)):
        raise InputError(
            "--players, --clock, --army and --roster are for `plyworks play specdescent`"
        )
    if is_free and clock is not None:
        raise InputError("a game from a given place or seat has no clock: leave --clock out")

    status = 0
    with redirect_stdout(sys.stderr if options.invocation.json else sys.stdout):
        if where.game == "specdescent" and not is_free:
            chosen = _specdescent(players, clock, level, army, where.roster, seed)
        elif where.game == "kamisado" and not is_free and level is None:
            chosen = _ladder(seed)
        else:
            if where.game == "specdescent":
                where = _with_armies(where, players, army, seat, seed)
            chosen = _free(where, match, seat, _USUAL_LEVEL if level is None else level, seed)
        try:
            chosen.play()
        except (EOFError, KeyboardInterrupt) as leaving:
            show("")
            status = 130 if isinstance(leaving, KeyboardInterrupt) else 0
        if (record := chosen.record()) and record.moves:
            _leave(record, out, overwrite, roster)
        show(chosen.summary())
    if options.invocation.json:
        print_json(chosen.document())
    raise typer.Exit(status)


def _leave(record: Record, out: str | None, overwrite: bool, roster: str | None) -> None:
    try:
        if out is not None:
            saving.save([record.text().encode()], out, overwrite)
    except InputError as error:
        show(str(error))
        out = None  # The command then holds the moves.
    show(f"Every move: {record.review_command(out, roster)}")


def _ladder(seed: int | None) -> _Game:
    from plyworks.cluster.home import Home
    from plyworks.play.duels.best_score import BestInFile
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
    from plyworks.play.lobby.table import LobbyTable
    from plyworks.play.terminal.specdescent import EngineGame

    table = LobbyTable.create(2 if players is None else players, clock or "4:2", roster)
    return EngineGame(table, _USUAL_LEVEL if level is None else level, army, seed)


def _with_armies(
    where: Where, players: int | None, army: str | None, seat: int | None, seed: int | None
) -> Where:
    """Where no position or armies are given, each seat but the person's gets a random army."""
    from plyworks.play.lobby.armies import random_army, read_army, write_army
    from plyworks.play.lobby.timed_game import specdescent

    if where.position is not None or where.armies is not None:
        if players is not None or army is not None:
            raise InputError("a position or armies say it all: leave --players and --army out")
        return where
    if players not in (None, 2, 3):
        raise InputError(f"a game has 2 or 3 players, not {players}")
    seats, roster, random = players or 2, specdescent(where.roster).roster, Random(seed)
    own = army and write_army(read_army(army, seats, roster))
    armies = [random_army(seats, roster, random) for _ in range(seats)]
    chosen = (own if own and n == (seat or 1) else it for n, it in enumerate(armies, start=1))
    return where._replace(armies="/".join(chosen))


def _free(where: Where, match: str | None, seat: int | None, level: int, seed: int | None) -> _Game:
    from plyworks.inputs.matches import follow
    from plyworks.play.duels.duel import NAMED_LEVELS, Rival
    from plyworks.play.lobby import seating
    from plyworks.play.terminal.free_game import FreeGame

    line = follow(where, match)
    if any(it.outcome for it in line.positions[:-1]):
        raise InputError("these moves go into a second round: give the match's length with --match")
    if where.game != "kamisado":
        return FreeGame(line, seat, *seating.strength(level), seed)
    if not 1 <= level <= NAMED_LEVELS:
        raise InputError(f"the engine's level must be from 1 to {NAMED_LEVELS}, not {level}")
    return FreeGame(line, seat, Rival(level).limits, Rival(level).variety, seed)


def register(app: typer.Typer) -> None:
    add_commands(app, "Without a cluster", play)
