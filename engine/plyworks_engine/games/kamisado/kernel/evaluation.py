"""Kamisado's heuristics: static evaluation, move ordering and initial proof numbers."""

from plyworks_engine.games.kamisado.kernel.attacks import safe_squares
from plyworks_engine.games.kamisado.kernel.features import measure
from plyworks_engine.games.kamisado.kernel.rules import (
    GOAL_ROW,
    STATES,
    after_move,
    after_pass,
    byte_of,
    can_win_now,
    forfeits,
    is_blocked,
    is_deadlocked,
    movable_colours,
    move_from,
    mover_result,
    push_target,
    slides,
)
from plyworks_engine.games.kamisado.kernel.states import (
    FREE_CHOICE,
    SEAT_SHIFT,
    SECOND_SEAT,
    Board,
    board_of,
)
from plyworks_engine.games.kamisado.kernel.weights import DEFENCE, DEFENCE_ROWS, SCORE
from plyworks_engine.kernel import (
    ONGOING,
    SETTLED,
    WIN,
    Pointer,
    State,
    dot,
    hooks,
    implements,
    inline,
    int64,
    lowest_bit,
    select,
)

_DECISIVE_RANK = 8_000
_EXACT_RANK_SCALE = 4  # The exact search does best with little say for the history.
_SHALLOWEST_RANKED = 5  # In the exact search.


@inline
def _after_passes(board: Board) -> tuple[Board, int]:
    """The next board with a real move, and the passes before it. There must be no deadlock."""
    passes = 0
    while is_blocked(board):
        board = after_pass(board)
        passes += 1
    return board, passes


@inline
def _rank(board: Board, child: Board, defending: bool) -> int:
    """How good a move looks to its mover, or for a defender how quickly it should hold."""
    if is_blocked(child):
        outcome = mover_result(child)
        if outcome != ONGOING:
            same_seat = (board.flags ^ child.flags) & SECOND_SEAT == 0
            return select((outcome > 0) == same_seat, _DECISIVE_RANK, -_DECISIVE_RANK)
        child, _ = _after_passes(child)
    choices, features = measure(child)
    outlook = (dot(features, DEFENCE) if defending else dot(features, SCORE)) >> 4
    outlook = select(choices == 0, -_DECISIVE_RANK, outlook)
    outlook = select(can_win_now(child), _DECISIVE_RANK, outlook)
    return select((board.flags ^ child.flags) & SECOND_SEAT != 0, -outlook, outlook)


@inline
def _deadlocks(board: Board, colour: int, target: int) -> bool:
    child = after_move(board, colour, target)
    return is_blocked(child) and is_deadlocked(child)


@implements(hooks.list_tries, *STATES)
def list_tries(state: State, moves: Pointer, depth: int) -> int:
    return _list(board_of(state), moves, int64(depth > 0), False)


@implements(hooks.list_exact_tries, *STATES)
def list_exact_tries(state: State, moves: Pointer, attacking: bool, depth: int) -> int:
    scale = select(depth >= _SHALLOWEST_RANKED, _EXACT_RANK_SCALE, 0)
    return _list(board_of(state), moves, scale, not attacking)


@inline
def _list(board: Board, moves: Pointer, scale: int, defending: bool) -> int:
    """Ranks are multiplied by `scale`, and not worked out if that is 0."""
    count = 0
    first, end = movable_colours(board)
    for colour in range(first, end):
        move, reached = move_from(board, colour), slides(board, colour)
        if reached & GOAL_ROW and not forfeits(board.own_ranks, colour):
            moves[0] = move | lowest_bit(reached & GOAL_ROW)
            return 1
        targets = reached & safe_squares(board, colour) | push_target(board, colour)
        unsafe = reached & ~targets
        # An unsafe move loses in two, which beats losing at once by a deadlock.
        if unsafe and (targets == 0 or _deadlocks(board, colour, lowest_bit(targets))):
            targets |= unsafe & -unsafe
        is_ranked = scale > 0 and (targets & (targets - 1) != 0 or end > first + 1)
        while targets:
            target, rank = lowest_bit(targets), 0
            if is_ranked:
                rank = _rank(board, after_move(board, colour, target), defending)
                rows = (target >> 3) - (byte_of(board.own, colour) >> 3)
                rank += select(defending, rows * DEFENCE_ROWS >> 1, 0)
            moves[count] = hooks.ranked(move | target, scale * rank)
            count += 1
            targets &= targets - 1
    if count == 0:
        moves[0] = move_from(board, first) | byte_of(board.own, first)
    return max(count, 1)


@implements(hooks.history_slots, *STATES)
def history_slots(state: State, move: int) -> tuple[int, int]:
    """One for the seat and both squares, and one for the tower and its target."""
    return move & 8191, 8192 | (move >> SEAT_SHIFT & 15) << 6 | move & 63


@implements(hooks.evaluate, *STATES)
def evaluate(state: State, seat: int) -> int:
    board, passes = _after_passes(board_of(state))
    choices, features = measure(board)
    value = dot(features, SCORE) >> 4
    if not board.flags & FREE_CHOICE:
        value = select(choices == 0, passes + 2 - WIN, value)
        value = select(can_win_now(board), WIN - passes - 1, value)
    return select((board.flags & SECOND_SEAT) + 1 == seat, value, -value)


@inline
def _work(logarithm: int) -> int:
    """About 2 to the power of `logarithm` / 1024, from 1 up."""
    logarithm = min(max(logarithm, 0), 16 << 10)
    return ((1024 | logarithm & 1023) << (logarithm >> 10)) >> 10


@implements(hooks.first_numbers, *STATES)
def first_numbers(state: State, attacking: bool) -> tuple[int, int]:
    board, passes = _after_passes(board_of(state))
    choices, features = measure(board)
    # Each number about doubles for every 160 points against it, and grows with the choices. The
    # factors were found by trial, by the nodes that proofs of random setups took.
    lean = dot(features, SCORE) * 13 >> 5
    win = select(choices == 0, SETTLED, _work(4_000 - lean + 40 * features.choices))
    loss = select(choices == 0, 0, _work(3_000 + lean + 140 * features.choices))
    if can_win_now(board):
        win, loss = int64(0), int64(SETTLED)
    return select(passes & 1 != 0, loss, win), select(passes & 1 != 0, win, loss)
