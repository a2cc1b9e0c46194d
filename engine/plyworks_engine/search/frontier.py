"""Where a halted scored search had got to, so that other workers can go on from there."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from plyworks_engine.questions import Frame, Question
from plyworks_engine.search import layout
from plyworks_engine.search.hooks import MOVE_MASK
from plyworks_engine.search.root import Root
from plyworks_engine.search.workspace import Workspace

# A node with less than this share of the task's work in it is cheaper to search again.
_LEAST_SHARE = 1 / 8


class _Halted(NamedTuple):
    """What `alphabeta.search` leaves in a frame. Values are the mover's."""

    depth: int
    alpha: int
    beta: int
    best: int
    finished: int
    listed: int
    current: int
    nodes: int


def moves_to_search(root: Root, question: Question) -> tuple[list[int], list[int]]:
    """A node's moves, best first, and those that it needs only if all of the former lose."""
    moves = root.tries(question.depth)
    if not question.inner or root.position.game.full_width:
        return moves, []
    hopeful = root.hopeful(question.depth, question.alpha, question.beta) or moves
    return hopeful, [move for move in moves if move not in hopeful]


def unfinished_path(root: Root) -> tuple[Frame, ...]:
    """The nodes below the root that were being searched, from the top down."""
    levels = list(_read_levels(root.workspace))  # First, since listing moves overwrites them.
    path = []
    for (above, _, _), (halted, finished, line) in pairwise(levels):
        if halted.nodes < levels[0][0].nodes * _LEAST_SHARE:
            break
        (move,) = root.write([above.current])
        root = Root(root.workspace, root.position.after(move), root.seat)
        window = root.own_window(halted.alpha, halted.beta)
        question = Question("score", root.seat, halted.depth, *window, inner=True)
        remaining, reserve = (
            root.write(move for move in moves if move not in finished)
            for moves in moves_to_search(root, question)
        )
        value = root.sign * halted.best if finished else None
        pv = root.write(line or finished[:1])
        path.append(
            Frame(move, question, value, pv, len(finished), remaining, reserve, halted.nodes)
        )
    return tuple(path)


def _read_levels(workspace: Workspace) -> Iterator[tuple[_Halted, list[int], list[int]]]:
    """Each node's frame, its finished moves, and its best line if it keeps one."""
    words, stack = workspace.words, layout.STACK
    for ply in range(words[layout.PATH_LENGTH]):
        start = layout.PATH + ply * layout.FRAME_WORDS
        halted = _Halted(*workspace.read(start, layout.FRAME_WORDS))
        finished = [move & MOVE_MASK for move in workspace.read(stack, halted.finished)]
        line_start = layout.LINES + ply * layout.MAX_PLY
        yield halted, finished, workspace.read(line_start, words[layout.LINE_LENGTHS + ply])
        stack += halted.listed
