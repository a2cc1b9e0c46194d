"""A book whose values have another fingerprint gives its positions, to be valued again."""

from collections import deque
from collections.abc import Iterator

from plyworks.books.contents import Contents, position_key
from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Mode
from plyworks_workers.books.entry import Entry
from plyworks_workers.books.values import is_proved
from plyworks_workers.tasks.book_entries import Expansion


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
