"""The "prove" mode: who wins, by one proof or, where there are draws, up to two."""

from plyworks_engine.questions import Finding
from plyworks_engine.scores import PROVED, WIN, Verdict
from plyworks_engine.search.hooks import SETTLED
from plyworks_engine.search.root import Root

SCORES: dict[Verdict | None, int] = {"win": PROVED, "loss": -PROVED, "draw": 0, None: 0}


def analyse(root: Root) -> Finding:
    proved, line = find_verdict(root)
    pv = root.write(line)
    nodes = root.workspace.nodes
    return Finding(SCORES[proved], pv, len(pv), proved, None, nodes, proved is not None)


def find_verdict(root: Root) -> tuple[Verdict | None, list[int]]:
    """The result for the seat if the budget allows, and a line that begins with a best move."""
    wins, line = _prove(root, WIN)
    if wins is None:
        return None, line
    if wins or root.is_decisive:
        return ("win" if wins else "loss"), line
    loses, second_line = _prove(root, -WIN)
    if loses is None:
        return None, second_line
    if loses:
        return "loss", second_line
    # Only the proof in which the mover defended has chosen a move that holds the draw.
    return "draw", (second_line if root.sign > 0 else line)[:1]


def _prove(root: Root, target: int) -> tuple[bool | None, list[int]]:
    """Whether the seat's result can be forced to be `target`, if that was settled."""
    root.aim_for(target)
    best = root.prove(root.tries(1))
    if 0 < best.value < SETTLED:
        return None, best.line
    return (best.value == 0) == root.mover_attacks(target), best.line
