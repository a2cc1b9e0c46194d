"""A host's part in job-level proof search.

The planner keeps the top of the proof tree, and orders each host to one of its leaves. The host's
members search that leaf as a team. One of them, the relay, takes the orders and sends surveys back.

No search waits for an order. A member that has none works at the root, and one whose leaf is
settled goes up to the parent. Only the compiled search ever settles a position: the planner just
passes results on.
"""

from itertools import zip_longest

from plyworks_engine.search import layout
from plyworks_engine.search.hooks import ANY_LENGTH, UNSETTLED
from plyworks_engine.search.parallel.hub import Hub
from plyworks_engine.search.root import Pass, Root
from plyworks_engine.search.workspace import PlannerLink
from plyworks_engine.values.proof_trees import Branch, Goal, Order, Path, Survey, is_decided

_SLICE_NODES = 100_000  # Between two looks for a new order.
_NODES_BETWEEN_SURVEYS = 800_000  # While nothing happens that the planner must hear at once.


def prove(root: Root, moves: list[int], target: int, depth: int) -> Pass:
    """As `Root.prove`, but under a planner's orders if the search has one."""
    workspace = root.workspace
    if workspace.link is None or workspace.hub is None:
        return root.prove(moves, depth)
    name = root.name_of(moves, root.seat, target, depth)
    within = depth if depth < ANY_LENGTH else None
    goal = Goal(name, "win" if target > 0 else "loss", within, root.mover_attacks(target))
    return _Member(root, moves, depth, goal, workspace.hub, workspace.link).search()


class _Member:
    def __init__(
        self, root: Root, moves: list[int], depth: int, goal: Goal, hub: Hub, link: PlannerLink
    ) -> None:
        self._root, self._moves, self._depth, self._goal = root, moves, depth, goal
        self._hub, self._link = hub, link
        self._posted: Path = ()
        self._path: Path = ()

    def search(self) -> Pass:
        root, link, workspace = self._root, self._link, self._root.workspace
        while True:
            if (posted := self._hub.leaf(self._goal.name)) != self._posted:
                self._path = self._posted = posted
            with workspace.portion(_SLICE_NODES):
                if self._path:
                    is_settled = root.prove_leaf(self._path, self._depth)
                else:
                    found = root.prove(self._moves, self._depth)
                    is_settled = found.value != UNSETTLED
            if is_settled and not self._path:
                if link.surveyed_goal == self._goal.name:
                    self._survey(None, is_urgent=True)
                return found
            self._path = self._path[:-1] if is_settled else self._path
            if link.is_relay:
                self._relay(is_settled)
            if workspace.is_spent:
                branches = root.branches(self._moves, (), self._depth)
                return Pass(UNSETTLED, [min(branches, key=lambda it: it.win).move])

    def _relay(self, has_settled_a_leaf: bool) -> None:
        link, name = self._link, self._goal.name
        order = link.orders.pop() if link.orders else None
        if order and order.goal == name and order != link.last_order:
            # Reporting a new leaf's moves at once lets the planner give them to other hosts.
            is_new = order.path != self._path
            link.last_order, self._path = order, order.path
            self._survey(order, is_urgent=is_new or has_settled_a_leaf)
        elif has_settled_a_leaf:
            self._survey(None, is_urgent=True)
        elif self._root.workspace.nodes >= link.next_survey:
            self._survey(None, is_urgent=link.surveyed_goal != name)

    def _survey(self, order: Order | None, is_urgent: bool) -> None:
        """Goes down the path as far as it is open, and sends the host's members there."""
        root, link, hub = self._root, self._link, self._hub
        levels: list[list[Branch]] = []
        is_attacking = self._goal.mover_attacks
        told = order.levels if order else []
        for move, results in zip_longest((*self._path, None), told):
            branches = self._branches(self._path[: len(levels)], results or [], is_attacking)
            levels.append(branches)
            below = next((it for it in branches if it.move == move), None)
            if below is None or below.is_settled or is_decided(branches):
                break
            is_attacking = is_attacking == below.same_team
        self._path = self._posted = self._path[: len(levels) - 1]
        hub.post_leaf(self._goal.name, self._path)

        link.surveyed_goal = self._goal.name
        link.next_survey = root.workspace.nodes + _NODES_BETWEEN_SURVEYS
        host, nodes = hub.words[layout.HUB_NAME], hub.words[layout.HUB_NODES]
        texts = root.write(it.move for it in levels[0])
        link.send(
            Survey(host, nodes, self._goal, self._path, levels, texts, hub.is_full), is_urgent
        )

    def _branches(self, path: Path, results: list[Branch], is_attacking: bool) -> list[Branch]:
        """The moves at the end of the path, once the table has learnt the planner's results."""
        branches = self._root.branches(self._moves, path, self._depth)
        unknown = {it.key for it in branches if not it.is_settled}
        news = [it for it in results if it.key in unknown]
        for result in news:
            self._root.learn(result, is_forced=(result.win == 0) == is_attacking)
        return self._root.branches(self._moves, path, self._depth) if news else branches
