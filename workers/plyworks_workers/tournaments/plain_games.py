"""A quick way through games in which our engine only searches to a depth or a node count.

It plays what `GameRunner.play` would. In a shallow game, clocks, lives and seeds that nobody uses
would take a fifth of the time.
"""

from collections.abc import Sequence

from plyworks_engine.api.game import Position
from plyworks_engine.questions import Limits
from plyworks_workers.players.bench import Bench
from plyworks_workers.players.record import GameRecord, Value
from plyworks_workers.players.referee import Visits
from plyworks_workers.players.settings import Player


def plain_limits(player: Player) -> Limits | None:
    """None for a player that needs the full referee."""
    if player["kind"] != "engine" or player.keys() - {"name", "kind", "depth", "nodes"}:
        return None
    return Limits(player.get("depth"), player.get("nodes"))


def play_plain(
    bench: Bench, position: Position, limits: Sequence[Limits]
) -> tuple[GameRecord, int]:
    """The record, and the nodes searched. `limits` are by seat."""
    analyse, moves, nodes = bench.engine().analyse, [], 0
    values: list[Value | None] = []
    visits = Visits()
    while (outcome := visits.outcome(position)) is None:
        found = analyse(position, "score", limits[position.seat - 1], keep_tables=False)
        bench.raise_if_stopped()
        move = position.parse_move(found.pv[0])  # Our own moves are checked like anybody's.
        moves.append(move)
        nodes += found.nodes
        values.append(Value(found.score, found.depth, found.nodes))
        position = position.after(move)
    ending = outcome.winner, outcome.reason, outcome.drawn_seats
    return GameRecord(moves, *ending, forfeits=[], faults=[], points=None, values=values), nodes
