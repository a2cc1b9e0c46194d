"""The "score", "prove" and "solve" modes, which drive the compiled searches from Python."""

from plyworks_engine.search.hooks import NEVER, SETTLED
from plyworks_engine.search.root import Pass, Root
from plyworks_engine.values.findings import MAX_DEPTH, Finding, Report
from plyworks_engine.values.scores import INFINITY, PROVED, WIN, Verdict

SCORES: dict[Verdict | None, int] = {"win": PROVED, "loss": -PROVED, "draw": 0, None: 0}

_LEAST_PROOF_NODES = 500


def score(root: Root, depth_limit: int | None, lines: int, report: Report | None) -> Finding:
    """Iterative deepening, for one line or for several."""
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


def prove(root: Root) -> Finding:
    """Who wins, by one proof or, where there are draws, up to two."""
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


class _Attack:
    """What is known of the distance in which one team forces its win."""

    def __init__(self, root: Root, target: int) -> None:
        self.root = root
        self.target = target
        self.least = 1
        self.most = NEVER
        self.is_certain = False
        root.aim_for(target)
        self.moves = root.tries(NEVER)  # The first is the best so far.

    @property
    def verdict(self) -> Verdict:
        return "win" if self.target > 0 else "loss"

    @property
    def is_exact(self) -> bool:
        return self.least == self.most

    def learn(self, verdict: Verdict, move: int) -> None:
        """Takes in a proof's result, and the move with which the mover wins or holds a draw."""
        self.is_certain = verdict == self.verdict
        if not self.is_certain:
            self.least = NEVER
        if self.is_certain == self.root.mover_attacks(self.target):
            self._prefer(move)

    def narrow(self) -> None:
        """Asks one more question: just below a known win, or else two plies further on."""
        root = self.root
        mover_attacks = root.mover_attacks(self.target)
        # Most games end on the winner's own move.
        depth = self.least + (self.least + mover_attacks) % 2 + root.kernel.overshoot
        if self.most < NEVER:
            depth = self.most - 1
        root.aim_for(self.target)
        found = root.decide(self.moves, depth, mover_attacks)
        if root.workspace.halted:
            return
        if found.value <= depth:
            self.most, self.is_certain = found.value, True
        else:
            self.least = found.value
        if (found.value <= depth) == mover_attacks:
            self._prefer(found.line[0])
        elif self.most == NEVER:
            # The move that was hardest to refute is the likeliest to succeed further on.
            self.moves = found.line

    def _prefer(self, move: int) -> None:
        self.moves.remove(move)
        self.moves.insert(0, move)


class _Solution:
    """Both teams' attacks, and a proof search that runs beside them to rule one out."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.by_mover = _Attack(root, root.sign * WIN)
        self.by_rival = _Attack(root, -root.sign * WIN)
        self._proof_nodes = 0
        self._has_just_tried = False

    @property
    def winner(self) -> _Attack | None:
        """The attack that is known to succeed."""
        for attack, other in ((self.by_mover, self.by_rival), (self.by_rival, self.by_mover)):
            if attack.is_certain or (self.root.is_decisive and other.least == NEVER):
                return attack
        return None

    @property
    def next_attack(self) -> _Attack:
        return self.winner or min(self.by_mover, self.by_rival, key=lambda attack: attack.least)

    def advance(self) -> None:
        workspace = self.root.workspace
        exact_nodes = workspace.nodes - self._proof_nodes
        allowance = int(exact_nodes * self.root.kernel.proof_share) - self._proof_nodes
        if workspace.hub:  # Teammates may have the proof already.
            allowance = max(allowance, _LEAST_PROOF_NODES * (not self._has_just_tried))
        self._has_just_tried = self.winner is None and allowance >= _LEAST_PROOF_NODES
        if not self._has_just_tried:
            self.next_attack.narrow()
            return
        self._proof_nodes -= workspace.nodes
        with workspace.portion(allowance):
            verdict, line = find_verdict(self.root)
        self._proof_nodes += workspace.nodes
        if verdict is not None:
            self.by_mover.learn(verdict, line[0])
            self.by_rival.learn(verdict, line[0])

    @property
    def best_move(self) -> int:
        """Unless the mover wins, the one that has held off the rival's attack longest."""
        return (self.winner or self.by_rival).moves[0]

    def so_far(self) -> Finding:
        attack, pv = self.next_attack, self.root.write([self.best_move])
        proved = attack.verdict if self.winner else None
        nodes = self.root.workspace.nodes
        return Finding(SCORES[proved], pv, attack.least - 1, proved, None, nodes, False)


def solve(root: Root, report: Report | None) -> Finding:
    """Who wins and in exactly how many plies, by narrowing the bounds on the distance."""
    solution, workspace = _Solution(root), root.workspace
    solution.advance()
    while not solution.next_attack.is_exact and not workspace.is_spent:
        if report:
            report(solution.so_far())
        solution.advance()

    attack, move = solution.next_attack, solution.best_move
    if attack.least == NEVER:
        return Finding(0, root.write([move]), NEVER - 1, "draw", None, workspace.nodes, True)
    if attack.is_exact:
        plies = attack.most
        root.aim_for(attack.target)
        pv = root.write(root.trace_distance(move, plies))
        if len(pv) == plies:
            score = WIN - plies if attack.target > 0 else plies - WIN
            return Finding(score, pv, plies, attack.verdict, plies, workspace.nodes, True)
    return solution.so_far()
