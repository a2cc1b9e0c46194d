"""What a book job starts from: an earlier book, and the positions that it must add first."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import get_args

from plyworks.books.contents import Contents, position_key
from plyworks.books.walk import Walk
from plyworks.kinds.book.dropout import Node, price_of_a_point
from plyworks.kinds.book.specification import MAX_ROOTS
from plyworks.kinds.book.stored import (
    RootName,
    Standing,
    Totals,
    in_chunks,
    old_name,
    position_name,
)
from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Mode
from plyworks_workers.books import values
from plyworks_workers.books.entry import GAME_OVER, Entry, key_of
from plyworks_workers.books.values import is_proved
from plyworks_workers.protocol import records
from plyworks_workers.tasks.book_entries import Expansion
from plyworks_workers.tasks.book_proof import Goal

MAX_SEEDS = 500_000


class Seeds:
    def __init__(self, base: Contents) -> None:
        """The base is linked, and may be empty."""
        self.base = base
        self.roots = {
            key: RootName(key, text, base.entries[key].seat) for key, text in base.roots.items()
        }
        self._new: dict[int, Expansion] = {}
        self._proved: dict[int, Entry] = {}  # Entries to value again, whose proofs still hold.
        self._settled_roots: set[int] = set()
        self.inherited = 0  # How many of the seeds are an earlier book's positions.
        self.touched: set[int] = set()  # The positions that were named, and that the base has.

    def add_leaves(self, leaves: Sequence[tuple[int, int, Mode]]) -> None:
        """The ways out of a large book that were chosen from its file."""
        for parent, index, effort in leaves:
            entry = self.base.entries.get(parent)
            if not (entry and 0 <= index < len(entry.children) and effort in get_args(Mode)):
                raise InputError("the excerpt of the book is damaged")
            key, move = entry.children[index], entry.moves[index]
            if key != GAME_OVER and key not in self.base.entries:
                self._new[key] = Expansion(key, entry.position, move, effort, [parent], [], None)

    def value_again(self, old: Contents, same_rules: bool) -> None:
        """Takes the positions of a book whose values cannot be used. Call this first."""
        roots = [it for it in map(old.game.parse_position, old.roots.values()) if not it.outcome]
        if old.type != "proof":  # A proof's positions follow from its strategy, which may change.
            self._new = orders_to_value_again(old, roots, same_rules)
            self.inherited = len(self._new)
        for root in roots:
            self.add_root(root)
        if same_rules:
            self._proved = {key: it for key, it in old.entries.items() if has_proofs(it)}
            self._settled_roots = set(self.roots)

    def add_root(self, position: Position) -> int:
        key = self._add(position)
        self.roots.setdefault(key, RootName(key, position.text, position.seat))
        if len(self.roots) > MAX_ROOTS:
            raise InputError(f"a book takes at most {MAX_ROOTS:,} roots")
        return key

    def add_game(self, positions: Sequence[Position]) -> None:
        """Its start becomes a root, and every other unfinished position an entry."""
        unfinished = [position for position in positions if position.outcome is None]
        if not unfinished:
            return
        parent = self.add_root(unfinished[0])
        for child in map(self._add, unfinished[1:]):
            if child in self._new and parent not in self._new[child].parents:
                self._new[child].parents.append(parent)
            if parent in self._new and child not in self._new[parent].children:
                self._new[parent].children.append(child)
            parent = child

    def orders(self, with_distances: bool) -> list[Expansion]:
        """The seeds of a growing book."""
        numbers = self._root_numbers()
        effort: Mode = "solve" if with_distances else "prove"
        return [
            order._replace(
                effort="score" if key in self._settled_roots else effort, root=numbers[key]
            )
            if key in numbers
            else order
            for key, order in self._new.items()
        ]

    def goals(self) -> list[Goal]:
        """The seeds of a proof: its new roots, and what an unfinished one has yet to cover."""
        numbers, base = self._root_numbers(), self.base
        goals = {key: Goal(key, it.position, None, numbers[key]) for key, it in self._new.items()}
        for entry in base.entries.values():
            for move, key in zip(entry.moves, entry.children, strict=True):
                if key != GAME_OVER and key not in base.entries and key not in goals:
                    position = base.game.parse_position(entry.position)
                    child = position.after(position.parse_move(move)).canonical().position
                    goals[key] = Goal(key, child.text, values.winner(entry.value()))
        return list(goals.values())

    def inputs(self, seeds: Sequence[Expansion | Goal], width: float | None) -> dict[str, bytes]:
        """The job's input. A proof has no width, and its positions no drop-out costs."""
        entries = self.base.entries
        nodes = self._priced_base(1.0 if width is None else width)
        standings = [
            Standing(nodes[key].value, entries[key].nodes, nodes[key].costs)
            if key in nodes
            else None
            for key in self.roots
        ]
        totals = Totals(len(nodes), sum(node.is_proved for node in nodes.values()))
        if excerpt := self.base.excerpt:
            totals = Totals(excerpt.positions, excerpt.proved)
        return {
            "totals": records.pack(totals),
            **in_chunks("roots", list(self.roots.values())),
            **in_chunks("standing", standings),
            **in_chunks("seeds", seeds),
            **{position_name(key): records.pack(node.dump()) for key, node in nodes.items()},
            **{old_name(key): records.pack(it.dump()) for key, it in self._proved.items()},
        }

    def _priced_base(self, width: float) -> dict[int, Node]:
        point, numbers = price_of_a_point(width), self._root_numbers()
        nodes: dict[int, Node] = {}
        walk = Walk(self.base.entries)
        for key, entry, moves, _ in walk.children_first(self.roots, only_links=True):
            node = nodes[key] = Node(entry, point)
            node.root = numbers.get(key)
            for index in moves:
                child = nodes[entry.children[index]]
                if len(child.entry.own) != len(entry.own):
                    raise InputError("the book is damaged: `plyworks book verify` says where")
                child.parents.append((key, index))
                node.take_from(child, index)
            node.refresh()
        for node in reversed(nodes.values()):
            node.ply = max((nodes[parent].ply + 1 for parent, _ in node.parents), default=0)
        return nodes

    def _add(self, position: Position) -> int:
        text = position.canonical().position.text
        key = key_of(text)
        if key in self.base.entries:
            self.touched.add(key)
        elif key not in self._new:
            self._new[key] = Expansion(key, text, None, "score", [], [], None)
            if len(self._new) - self.inherited > MAX_SEEDS:
                raise InputError(
                    f"the games hold more than {MAX_SEEDS:,} new positions: take fewer plies"
                )
        return key

    def _root_numbers(self) -> dict[int, int]:
        return {key: number for number, key in enumerate(self.roots)}


