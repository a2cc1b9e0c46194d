"""The "score", "prove" and "solve" modes, which drive the compiled searches from Python."""

from plyworks_engine.search import deepening, job_level
from plyworks_engine.search.hooks import ANY_LENGTH, NEVER, UNSETTLED
from plyworks_engine.search.root import Pass, Root
from plyworks_engine.values.findings import MAX_DEPTH, Finding, Report
from plyworks_engine.values.scores import INFINITY, PROVED, WIN, Verdict

SCORES: dict[Verdict | None, int] = {"win": PROVED, "loss": -PROVED, "draw": 0, None: 0}

_SHORTEST_TURN, _LONGEST_TURN = 500, 8_000_000  # Nodes, of a search that solving runs.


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
        if all(deepening.is_within(it.value, depth) for it in best):
            break
        if depth == last:
            break
        leaders = [it.line[0] for it in best]
        moves = leaders + [move for move in moves if move not in leaders]
        if report:
            report(_finding(root, best, depth, lines, finished=False))
    if not best:
        best = [Pass(root.score([], 0, -INFINITY, INFINITY).value, guess)]
    finished = depth == last or all(deepening.is_within(it.value, depth) for it in best)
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


def _finding(root: Root, best: list[Pass], depth: int, lines: int, finished: bool) -> Finding:
    findings, is_full_width = [], root.position.game.full_width
    for it in best:
        score = deepening.score_of(it.value, depth, is_full_width)
        plies = WIN - abs(score) if deepening.is_exact(it.value, depth, is_full_width) else None
        proved: Verdict | None = (
            "win" if it.value > PROVED else "loss" if it.value < -PROVED else None
        )
        pv, nodes = root.write(it.line), root.workspace.nodes
        findings.append(Finding(score, pv, depth, proved, plies, nodes, finished))
    return findings[0]._replace(lines=tuple(findings)) if lines > 1 else findings[0]


def _overturns(root: Root, unfinished: Pass, best: Pass) -> bool:
    move, value = next(iter(unfinished.line), 0), root.sign * unfinished.value
    return deepening.overturns(move, value, best.line[0], root.position.game.full_width)


def prove(root: Root) -> Finding:
    """Who wins, by one proof or, where there are draws, up to two."""
    proved, line = _find_verdict(root)
    pv = root.write(line)
    nodes = root.workspace.nodes
    return Finding(SCORES[proved], pv, len(pv), proved, None, nodes, proved is not None)


def _find_verdict(root: Root) -> tuple[Verdict | None, list[int]]:
    """The result for the seat if the budget allows, and a line that begins with a best move."""
    if root.is_decisive:  # Asking always after one seat's win lets all proofs share their entries.
        first_wins, line = _can_force(root, WIN if root.seat == 1 else -WIN)
        if first_wins is None:
            return None, line
        return ("win" if first_wins == (root.seat == 1) else "loss"), line
    wins, line = _can_force(root, WIN)
    if wins is None or wins:
        return ("win" if wins else None), line
    loses, second_line = _can_force(root, -WIN)
    if loses is None or loses:
        return ("loss" if loses else None), second_line
    # Only the proof in which the mover defended has chosen a move that holds the draw.
    return "draw", (second_line if root.sign > 0 else line)[:1]


def _can_force(root: Root, target: int) -> tuple[bool | None, list[int]]:
    """Whether the seat's result can be forced to be `target`, if that was settled."""
    root.aim_for(target)
    distance, line = job_level.prove(root, root.tries(1), target, ANY_LENGTH)
    return (None if distance == UNSETTLED else distance < NEVER), line


