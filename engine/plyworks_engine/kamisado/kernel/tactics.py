"""The last plies of the exact search, without recursion or move lists."""

from plyworks_engine.kamisado.kernel.rules import (
    GOAL_ROW,
    STATES,
    after_pass,
    after_slide,
    byte_of,
    forfeits,
    is_blocked,
    is_deadlocked,
    pushed_count,
    slides,
)
from plyworks_engine.kamisado.kernel.sight import blocking_squares, safe_slides, trapping_squares
from plyworks_engine.kamisado.kernel.states import OFFICIAL, Board, board_of
from plyworks_engine.native.bits import lowest_bit, select
from plyworks_engine.native.jit import implements, inline
from plyworks_engine.search import hooks
from plyworks_engine.search.hooks import NEVER, UNSETTLED, State


@inline
def can_win_now(board: Board) -> bool:
    reaches_goal = slides(board, board.forced) & GOAL_ROW != 0
    return reaches_goal and not forfeits(board.own_ranks, board.forced)


@inline
def _wins_by_deadlock(board: Board) -> bool:
    """Under the ladder rules, whether one slide deadlocks the rival."""
    targets = slides(board, board.forced) & blocking_squares(board)
    while targets:
        if is_blocked(after_pass(after_slide(board, board.forced, lowest_bit(targets)))):
            return True
        targets &= targets - 1
    return False


@inline
def _may_force_deadlock(board: Board) -> bool:
    """Under the official rules, whether a slide might leave the rival only moves that deadlock."""
    targets = trapping_squares(board, slides(board, board.forced))
    while targets:
        child = after_slide(board, board.forced, lowest_bit(targets))
        replies = slides(child, child.forced)
        if replies:
            reply = after_slide(child, child.forced, lowest_bit(replies))
            if is_blocked(reply) and is_blocked(after_pass(reply)):
                return True
        elif pushed_count(child, child.forced):
            return True
        targets &= targets - 1
    return False


@inline
def _least_without_goal(board: Board) -> int:
    """The fewest plies that an attacker needs who can move, but not to the far row: 1 is exact.

    Seats alternate unless one pushes, so only a push or a rival's own deadlock can make it 2.
    """
    if not board.flags & OFFICIAL:
        return select(_wins_by_deadlock(board), 1, 3)
    return 2 if pushed_count(board, board.forced) or _may_force_deadlock(board) else 3


@inline
def _defend(board: Board) -> int:
    """For a defender who cannot win at once: 2 is "at most", more is "at least", or UNSETTLED."""
    must_pass = is_blocked(board)
    targets = select(must_pass, 1 << byte_of(board.own, board.forced), safe_slides(board))
    if targets == 0:
        return UNSETTLED if pushed_count(board, board.forced) else 2
    if must_pass and can_win_now(after_pass(board)):
        return 2
    distance = UNSETTLED if pushed_count(board, board.forced) else 2
    while targets:
        reply = after_slide(board, board.forced, lowest_bit(targets))
        if is_blocked(reply):
            if not must_pass and not is_deadlocked(reply):
                # The attacker must pass. Only a deadlock by the defender's next move beats 4.
                return select(board.flags & OFFICIAL != 0, 3, 4)
            distance = UNSETTLED
        else:
            least = _least_without_goal(reply)
            if least > 1:
                return least + 1
        targets &= targets - 1
    return distance


@inline
def _attack(board: Board, targets: int) -> int:
    """For an attacker with these safe slides: 3 is "at most", more is "at least", or UNSETTLED."""
    distance = NEVER
    while targets:
        child = after_slide(board, board.forced, lowest_bit(targets))
        defence = _defend(child)
        if defence == 2:
            return 3
        distance = min(distance, select(defence == UNSETTLED, UNSETTLED, defence + 1))
        targets &= targets - 1
    return distance


@implements(hooks.settle, *STATES)
def settle(state: State, attacking: bool, depth: int) -> int:
    board = board_of(state)
    if can_win_now(board):
        return select(attacking, 1, NEVER)
    if slides(board, board.forced) == 0 or pushed_count(board, board.forced):
        return UNSETTLED
    targets = safe_slides(board)
    if targets == 0:
        return select(attacking, NEVER, 2)
    if not attacking or depth > 4:
        return UNSETTLED
    distance = _attack(board, targets)
    # Each kind of bound only answers the question from its own side of the depth.
    return distance if (distance == 3) == (distance <= depth) else UNSETTLED


@implements(hooks.shallowest_stored, *STATES)
def shallowest_stored(state: State) -> int:
    return 5


@implements(hooks.proof_effort, *STATES)
def proof_effort(state: State, depth: int) -> int:
    return 0