def orders_to_value_again(
    old: Contents, roots: list[Position], same_rules: bool
) -> dict[int, Expansion]:
    """For each position that the roots still lead to, those nearest to a root first."""
    keys = [key for key in map(position_key, roots) if key in old.entries]
    orders = {key: _order(old.entries[key], same_rules) for key in keys}
    waiting = deque(orders)
    while waiting:
        parent = waiting.popleft()
        entry = old.entries[parent]
        for key in dict.fromkeys(entry.children if same_rules else _children_now(old, entry)):
            if key not in old.entries:
                continue
            if key not in orders:
                orders[key] = _order(old.entries[key], same_rules)
                waiting.append(key)
            orders[key].parents.append(parent)
            orders[parent].children.append(key)
    return orders


def has_proofs(entry: Entry) -> bool:
    return any(it is not None for it in entry.own) or any(
        is_proved(value) for row in entry.searched for value in row
    )


def _order(entry: Entry, same_rules: bool) -> Expansion:
    """Under the same rules, the planner takes over what was proved."""
    took_a_proof = any(it is not None for it in entry.own)
    effort: Mode = "prove" if took_a_proof and not same_rules else "score"
    return Expansion(entry.key, entry.position, None, effort, [], [], None)


def _children_now(old: Contents, entry: Entry) -> Iterator[int]:
    position = old.game.parse_position(entry.position)
    for child in map(position.after, position.legal_moves()):
        if child.outcome is None:
            yield position_key(child)
