"""What the kernel must know to open a game and to report its end without the referee."""

from plyworks_engine.games.kamisado.kernel.rules import (
    EACH_BYTE,
    GOAL_ROW,
    STATES,
    arrived_towers,
    byte_of,
    line_ahead,
    movable_colours,
    move_from,
    push_target,
    slides,
)
from plyworks_engine.games.kamisado.kernel.states import FREE_CHOICE, SECOND_SEAT, Board, board_of
from plyworks_engine.kernel import (
    Pointer,
    State,
    game_hooks,
    hooks,
    implements,
    inline,
    int64,
    lowest_bit,
    reverse_bytes,
    select,
)

REASONS = ("goal", "deadlock")


@implements(game_hooks.reason, *STATES)
def reason(state: State) -> int:
    return int64(arrived_towers(board_of(state)) == 0)


@inline
def _append(moves: Pointer, count: int, move: int, targets: int) -> int:
    while targets:
        moves[count] = move | lowest_bit(targets)
        count, targets = count + 1, targets & targets - 1
    return count


@implements(game_hooks.list_in_order, *STATES)
def list_in_order(state: State, moves: Pointer) -> int:
    """Seat 2's view has the colours in reverse, and its left on the right."""
    board, count = board_of(state), int64(0)
    is_second = board.flags & SECOND_SEAT != 0
    first, end = movable_colours(board)
    for step in range(end - first):
        colour = select(is_second, end - 1 - step, first + step)
        move, reached = move_from(board, colour), slides(board, colour)
        for side in range(3):
            line = line_ahead(byte_of(board.own, colour), select(is_second, 2 - side, side))
            count = _append(moves, count, move, reached & line)
        count = _append(moves, count, move, push_target(board, colour))
    if count == 0:
        moves[0] = move_from(board, first) | byte_of(board.own, first)
    return max(count, 1)


@implements(game_hooks.is_quiet, *STATES)
def is_quiet(state: State) -> bool:
    board = board_of(state)
    return slides(board, board.forced) & GOAL_ROW == 0


@implements(game_hooks.canonical_key, *STATES)
def canonical_key(state: State) -> int:
    board = board_of(state)
    image = Board(
        reverse_bytes(board.own) ^ 7 * EACH_BYTE,
        reverse_bytes(board.rival) ^ 7 * EACH_BYTE,
        board.occupied,  # No key reads it.
        select(board.flags & FREE_CHOICE != 0, board.forced, 7 - board.forced),
        board.flags,
        reverse_bytes(board.own_ranks),
        reverse_bytes(board.rival_ranks),
    )
    return min(hooks.key(state), hooks.key(image))