class _Attack:
    """What is known of the distance in which one team forces its win."""

    def __init__(self, root: Root, target: int) -> None:
        self.root = root
        self.target = target
        self.least = 1
        self.most = NEVER
        self.was_bounded_by_a_proof = False  # Whether the proof search has raised `least` last.
        self._mover_attacks = root.mover_attacks(target)
        root.aim_for(target)
        self.moves = root.tries(NEVER)  # The first is the best so far.

    @property
    def verdict(self) -> Verdict:
        return "win" if self.target > 0 else "loss"

    @property
    def is_exact(self) -> bool:
        return self.least == self.most

    def narrow_from_below(self) -> None:
        """The exact search looks two plies further on, or just below a win that it has found."""
        root = self.root
        # Most games end on the winner's own move.
        depth = self.least + (self.least + self._mover_attacks) % 2 + root.kernel.overshoot
        depth = min(depth, self.most - 1)
        root.aim_for(self.target)
        found = root.decide(self.moves, depth, self._mover_attacks)
        if not root.workspace.halted:
            if self._mover_attacks == (found.value > depth):
                # The move that was hardest to refute is the likeliest to succeed further on.
                self.moves = [*self.moves[: self._has_a_best_move], *found.line]
                self.moves = list(dict.fromkeys(self.moves))
            self._learn(found, depth, is_proof=False)

    def narrow_from_above(self) -> None:
        """The proof search looks for any win, and then for a shorter one than the best so far."""
        depth = self.most - 1
        if self.most == ANY_LENGTH:  # The game's shortcuts do not say how long their wins take.
            depth = min(1 << (2 * self.least).bit_length(), depth)
        self.root.aim_for(self.target)
        found = job_level.prove(self.root, self.moves, self.target, depth)
        if found.value != UNSETTLED:
            self._learn(found, depth, is_proof=True)

    @property
    def _has_a_best_move(self) -> bool:
        return self.most < NEVER if self._mover_attacks else self.least > 1

    def _learn(self, found: Pass, depth: int, is_proof: bool) -> None:
        if found.value <= depth:
            self.most = found.value
        else:
            self.least, self.was_bounded_by_a_proof = found.value, is_proof
        if (found.value <= depth) == self._mover_attacks:
            self.moves.remove(found.line[0])
            self.moves.insert(0, found.line[0])


class _Solution:
    """Both teams' attacks. The two searches take turns on them, and share what they find."""

    def __init__(self, root: Root) -> None:
        self.root = root
        self.by_mover = _Attack(root, root.sign * WIN)
        self.by_rival = _Attack(root, -root.sign * WIN)
        self._started = root.workspace.nodes
        self._proof_nodes = 0

    @property
    def winner(self) -> _Attack | None:
        """The attack that is known to succeed."""
        for attack, other in ((self.by_mover, self.by_rival), (self.by_rival, self.by_mover)):
            if attack.most < NEVER or (self.root.is_decisive and other.least == NEVER):
                return attack
        return None

    @property
    def next_attack(self) -> _Attack:
        return self.winner or min(self.by_mover, self.by_rival, key=lambda attack: attack.least)

    def advance(self) -> None:
        workspace, kernel, winner = self.root.workspace, self.root.kernel, self.winner
        share = kernel.horizon_share if winner else kernel.proof_share
        spent = workspace.nodes - self._started
        turn = min(max(spent, _SHORTEST_TURN), _LONGEST_TURN)
        if not share:
            self.next_attack.narrow_from_below()
        elif self._proof_nodes >= (spent - self._proof_nodes) * share:
            with workspace.portion(max(int(turn / max(share, 1)), 1)):
                self.next_attack.narrow_from_below()
        else:
            attack = winner or (self.by_mover if self.by_mover.least < NEVER else self.by_rival)
            with workspace.portion(max(int(turn * min(share, 1)), 1)):
                attack.narrow_from_above()
            self._proof_nodes += workspace.nodes - self._started - spent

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
        pv = root.write(root.trace_distance(move, plies, attack.was_bounded_by_a_proof))
        if len(pv) == plies:
            score = WIN - plies if attack.target > 0 else plies - WIN
            return Finding(score, pv, plies, attack.verdict, plies, workspace.nodes, True)
    return solution.so_far()
