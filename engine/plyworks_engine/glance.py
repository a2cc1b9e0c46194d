"""A shallow search of every move, which shows how the moves look to a quick player."""

from collections.abc import Sequence
from typing import NamedTuple

from plyworks_engine.search.root import Root
from plyworks_engine.values.findings import MAX_DEPTH
from plyworks_engine.values.scores import INFINITY, PROVED, WIN


class Glance(NamedTuple):
    scores: list[list[int]]  # For each depth from 1, each move's score for the seat to move.
    nodes: int


def glance(root: Root, texts: Sequence[str], nodes: int) -> Glance:
    """Deepens until it has spent so many nodes, and always finishes a depth unless it is stopped.

    A win or a loss has its distance only where that is exact.
    """
    root.aim_for_score()
    moves, workspace = root.read(texts), root.workspace
    scores: list[list[int]] = []
    for depth in range(1, MAX_DEPTH + 1):
        exact = WIN - depth if root.position.game.full_width else INFINITY
        found = [root.score([move], depth, -INFINITY, INFINITY).value for move in moves]
        scores.append([it if abs(it) >= exact else _without_distance(it) for it in found])
        if workspace.nodes >= nodes or workspace.halted or min(map(abs, found)) > PROVED:
            break
    return Glance(scores, workspace.nodes)


def _without_distance(score: int) -> int:
    if abs(score) > PROVED:
        return PROVED if score > 0 else -PROVED
    return max(1 - PROVED, min(score, PROVED - 2))
