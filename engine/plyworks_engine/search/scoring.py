"""The "score" mode: iterative deepening, and one node of a split search."""

from collections.abc import Sequence

from plyworks_engine.questions import MAX_DEPTH, Finding, Probe, Question
from plyworks_engine.scores import INFINITY, PROVED, WIN, Verdict
from plyworks_engine.search.frontier import moves_to_search, unfinished_path
from plyworks_engine.search.root import Pass, Root


def analyse(root: Root, depth_limit: int | None) -> Finding:
    root.aim_for_score()
    last = MAX_DEPTH if depth_limit is None else min(depth_limit, MAX_DEPTH)
    moves = root.tries(last) if last else []
    depth, score, line = 0, None, moves[:1]
    plies = None
    while depth < last and not (depth and root.workspace.is_spent):
        found = root.score(moves, 0, depth + 1, -INFINITY, INFINITY)
        if root.workspace.halted:
            if score is None and found.finished:
                line = found.line
            elif _overturns(root, found, line):
                score, line = found.value, found.line
            break
        depth, score, line = depth + 1, found.value, found.line
        if WIN - abs(score) <= depth:
            plies = WIN - abs(score) if root.position.game.full_width else None
            break
        moves.remove(line[0])
        moves.insert(0, line[0])
    if score is None:
        score = root.score([], 0, 0, -INFINITY, INFINITY).value

    proved: Verdict | None = "win" if score > PROVED else "loss" if score < -PROVED else None
    if plies is None:
        score = max(-PROVED, min(score, PROVED))
    finished = depth == last or proved is not None
    return Finding(score, root.write(line), depth, proved, plies, root.workspace.nodes, finished)


def _overturns(root: Root, unfinished: Pass, line: list[int]) -> bool:
    """Whether a move beat the last depth's best before the budget ran out.

    A full-width search keeps to its last whole depth, so that its score is exactly that depth's.
    """
    if root.position.game.full_width or not unfinished.finished:
        return False
    # While moves are still untried, a loss is no proof.
    return unfinished.line[0] != line[0] and root.sign * unfinished.value > -PROVED


def probe(root: Root, question: Question, texts: Sequence[str] | None, tried: int) -> Probe:
    root.aim_for_score()
    depth = max(0, min(question.depth, MAX_DEPTH))
    reserve: list[int] = []
    if texts is None:
        moves, reserve = moves_to_search(root, question)
    else:
        moves = root.choose(texts, depth)
    found = root.score(moves, tried, depth, question.alpha, question.beta, question.inner)
    halted = root.workspace.halted
    return Probe(
        found.value if found.finished else None,
        root.write(found.line),
        root.write(moves[found.finished :] if halted else []),
        root.workspace.nodes,
        found.finished,
        root.write(reserve),
        unfinished_path(root) if halted else (),
    )
