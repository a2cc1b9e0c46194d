"""Values a position by one deep search, which leaves all but its best moves with a bound."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.search.monte_carlo import uses_playouts
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.scores import PROVED
from plyworks_workers.books.entry import SURVEYED_LINES
from plyworks_workers.books.values import certainty, from_finding

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_GLANCE_NODES = 1_000  # A glance stands for a quick rival's search.
_LARGEST_DROP = 255  # It must fit a byte.
_LATER_SHARES = 8  # Once a move is known to win, the others get only such a share of the nodes.


class Surveyed(NamedTuple):
    """All is by move, and for the seat to move."""

    values: dict[str, int]
    valued: list[str]  # The best first. The value of any other is a bound, unless it is proved.
    drops: dict[str, int]
    depth: int
    nodes: int


def can_survey(position: Position) -> bool:
    """With three seats a book needs each seat's value of a move, and one search gives only one."""
    game = position.game
    return position.seats == 2 and game.has_kernel_for("score") and not uses_playouts(position)


def survey(engine: Engine, position: Position, moves: Sequence[str], nodes: int) -> Surveyed:
    """`moves` has one move for each position that can follow."""
    scores, spent = engine.glance(position, moves, min(nodes, _GLANCE_NODES))
    glanced = dict(zip(moves, scores[-1], strict=True))
    values = {move: score for move, score in glanced.items() if abs(score) > PROVED}
    valued = [max(values, key=values.__getitem__)] if values else []
    depth, bound = 0, PROVED
    while bound >= PROVED and (rest := [move for move in moves if move not in values]):
        is_won = max(values.values(), default=0) >= PROVED
        found = _search(engine, position, rest, nodes // _LATER_SHARES if is_won else nodes)
        depth, spent = depth or found.depth, spent + found.nodes
        for line in found.lines:
            bound = values[line.pv[0]] = from_finding(line)
            valued.append(line.pv[0])
    if certainty(bound):
        bound = -PROVED  # The last move that was valued loses, and no other is better.
    valued.sort(key=values.__getitem__, reverse=True)
    drops = dict(zip(moves, _drops(scores[-2:]), strict=True))
    bounds = {move: -PROVED if score == -PROVED else bound for move, score in glanced.items()}
    return Surveyed(bounds | values, valued, drops, depth or len(scores), spent)


def _search(engine: Engine, position: Position, moves: list[str], nodes: int) -> Finding:
    """It finishes one depth, however few its nodes are."""
    found = engine.analyse(
        position, "score", Limits(nodes=nodes or 1), moves=moves, lines=SURVEYED_LINES
    )
    if found.depth:
        return found
    first = engine.analyse(position, "score", Limits(depth=1), moves=moves, lines=SURVEYED_LINES)
    return first._replace(nodes=first.nodes + found.nodes)


def _drops(depths: list[list[int]]) -> list[int]:
    """A move tempts a rival if it looks good at any of these depths."""
    behind = [[best - score for score in scores] for scores in depths for best in [max(scores)]]
    return [min(_LARGEST_DROP, *drops) for drops in zip(*behind, strict=True)]
