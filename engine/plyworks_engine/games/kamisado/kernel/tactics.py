"""The exact search's lower plies, on bitboards alone: so far down a table costs more than it saves.

It keeps to the conventions of `last_plies.py`, and leaves pushes to the general search.
"""

from plyworks_engine.games.kamisado.kernel.attacks import rivals_view, threats
from plyworks_engine.games.kamisado.kernel.features import quick_features
from plyworks_engine.games.kamisado.kernel.last_plies import (
    GOES_ON,
    attack_in_four,
    before_moving,
    safe_targets,
    slides_or_pass,
)
from plyworks_engine.games.kamisado.kernel.rules import EACH_BYTE, STATES, after_slide, can_win_now
from plyworks_engine.games.kamisado.kernel.states import (
    FORFEITS,
    FREE_CHOICE,
    Board,
    board_of,
    state_like,
)
from plyworks_engine.games.kamisado.kernel.weights import QUICK_DEFENCE
from plyworks_engine.kernel import (
    NEVER,
    UNSETTLED,
    State,
    count_bits,
    dot,
    highest_bit,
    hooks,
    implements,
    inline,
    int64,
    recursive,
    select,
)


@inline
def _deepest_settled(board: Board) -> int:
    """A push anywhere in the tree wastes the attempt, so with sumos the trees must be small."""
    return select(board.own_ranks | board.rival_ranks != 0, 6, 10)


@inline
def _best_defence(board: Board, targets: int, depth: int) -> tuple[int, int]:
    """The target after which the attacker looks quickest to refute, and its safe targets then."""
    least, best, best_replies = int64(1 << 30), int64(0), int64(0)
    while targets:
        target = highest_bit(targets)
        child = after_slide(board, board.forced, target)
        rival_threats, safe = threats(child.rival, child.rival_ranks, rivals_view(child))
        replies = slides_or_pass(child) & safe
        if replies & (replies - 1) == 0:
            return target, replies
        own_threats = threats(child.own, child.own_ranks, child.occupied)[0] if depth > 5 else 0
        features = quick_features(count_bits(replies), own_threats, rival_threats, target >> 3)
        work = dot(features, QUICK_DEFENCE)
        best = select(work < least, target, best)
        best_replies = select(work < least, replies, best_replies)
        least = min(work, least)
        targets ^= 1 << target
    return best, best_replies


@recursive
def _attack(state: State, targets: int, depth: int) -> int:
    """For an attacker with these safe targets, and a depth of 5 or more. A call takes two plies."""
    board = board_of(state)
    distance = before_moving(board, True)
    if distance != GOES_ON:
        return distance
    shortest = NEVER
    while targets:
        child = after_slide(board, board.forced, highest_bit(targets))
        targets ^= 1 << highest_bit(targets)
        longest = before_moving(child, False)
        if longest == GOES_ON:
            defences, longest = safe_targets(child), 2
            while defences and 0 <= longest < depth:
                defence, replies = _best_defence(child, defences, depth - 1)
                defences ^= 1 << defence
                later = state_like(state, after_slide(child, child.forced, defence))
                if depth <= 6:
                    distance = attack_in_four(later, replies, depth - 2)
                else:
                    distance = _attack(later, replies, depth - 2)
                longest = distance if distance < 0 else max(longest, distance + 1)
        if longest < depth:
            return longest + 1
        shortest = min(shortest, longest + 1)
    return shortest


@implements(hooks.settle, *STATES)
def settle(state: State, attacking: bool, depth: int) -> int:
    board = board_of(state)
    if can_win_now(board):
        return select(attacking, 1, NEVER)
    if not attacking or not 3 <= depth <= _deepest_settled(board):
        return UNSETTLED
    if board.flags & FREE_CHOICE or (board.own_ranks | board.rival_ranks) & FORFEITS * EACH_BYTE:
        return UNSETTLED
    if depth <= 4:
        distance = attack_in_four(state, safe_targets(board), depth)
    else:
        distance = _attack(state, safe_targets(board), depth)
    return min(max(distance, UNSETTLED), NEVER)


@implements(hooks.shallowest_stored, *STATES)
def shallowest_stored(state: State) -> int:
    return _deepest_settled(board_of(state)) + 1
