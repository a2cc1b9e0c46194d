"""The commands that need only a game, and no cluster."""

from dataclasses import replace
from typing import Annotated, Any

import typer

from plyworks.inputs.matches import follow
from plyworks.inputs.where import Where, read_roster
from plyworks.present.words import counted
from plyworks.records.documents import next_rounds, position_document
from plyworks.records.notation import Notation, read_notation, separator, spell
from plyworks.terminal import options
from plyworks.terminal.commands import add_commands
from plyworks.terminal.output import print_json, say, show
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import MAX_DEPTH


def position(
    game: options.GameName,
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    match: options.MatchLength = None,
    notation: options.Notation = None,
) -> None:
    """Show a position, its legal moves, and its outcome if the game is over."""
    where = Where(game, rules, read_roster(roster), armies, position, moves)
    reached, written = follow(where, match).positions[-1], read_notation(notation)
    if options.invocation.json:
        print_json(position_document(reached, written))
    else:
        show(*position_view(reached, written))


def perft(
    game: options.GameName,
    depth: Annotated[int, typer.Argument(metavar="DEPTH", help="In plies.")],
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
) -> None:
    """Count the move sequences of exactly DEPTH plies."""
    if not 0 <= depth <= MAX_DEPTH:
        raise InputError(f"the depth must be from 0 to {MAX_DEPTH}, not {depth}")
    reached = Where(game, rules, read_roster(roster), armies, position, moves).reached()

    from concurrent.futures import ThreadPoolExecutor

    from plyworks_engine.compiler.loading import telling, watched_by
    from plyworks_engine.engine import Engine

    engine = Engine()
    with watched_by(telling(say)):
        engine.prepare(reached, None)
    with ThreadPoolExecutor(1) as thread:  # Compiled code would not notice Ctrl-C on this one.
        try:
            nodes = thread.submit(engine.perft, reached, depth).result()
        finally:
            engine.stop()
    if options.invocation.json:
        about = {"game": reached.game.name, **reached.game.describe(), "position": reached.text}
        print_json(about | {"depth": depth, "nodes": nodes})
    else:
        print(nodes)


def position_view(position: Position, notation: Notation = "squares") -> list[Any]:
    from plyworks.present.terminal import board
    from plyworks_engine.api.match_position import round_of

    diagram = replace(position.diagram(), moves=())  # They follow, in the chosen notation.
    view: list[Any] = [board(diagram), f"Position: {position.text}"]
    if moves := [spell(position, move, notation) for move in position.legal_moves()]:
        listed = separator(notation, position.game).join(moves)
        view.append(f"Legal moves ({len(moves)}): {listed}")
    if outcome := round_of(position).outcome:
        if isinstance(points := outcome.details.get("points"), int):
            view.append(f"The round scores {counted(points, 'point')}.")
        next_round = next_rounds(position)
        for side, text in next_round.items() if next_round else ():
            view.append(f"Next round, refilled from the {side}: {text}")
    return view


def register(app: typer.Typer) -> None:
    add_commands(app, "Without a cluster", position, perft)
