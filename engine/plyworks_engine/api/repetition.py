"""The draw by threefold repetition, as the searches see it.

A shortest win never comes to a position twice. So the only positions that the rule takes from a
winner are those that the game has had twice already. Counting just these as draws gives every
position its true value, whatever the path to it, and tables may store that.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from plyworks_engine.api.game import Position
from plyworks_engine.values.scores import final_score

# The `repetition_key` of each position that ends the game if it comes again.
Drawn = frozenset[Hashable]
NONE_DRAWN: Drawn = frozenset()


def is_third_time(position: Position, history: Sequence[Position]) -> bool:
    """Whether the game is drawn, now that this position follows those."""
    if len(history) < 2 or not position.game.repeats:
        return False
    return [it.repetition_key for it in history].count(position.repetition_key) >= 2


def played_on(position: Position, history: Sequence[Position]) -> Sequence[Position]:
    """The history of a game that goes on from this position, even if it has come three times."""
    if not is_third_time(position, history):
        return history
    key = position.repetition_key
    return [*(it for it in history if it.repetition_key != key), position]


def drawn_after(position: Position, history: Sequence[Position]) -> Drawn:
    if not history or not position.game.repeats:
        return NONE_DRAWN
    counts = Counter(it.repetition_key for it in (*history, position))
    return frozenset(key for key, count in counts.items() if count >= 2)


def ending(position: Position, seat: int, drawn: Drawn) -> int | None:
    """The seat's score if nothing is left for it to play for, by the rules or by repetition."""
    final = final_score(position, seat)
    return 0 if final is None and drawn and position.repetition_key in drawn else final
