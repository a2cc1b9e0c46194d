"""The last plies of the exact search, without recursion or move lists."""

from plyworks_engine.kamisado.kernel.rules import (
    GOAL_ROW,
    STATES,
    after_pass,
    after_slide,
    forfeits,
    is_blocked,
    pushed_count,
    slides,
)
from plyworks_engine.kamisado.kernel.sight import blocking_squares, safe_slides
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
def only_slides(board: Board) -> bool:
    """Whether the mover neither has to pass nor may push."""
    return slides(board, board.forced) != 0 and pushed_count(board, board.forced) == 0


@inline
def _wins_by_deadlock(board: Board) -> bool:
    """Whether one slide deadlocks the rival. Only the ladder rules reward that."""
    if board.flags & OFFICIAL:
        return False
    targets = slides(board, board.forced) & blocking_squares(board)
    while targets:
        if is_blocked(after_pass(after_slide(board, board.forced, lowest_bit(targets)))):
            return True
        targets &= targets - 1
    return False


@inline
def _defend_two(board: Board) -> int:
    """The defender is to move and cannot win at once: 2 or less, 3 or more, or UNSETTLED."""
    if is_blocked(board):
        board = after_pass(board)
        if is_blocked(board):
            return UNSETTLED
        return 2 if can_win_now(board) or _wins_by_deadlock(board) else 3
    targets = safe_slides(board)
    if targets == 0:
        return UNSETTLED if pushed_count(board, board.forced) else 2
    while targets:
        reply = after_slide(board, board.forced, lowest_bit(targets))
        if not is_blocked(reply) and not _wins_by_deadlock(reply):
            return 3
        targets &= targets - 1
    return UNSETTLED


@inline
def _attack_three(board: Board, targets: int) -> int:
    """The attacker has these safe slides, and no win at once: 3, 4 or more, or UNSETTLED."""
    distance = 4
    while targets:
        defence = _defend_two(after_slide(board, board.forced, lowest_bit(targets)))
        if defence == 2:
            return 3
        distance = select(defence == UNSETTLED, UNSETTLED, distance)
        targets &= targets - 1
    return distance


@implements(hooks.settle, *STATES)
def settle(state: State, attacking: bool, depth: int) -> int:
    board = board_of(state)
    if can_win_now(board):
        return select(attacking, 1, NEVER)
    if not only_slides(board):
        return UNSETTLED
    targets = safe_slides(board)
    if targets == 0:
        return select(attacking, NEVER, 2)
    if depth > 3:
        return UNSETTLED
    if not attacking:
        return _defend_two(board) if depth <= 2 else UNSETTLED
    if _wins_by_deadlock(board):
        return 1
    if depth == 1 or (depth == 2 and not board.flags & OFFICIAL):
        return depth + 1
    distance = _attack_three(board, targets)
    # A win in three says nothing of a win in two, by a deadlock that the defender cannot avoid.
    return UNSETTLED if distance == 3 and depth == 2 else distance


@implements(hooks.shallowest_stored, *STATES)
def shallowest_stored(state: State) -> int:
    return 5


@implements(hooks.proof_effort, *STATES)
def proof_effort(state: State, depth: int) -> int:
    return 0
