"""A growing book as its planner sees it: Redis holds it, and a bounded cache the part in use."""

from collections import OrderedDict
from collections.abc import Container, Iterable
from heapq import heapify, heappop, heappush
from operator import add
from typing import NamedTuple
from weakref import WeakSet

from plyworks.kinds.book.dropout import NEVER, PLY, Node
from plyworks.kinds.book.stored import Records, Standing, Tally, position_name
from plyworks.store.ledger import Ledger
from plyworks_workers.books.entry import Entry

_CACHE_BYTES = 128 * 2**20  # For all the books of this process together.

_graphs: "WeakSet[Graph]" = WeakSet()

# A line's whole cost in plies, minus its cost so far (to go deep among equals), its owner, the
# position where it has got to, and the untried moves there, if it has been there, dearest first.
_Line = tuple[int, int, int, int, list[int]]


class Leaf(NamedTuple):
    """A move that leads out of the book."""

    parent: int
    move_index: int


class Graph:
    def __init__(self, stored_book: Records, point: float, repeats: bool) -> None:
        self.tally = Tally(stored_book)
        self._stored_book = stored_book
        self._point = point
        self._repeats = repeats
        self._root_keys = [root.key for root in stored_book.roots()]
        self._cache: OrderedDict[int, Node] = OrderedDict()
        self._cached_bytes = 0
        self._unsaved: set[int] = set()
        self._stale: set[int] = set()
        _graphs.add(self)

    def node(self, key: int) -> Node:
        if key not in self._cache:
            self.present([key])
        return self._cache[key]

    def present(self, keys: Iterable[int]) -> set[int]:
        """Returns the positions that are in the book, with one request to Redis."""
        asked = set(keys)
        unknown = [key for key in asked if key not in self._cache]
        for key, record in self._stored_book.positions(unknown).items():
            self._keep(key, Node.load(record, self._point))
        return {key for key in asked if key in self._cache}

    def add(self, key: int, entry: Entry, root: int | None) -> None:
        node = Node(entry, self._point)
        node.root = root
        self._keep(key, node)
        self.tally.positions += 1
        self._refresh(key, node)

    def add_root(self, key: int) -> int:
        """Returns its number."""
        self._root_keys.append(key)
        return self.tally.add_root()

    def link(self, parent_key: int, child_key: int) -> None:
        """Links every move from the parent to the child. Call `back_up` afterwards."""
        parent, child = self.node(parent_key), self.node(child_key)
        closes_a_circle = self._repeats and self._leads_to(child_key, parent_key)
        for index, key in enumerate(parent.entry.children):
            if key == child_key and closes_a_circle:
                for row in parent.below:  # It keeps its searched value, and is no way out.
                    row[index] = NEVER
            elif key == child_key and index not in parent.entry.links:
                child.parents.append((parent_key, index))
                child.ply = max(child.ply, parent.ply + 1)
                parent.take_from(child, index)
        self._unsaved.add(child_key)
        self._stale.add(parent_key)

    def revise(self, key: int) -> None:
        """Notes that a position's entry has changed. Call `back_up` afterwards."""
        self._stale.add(key)

    def replace(self, key: int, entry: Entry) -> None:
        """Gives a position another entry with the same links. Call `back_up` afterwards."""
        old, links = self.node(key), entry.links
        entry.unlink()
        node = self._cache[key] = Node(entry, self._point)
        node.parents, node.ply, node.root = old.parents, old.ply, old.root
        node.value, node.costs, node.is_proved = old.value, old.costs, old.is_proved
        for index in links:
            node.take_from(self.node(entry.children[index]), index)
        self._stale.add(key)

    def back_up(self) -> None:
        """Carries changes toward the roots, the deepest first so that few are done twice."""
        stale = self._stale
        waiting = [(-self.node(key).ply, key) for key in stale]
        heapify(waiting)
        while waiting:
            key = heappop(waiting)[1]
            stale.remove(key)
            node = self._cache[key]
            if self._refresh(key, node):
                for parent_key, index in node.parents:
                    parent = self.node(parent_key)
                    parent.take_from(node, index)
                    if parent_key not in stale:
                        stale.add(parent_key)
                        heappush(waiting, (-parent.ply, parent_key))

    def cheapest_leaves(self, least: int, most: int, taken: Container[int]) -> dict[int, Leaf]:
        """The cheapest ways out, by the key that each leads to, apart from those `taken`.

        Costs count in whole plies, so that the leaves come in neighbourhoods, which share the work
        of backing them up. Beyond the first `least` it takes none that is dearer than the first:
        what those lead to may come before. Each position's cost steers the search straight there.
        """
        lines: list[_Line] = [
            (cost // PLY, 0, owner, key, [])
            for key, standing in zip(self._root_keys, self.tally.standings, strict=True)
            for owner, cost in enumerate(standing.costs if standing else ())
            if cost < NEVER
        ]
        heapify(lines)
        leaves: dict[int, Leaf] = {}
        visited: list[set[int]] = [set(), set(), set()]
        cheapest = NEVER
        while lines and len(leaves) < most:
            plies, minus_spent, owner, key, moves = heappop(lines)
            if plies > cheapest and len(leaves) >= least:
                break
            # The cheapest move keeps the line's cost, so it is followed at once, down to a leaf.
            while moves or key not in visited[owner]:
                node = self.node(key)
                prices, below = node.prices()[owner], node.below[owner]
                if not moves:
                    visited[owner].add(key)
                    costs = list(map(add, prices, below))
                    moves = sorted(range(len(costs)), key=costs.__getitem__)[::-1]
                index = moves.pop()
                if moves and (next_cost := prices[moves[-1]] + below[moves[-1]]) < NEVER:
                    next_plies = (next_cost - minus_spent) // PLY
                    heappush(lines, (next_plies, minus_spent, owner, key, moves))
                child = node.entry.children[index]
                if index not in node.entry.links:
                    if child not in taken:
                        leaves.setdefault(child, Leaf(key, index))
                        cheapest = min(cheapest, plies)
                    break
                key, minus_spent, moves = child, minus_spent - prices[index], []
        return leaves

    def unsaved(self) -> dict[int, Node]:
        return {key: self._cache[key] for key in self._unsaved}

    def save(self, ledger: Ledger) -> None:
        """The ledger must be flushed before the next read, since this may empty the cache."""
        for key in self._unsaved:
            ledger.save_output(position_name(key), self._cache[key].dump())
            self._cache.move_to_end(key)
        self._unsaved.clear()
        self.tally.save(ledger)
        self._trim_the_caches()

    @staticmethod
    def _trim_the_caches() -> None:
        """Empties the largest caches first. One with unsaved changes is emptied when it saves."""
        excess = sum(it._cached_bytes for it in _graphs) - _CACHE_BYTES
        if excess <= 0:
            return
        graphs = sorted(_graphs, key=lambda it: it._cached_bytes, reverse=True)
        fair_share = _CACHE_BYTES // len(graphs)
        for graph in (it for it in graphs if not (it._unsaved or it._stale)):
            while excess > 0 and graph._cached_bytes > fair_share:
                freed = _size(graph._cache.popitem(last=False)[1])
                graph._cached_bytes -= freed
                excess -= freed

    def _leads_to(self, start: int, end: int) -> bool:
        ancestors, unread = {end}, [end]
        while unread and start not in ancestors:
            parents = {key for key, _ in self.node(unread.pop()).parents} - ancestors
            ancestors |= parents
            unread += parents
        return start in ancestors

    def _refresh(self, key: int, node: Node) -> bool:
        self._unsaved.add(key)
        was_proved = node.is_proved
        if not node.refresh():
            return False
        self.tally.proved += node.is_proved - was_proved
        if node.root is not None:
            self.tally.set_standing(node.root, Standing(node.value, node.entry.nodes, node.costs))
        return True

    def _keep(self, key: int, node: Node) -> None:
        self._cache[key] = node
        self._cached_bytes += _size(node)


def _size(node: Node) -> int:
    return 1_800 + 48 * len(node.entry.children)
