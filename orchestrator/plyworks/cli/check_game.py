"""The command with which a game's author checks it."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from plyworks.inputs.where import Where, read_roster
from plyworks.present.words import printable
from plyworks.terminal import options
from plyworks.terminal.commands import add_commands
from plyworks.terminal.output import print_json, say
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError, PlyworksError
from plyworks_engine.games import BrokenGameError, broken, game_class

if TYPE_CHECKING:
    from plyworks_engine.conformance import Verdict


def check_game(
    game: options.GameName,
    rules: options.Rules = None,
    position: options.PositionText = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For the random games.")] = 1,
) -> None:
    """Check that a game keeps to the contract, in random play under each of its rule sets."""
    verdicts = []
    where = Where(game.strip().lower(), rules, read_roster(roster), armies, position)
    for verdict in _verdicts(where, seed):
        verdicts.append(verdict)
        text = f"{verdict.status:8} {verdict.check}\n{indent(verdict.detail, ' ' * 9)}".strip()
        say(printable(text)) if options.invocation.json else print(printable(text), flush=True)
    is_ok = all(verdict.status == "passed" for verdict in verdicts)
    if options.invocation.json:
        print_json({"ok": is_ok, "game": where.game, "checks": [it._asdict() for it in verdicts]})
    else:
        print("The game keeps to the contract." if is_ok else "The game breaks the contract.")
    raise typer.Exit(0 if is_ok else 1)


def _verdicts(where: Where, seed: int) -> Iterator["Verdict"]:
    from plyworks_engine import conformance
    from plyworks_engine.compiler.loading import compile_kernels, telling, watched_by

    try:
        starts = _starts(where, seed)
    except BrokenGameError as error:
        yield conformance.Verdict("it loads", "failed", str(error))
        return
    yield conformance.Verdict("it loads", "passed")
    # The checks of a kernel report its faults.
    with watched_by(telling(say)), suppress(PlyworksError):
        compile_kernels(where.game)
    yield from conformance.check_game(starts, seed)


def _starts(where: Where, seed: int) -> list[Position]:
    """The user's own, or else the usual start and random setups of every rule set."""
    kind, random, starts = game_class(where.game), Random(seed), []
    if where.position or where.armies:
        return [where.reached()]
    try:
        for rules in [where.rules] if where.rules else kind.rule_sets or [None]:
            game = where._replace(rules=rules).open_game()
            starts += [] if where.roster else [game.start(game.example_armies)]
            starts += [game.random_setup(random, seats) for seats in game.seat_counts]
    except Exception as error:
        if isinstance(error, InputError) and (where.rules or where.roster):
            raise
        raise broken(where.game, f"a start raised {type(error).__name__}: {error}") from None
    return starts


def register(app: typer.Typer) -> None:
    add_commands(app, "Without a cluster", check_game)
