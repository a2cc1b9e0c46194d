"""The "solve" mode: who wins and in exactly how many plies, by closing in on the distance."""

from plyworks_engine.questions import Finding, Report
from plyworks_engine.scores import WIN, Verdict
from plyworks_engine.search.hooks import NEVER
from plyworks_engine.search.proving import SCORES, find_verdict
from plyworks_engine.search.root import Root

_LEAST_PROOF_NODES = 500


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


def analyse(root: Root, report: Report | None) -> Finding:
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
