"""The top of one proof's tree: what hosts have reported of it, and which leaf each should search.

It is a plain tree, because positions that share a key may be mirror images, whose moves differ.
The hosts' tables join the transpositions.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from plyworks.results import Proof, ProofMove
from plyworks_engine.values.proof_trees import (
    MAX_PATH,
    Branch,
    Goal,
    Order,
    Path,
    Survey,
    is_decided,
)

MOST_BRANCHES = 100_000  # About 3 MB in Redis.

# A leaf is divided once it has cost a host about a second, and a thousandth of the whole.
_LEAST_LEAF_NODES, _LEAVES = 16_000_000, 1_000
# What a win number grows by for each other host that is below its move. Where the mover looks
# lost, every move will need its proof, so spreading out wastes nothing.
_CROWDING_IF_WON, _CROWDING_IF_LOST = 0.5, 3.0
_LOYALTY = 1.5  # The 1 + ε trick: a host stays with its move until that falls so far behind.


@dataclass
class _Node:
    branches: dict[int, Branch]  # By move, as are the children.
    children: dict[int, _Node] = field(default_factory=dict)

    @property
    def open(self) -> list[Branch]:
        return [it for it in self.branches.values() if not it.is_settled]

    @property
    def is_decided(self) -> bool:
        return is_decided(list(self.branches.values()))

    @property
    def numbers(self) -> tuple[int, int]:
        """Never 0: a decided node is the most urgent one, until a host has settled it."""
        branches = self.branches.values()
        return max(min(it.win for it in branches), 1), max(sum(it.loss for it in branches), 1)

    @property
    def size(self) -> int:
        return len(self.branches) + sum(it.size for it in self.children.values())

    def dump(self) -> list[Any]:
        return [list(self.branches.values()), [(m, it.dump()) for m, it in self.children.items()]]

    @classmethod
    def load(cls, stored: Sequence[Any]) -> _Node:
        branches = {it[0]: Branch(*it) for it in stored[0]}
        return cls(branches, {move: cls.load(it) for move, it in stored[1]})


class ProofTree:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.nodes = 0
        self.size = 0  # Its branches.
        self._root = _Node({})
        self._texts: dict[int, str] = {}
        self._costs: list[list[int]] = []  # By ply: the settled moves' count and their nodes.
        self._leaves: dict[int, Path] = {}  # By host.
        self._keys: dict[int, list[int]] = {}  # By host: those along its path.
        self._crowds = Counter[int]()  # By key: the hosts at or below it.

    def dump(self) -> list[Any]:
        return [self.goal, self.nodes, self._root.dump(), list(self._texts.items()), self._costs]

    @classmethod
    def load(cls, stored: Sequence[Any]) -> ProofTree:
        goal, nodes, root, texts, costs = stored
        tree = cls(Goal(*goal))
        tree.nodes, tree._root, tree._texts = nodes, _Node.load(root), dict(texts)
        tree.size, tree._costs = tree._root.size, costs
        return tree

    @property
    def is_decided(self) -> bool:
        return self._root.is_decided

    @property
    def is_full(self) -> bool:
        return self.size >= MOST_BRANCHES

    def hear(self, survey: Survey, nodes: int) -> dict[int, Order]:
        """Takes in a survey that cost `nodes`. Returns orders by host, for all that it affects."""
        host, former = survey.host, self._leaves.get(survey.host, survey.path)
        self.release(host)
        self._take_in(survey, nodes)
        orders = {host: self._assign(host, former)}
        path = self._leaves[host]
        for other, leaf in list(self._leaves.items()):
            is_joined = other != host and path[: len(leaf)] == leaf
            if is_joined or (other != host and not self._is_open(leaf)):
                self.release(other)
                orders[other] = self._assign(other, leaf)
        return orders

    def release(self, host: int) -> None:
        if self._leaves.pop(host, None) is not None:
            self._crowds -= Counter(self._keys.pop(host))

    def _take_in(self, survey: Survey, nodes: int) -> None:
        self.nodes += nodes
        self._texts = {
            it.move: text for it, text in zip(survey.levels[0], survey.texts, strict=True)
        }
        node, above = self._root, []
        for ply, (branches, move) in enumerate(
            zip(survey.levels, (*survey.path, None), strict=True)
        ):
            self._merge(node, branches, ply, is_leaf=move is None)
            if move is None or node.branches[move].is_settled:
                break
            above.append((node, move))
            node = node.children.setdefault(move, _Node({}))
        for parent, move in reversed(above):
            branch, numbers = parent.branches[move], parent.children[move].numbers
            win, loss = numbers if branch.same_team else numbers[::-1]
            parent.branches[move] = branch._replace(win=win, loss=loss, nodes=branch.nodes + nodes)

    def _merge(self, node: _Node, surveyed: list[Branch], ply: int, is_leaf: bool) -> None:
        # The search leaves out the keys after a winning move.
        if node.branches.keys() != {it.move for it in surveyed} or any(
            it.key and node.branches[it.move].key not in (0, it.key) for it in surveyed
        ):  # The node is new, or another version of the kernel has written it.
            self.size += len(surveyed) - node.size
            node.branches, node.children = {it.move: it for it in surveyed}, {}
            return
        for new in surveyed:
            old = node.branches[new.move]
            if old.is_settled or not new.key:
                continue
            # Above its leaf, a host's numbers are only as fresh as the costs beside them.
            is_fresh = not self._crowds[new.key] and (is_leaf or new.nodes > old.nodes)
            if new.is_settled or is_fresh:
                node.branches[new.move] = new = new._replace(nodes=max(new.nodes, old.nodes))
            if new.is_settled:
                self._note_cost(ply, new.nodes)
                self.size -= node.children.pop(new.move, _Node({})).size

    def _note_cost(self, ply: int, nodes: int) -> None:
        self._costs += [[0, 0] for _ in range(ply + 1 - len(self._costs))]
        self._costs[ply] = [self._costs[ply][0] + 1, self._costs[ply][1] + nodes]

    def _assign(self, host: int, former: Path) -> Order:
        """Goes down by the smallest win numbers, to a leaf that is small and no other host's."""
        limit = max(_LEAST_LEAF_NODES, self.nodes // _LEAVES)
        node: _Node | None = self._root
        path: Path = ()
        keys: list[int] = []
        levels = []
        is_divided = self.nodes >= limit or bool(self._leaves)
        while node:
            levels.append([it for it in node.branches.values() if it.is_settled])
            if not is_divided or node.is_decided or len(path) == MAX_PATH:
                break
            stays = former[len(path)] if former[: len(path)] == path != former else None
            branch = self._choose(node, stays)
            if self.is_full and branch.move not in node.children:
                break
            path, node = (*path, branch.move), node.children.get(branch.move)
            keys.append(branch.key)
            is_divided = branch.nodes >= limit or self._crowds[branch.key] > 0
        self._leaves[host], self._keys[host] = path, keys
        self._crowds.update(keys)
        return Order(self.goal.name, path, levels)

    def _choose(self, node: _Node, stays: int | None) -> Branch:
        win, loss = node.numbers
        crowding = _CROWDING_IF_LOST if win > loss else _CROWDING_IF_WON

        def cost(it: Branch) -> float:
            loyalty = _LOYALTY if it.move == stays else 1
            return it.win * (1 + crowding * self._crowds[it.key]) / loyalty

        return min(node.open, key=cost)

    def _is_open(self, path: Path) -> bool:
        node: _Node | None = self._root
        for move in path:
            if not node or node.is_decided or move not in node.branches:
                return False
            if node.branches[move].is_settled:
                return False
            node = node.children.get(move)
        return True

    def progress(self, nodes_per_second: float, note: str | None) -> Proof:
        rest = self._rest(self._root, 0)
        return {
            "goal": self.goal.verdict,
            "within": self.goal.within,
            "share_done": round(self.nodes / max(self.nodes + rest, 1), 3),
            "seconds_left": round(rest / nodes_per_second) if nodes_per_second else None,
            "moves": sorted(self._root_moves(), key=lambda it: -it["nodes"]),
            "note": note,
        }

    def _root_moves(self) -> Iterator[ProofMove]:
        # A host that has the root itself for its leaf works mostly on the most promising move.
        first = self._choose(self._root, None) if () in self._leaves.values() else None
        for move, it in self._root.branches.items():
            made: ProofMove = {"move": self._texts[move], "state": "open", "nodes": it.nodes}
            if it.is_settled:
                is_true = (it.win == 0) == self.goal.mover_attacks
                made["state"] = "proved" if is_true else "refuted"
            elif self._crowds[it.key] or it is first:
                made["state"] = "searching"
            yield made

    def _rest(self, node: _Node, ply: int) -> float:
        """The nodes still needed, if every open move has to be settled.

        A leaf is taken to need as much again, and at least what settled ones at its ply have. That
        is mostly too little, which makes up for the moves that will never need a proof.
        """
        if node.is_decided:
            return 0
        count, nodes = self._costs[ply] if ply < len(self._costs) else (0, 0)
        rest = 0.0
        for it in node.open:
            child = node.children.get(it.move)
            below = self._rest(child, ply + 1) if child else it.nodes
            rest += max(below, nodes / max(count, 1) - it.nodes)
        return rest
