"""The "solve" mode: who wins and in exactly how many plies, by closing in on the distance."""

from collections.abc import Sequence

from plyworks_engine.questions import Finding, Probe, Question
from plyworks_engine.scores import PROVED, WIN, Verdict
from plyworks_engine.search.hooks import NEVER
from plyworks_engine.search.root import Root


class _Attack:
    """What is known of the distance in which one team forces its win."""

    def __init__(self, root: Root, target: int) -> None:
        self.root = root
        self.target = target
        self.least = 1
        self.most = NEVER
        root.aim_for(target)
        self.moves = root.tries(NEVER)  # The first is the best so far.

    @property
    def verdict(self) -> Verdict:
        return "win" if self.target > 0 else "loss"

    def narrow(self) -> None:
        """Asks one more question: just below a known win, or else two plies further on."""
        root = self.root
        mover_attacks = root.mover_attacks(self.target)
        # Most games end on the winner's own move.
        depth = self.least + (self.least + mover_attacks) % 2
        if self.most < NEVER:
            depth = self.most - 1
        root.aim_for(self.target)
        found = root.decide(self.moves, depth)
        if root.workspace.halted:
            return
        if found.value <= depth:
            self.most = found.value
        else:
            self.least = found.value
        if (found.value <= depth) == mover_attacks:
            self.moves.remove(found.line[0])
            self.moves.insert(0, found.line[0])
        elif self.most == NEVER:
            # The move that was hardest to refute is the likeliest to succeed further on.
            costs = dict(zip(self.moves, root.costs(found.finished), strict=True))
            self.moves.sort(key=costs.__getitem__, reverse=True)


def analyse(root: Root) -> Finding:
    attacks = [_Attack(root, root.sign * WIN), _Attack(root, -root.sign * WIN)]
    attack = attacks[0]
    while attack.least < attack.most and not root.workspace.halted:
        attack.narrow()
        if attack.most == NEVER:
            attack = min(attacks, key=lambda each: each.least)
        if attack.least < attack.most and root.workspace.is_spent:
            break
    if attack.least == NEVER:
        # The mover's rival failed against the move that now heads its list.
        line = root.write(attacks[1].moves[:1])
        return Finding(0, line, NEVER - 1, "draw", None, root.workspace.nodes, True)
    if attack.least == attack.most:
        root.aim_for(attack.target)
        plies = attack.most
        pv = root.write(root.trace_distance(attack.moves[0], plies))
        if len(pv) == plies:
            score = WIN - plies if attack.target > 0 else plies - WIN
            return Finding(score, pv, plies, attack.verdict, plies, root.workspace.nodes, True)
    return _unfinished(root, attacks, attack)


def _unfinished(root: Root, attacks: list[_Attack], attack: _Attack) -> Finding:
    is_proved = attack.most < NEVER or (
        root.is_decisive and any(each.least == NEVER for each in attacks)
    )
    proved = attack.verdict if is_proved else None
    score = 0 if not is_proved else PROVED if attack.target > 0 else -PROVED
    pv = root.write((attack if is_proved else attacks[1]).moves[:1])
    return Finding(score, pv, attack.least - 1, proved, None, root.workspace.nodes, False)


def probe(root: Root, question: Question, texts: Sequence[str] | None) -> Probe:
    if question.beta > 0:
        sign, depth = 1, WIN - question.beta
    else:
        sign, depth = -1, WIN + question.alpha
    root.aim_for(sign * WIN)
    moves = root.choose(texts, depth)
    found = root.decide(moves, min(depth, NEVER - 1))
    value = (
        None if not found.finished else 0 if found.value == NEVER else sign * (WIN - found.value)
    )
    remaining = moves[found.finished :] if root.workspace.halted else []
    return Probe(value, root.write(found.line), root.write(remaining), root.workspace.nodes)
