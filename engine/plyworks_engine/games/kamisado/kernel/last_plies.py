"""The last four plies of the exact search, in which the order of moves no longer matters.

Seats alternate here, and a pass is a slide to the tower's own square. Only safe moves are played,
so no tower can reach the far row. Distances are those of `hooks.settle`, or negative once a push
has been met.
"""

from plyworks_engine.games.kamisado.kernel.attacks import (
    blocking_squares,
    safe_squares,
    trapping_squares,
)
from plyworks_engine.games.kamisado.kernel.rules import (
    GOAL_ROW,
    after_pass,
    after_slide,
    byte_of,
    is_blocked,
    is_deadlocked,
    pushed_count,
    slides,
)
from plyworks_engine.games.kamisado.kernel.states import OFFICIAL, Board, board_of
from plyworks_engine.kernel import NEVER, State, compiled, highest_bit, inline, lowest_bit, select

GOES_ON = 1
_MET_A_PUSH = -100  # It stays negative, however many plies are added on the way up.


@inline
def slides_or_pass(board: Board) -> int:
    reached = slides(board, board.forced)
    return select(reached == 0, 1 << byte_of(board.own, board.forced), reached)


@inline
def safe_targets(board: Board) -> int:
    return slides_or_pass(board) & safe_squares(board, board.forced)


@compiled
def _is_deadlock(board: Board) -> bool:
    return is_deadlocked(board)


@inline
def before_moving(board: Board, attacking: bool) -> int:
    """The distance if the mover is deadlocked or can push, else GOES_ON."""
    if pushed_count(board, board.forced):
        return _MET_A_PUSH
    if is_blocked(board) and _is_deadlock(board):
        return select((board.flags & OFFICIAL != 0) == attacking, 0, NEVER)
    return GOES_ON


@inline
def _win_by_deadlock(board: Board) -> int:
    """Under the ladder rules: 1 if a slide deadlocks the rival, else 3."""
    targets = slides(board, board.forced) & blocking_squares(board)
    while targets:
        if is_blocked(after_pass(after_slide(board, board.forced, lowest_bit(targets)))):
            return 1
        targets &= targets - 1
    return 3


@inline
def _must_deadlock(board: Board) -> bool:
    """Whether the mover has slides, and all of them deadlock."""
    targets = slides(board, board.forced)
    if targets == 0 or targets & GOAL_ROW:
        return False
    while targets:
        child = after_slide(board, board.forced, lowest_bit(targets))
        if not (is_blocked(child) and _is_deadlock(child)):
            return False
        targets &= targets - 1
    return True


@inline
def _force_deadlock(board: Board) -> int:
    """Under the official rules: 2 if a move leaves the rival only slides that deadlock, else 3."""
    targets = slides_or_pass(board)
    if not board.rival_ranks:
        targets = trapping_squares(board, targets)
    while targets:
        child = after_slide(board, board.forced, lowest_bit(targets))
        if pushed_count(child, child.forced):
            return _MET_A_PUSH
        if _must_deadlock(child):
            return 2
        targets &= targets - 1
    return 3


@inline
def _attack_in_two(board: Board, depth: int) -> int:
    distance = before_moving(board, True)
    if distance != GOES_ON:
        return distance
    if not board.flags & OFFICIAL:
        return _win_by_deadlock(board)
    return _force_deadlock(board) if depth == 2 else 2


@inline
def _defend_in_three(board: Board, depth: int) -> int:
    distance = before_moving(board, False)
    if distance != GOES_ON:
        return distance
    targets, longest = safe_targets(board), 2
    while targets:
        target = highest_bit(targets)
        distance = 1 + _attack_in_two(after_slide(board, board.forced, target), depth - 1)
        if not 0 <= distance <= depth:
            return distance
        longest = max(longest, distance)
        targets ^= 1 << target
    return longest


@compiled
def attack_in_four(state: State, targets: int, depth: int) -> int:
    """For an attacker with these safe targets, and a depth of 3 or 4."""
    board = board_of(state)
    distance = before_moving(board, True)
    if distance != GOES_ON:
        return distance
    shortest = NEVER
    while targets:
        child = after_slide(board, board.forced, lowest_bit(targets))
        distance = 1 + _defend_in_three(child, depth - 1)
        if distance <= depth:
            return distance
        shortest = min(shortest, distance)
        targets &= targets - 1
    return shortest
