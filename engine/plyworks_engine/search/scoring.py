"""The "score" mode: iterative deepening, for one line or for several."""

from plyworks_engine.questions import MAX_DEPTH, Finding, Report
from plyworks_engine.scores import INFINITY, PROVED, WIN, Verdict
from plyworks_engine.search.root import Pass, Root


def analyse(root: Root, depth_limit: int | None, lines: int, report: Report | None) -> Finding:
    root.aim_for_score()
    last = MAX_DEPTH if depth_limit is None else min(depth_limit, MAX_DEPTH)
    moves = root.tries(last) if last else []
    depth, guess = 0, moves[:1]
    best: list[Pass] = []
    while depth < last and not (depth and root.workspace.is_spent):
        found = _best_passes(root, moves, depth + 1, lines)
        if root.workspace.halted:
            if not best:
                guess = found[0].line or guess
            elif lines == 1 and _overturns(root, found[0], best[0]):
                best = found
            break
        depth, best = depth + 1, found
        if all(_is_within(it, depth) for it in best):
            break
        if depth == last:
            break
        leaders = [it.line[0] for it in best]
        moves = leaders + [move for move in moves if move not in leaders]
        if report:
            report(_finding(root, best, depth, lines, finished=False))
    if not best:
        best = [Pass(root.score([], 0, -INFINITY, INFINITY).value, guess)]
    finished = depth == last or all(_is_within(it, depth) for it in best)
    return _finding(root, best, depth, lines, finished)


def _best_passes(root: Root, moves: list[int], depth: int, lines: int) -> list[Pass]:
    """The best move, then the best of the rest, and so on."""
    if lines == 1:
        return [root.score(moves, depth, -INFINITY, INFINITY)]
    found: list[Pass] = []
    while moves and len(found) < lines:
        found.append(root.score(moves, depth, -INFINITY, INFINITY))
        if root.workspace.halted:
            return found
        moves = [move for move in moves if move != found[-1].line[0]]
    # A selective search may find more in a later pass than in an earlier one.
    return sorted(found, key=lambda it: -root.sign * it.value)


def _is_within(found: Pass, depth: int) -> bool:
    """Whether its game ends within the depth, so that no deeper search can add to it."""
    return WIN - abs(found.value) <= depth


def _finding(root: Root, best: list[Pass], depth: int, lines: int, finished: bool) -> Finding:
    findings = []
    for it in best:
        score, plies = max(-PROVED, min(it.value, PROVED)), None
        if _is_within(it, depth) and root.position.game.full_width:
            score, plies = it.value, WIN - abs(it.value)
        proved: Verdict | None = (
            "win" if it.value > PROVED else "loss" if it.value < -PROVED else None
        )
        pv, nodes = root.write(it.line), root.workspace.nodes
        findings.append(Finding(score, pv, depth, proved, plies, nodes, finished))
    return findings[0]._replace(lines=tuple(findings)) if lines > 1 else findings[0]


def _overturns(root: Root, unfinished: Pass, best: Pass) -> bool:
    """Whether a move beat the last depth's best before the budget ran out.

    A full-width search keeps to its last whole depth, so that its score is exactly that depth's.
    """
    if root.position.game.full_width or not unfinished.line:
        return False
    # While moves are still untried, a loss is no proof.
    return unfinished.line[0] != best.line[0] and root.sign * unfinished.value > -PROVED
