"""The rules of Kamisado on bitboards. The mover always goes up the board."""

import numpy as np

from plyworks_engine.games.kamisado.board import LINES, SQUARE_COLOURS
from plyworks_engine.games.kamisado.kernel.states import (
    COLOUR_SHIFT,
    FLIP,
    FORFEITS,
    FREE_CHOICE,
    JUST_PUSHED,
    MOVE_MARK,
    OFFICIAL,
    ORIGIN_SHIFT,
    PUSH_COLOUR_SHIFT,
    RANK_MASK,
    SEAT_SHIFT,
    SECOND_SEAT,
    Board,
    PlainState,
    SumoState,
    board_of,
    state_like,
)
from plyworks_engine.kernel import (
    ONGOING,
    WIN,
    Pointer,
    State,
    compiled,
    count_bits,
    hooks,
    implements,
    index,
    inline,
    int64,
    lowest_bit,
    mix,
    reverse_bytes,
    select,
    signed,
)

STATES = (PlainState, SumoState)
GOAL_ROW = signed(0xFF << 56)

EACH_BYTE = 0x0101010101010101
_TURN_SCRAMBLER = 0x5851F42D4C957F2D
_LASTING_FLAGS = SECOND_SEAT | OFFICIAL


def _bitboard(squares: tuple[int, ...]) -> int:
    return signed(sum(1 << square for square in squares))


_COLOURS = np.array(SQUARE_COLOURS, np.int8)
# For each square: its three lines, then the three squares just ahead.
_AHEAD = np.array(
    [
        [*map(_bitboard, lines), _bitboard(tuple(line[0] for line in lines if line))]
        for lines in LINES[0]
    ],
    np.int64,
).ravel()


@inline
def byte_of(word: int, colour: int) -> int:
    return (word >> 8 * colour) & 63


@inline
def colour_at(square: int) -> int:
    return int64(_COLOURS[index(square)])


@inline
def free_ahead(square: int, occupied: int) -> int:
    return int64(_AHEAD[index(4 * square + 3)]) & ~occupied


@inline
def line_ahead(square: int, direction: int) -> int:
    return int64(_AHEAD[index(4 * square + direction)])


@inline
def slides(board: Board, colour: int) -> int:
    """Where the mover's tower can go without pushing."""
    square = byte_of(board.own, colour)
    reached = 0
    for direction in range(3):
        line = line_ahead(square, direction)
        blockers = line & board.occupied
        reached |= line & (blockers - 1) & ~blockers
    rank = byte_of(board.own_ranks, colour) & RANK_MASK
    rows_in_reach = (square >> 3) + 8 - 2 * rank
    return reached & ((1 << 8 * rows_in_reach) - 1) if rows_in_reach < 8 and rank else reached


@inline
def _colour_on(towers: int, square: int) -> int:
    """Which of the towers stands on the square, or 8."""
    differences = towers ^ (square * EACH_BYTE)
    return lowest_bit((differences - EACH_BYTE) & ~differences & (EACH_BYTE << 7)) >> 3


@inline
def pushed_count(board: Board, colour: int) -> int:
    """How many towers the mover's tower would shove, or 0 if it cannot push."""
    rank = byte_of(board.own_ranks, colour) & RANK_MASK
    if rank == 0:
        return 0
    square = byte_of(board.own, colour)
    for count in range(rank + 1):
        square += 8
        if square > 63:
            break
        if not (board.occupied >> square) & 1:
            return count
        other = _colour_on(board.rival, square ^ FLIP)
        if other == 8 or byte_of(board.rival_ranks, other) & RANK_MASK >= rank:
            break
    return 0


@inline
def is_blocked(board: Board) -> bool:
    square = byte_of(board.own, board.forced)
    return free_ahead(square, board.occupied) == 0 and pushed_count(board, board.forced) == 0


@inline
def after_slide(board: Board, colour: int, target: int) -> Board:
    """With the tower's own square as the target, this is a pass."""
    origin = byte_of(board.own, colour)
    return Board(
        board.rival,
        board.own ^ ((origin ^ target) << 8 * colour),
        reverse_bytes(board.occupied ^ (1 << origin) ^ (1 << target)),
        colour_at(target ^ FLIP),
        (board.flags & _LASTING_FLAGS) ^ SECOND_SEAT,
        board.rival_ranks,
        board.own_ranks,
    )


@inline
def after_pass(board: Board) -> Board:
    return after_slide(board, board.forced, byte_of(board.own, board.forced))


@compiled
def _after_push(board: Board, colour: int) -> Board:
    origin = byte_of(board.own, colour)
    last = origin + 8 * pushed_count(board, colour)
    rival = board.rival
    for square in range(origin + 8, last + 8, 8):
        rival -= 8 << 8 * _colour_on(board.rival, square ^ FLIP)
    push = JUST_PUSHED | colour_at((origin + 8) ^ FLIP) << PUSH_COLOUR_SHIFT
    return Board(
        board.own + (8 << 8 * colour),
        rival,
        board.occupied ^ (1 << origin) ^ (1 << (last + 8)),
        colour_at(last + 8),
        (board.flags & _LASTING_FLAGS) | push,
        board.own_ranks,
        board.rival_ranks,
    )


@inline
def is_deadlocked(board: Board) -> bool:
    """For a board whose mover is blocked."""
    passers = 0
    while True:
        board = after_pass(board)
        if not is_blocked(board):
            return False
        passer = 1 << (8 * (board.flags & SECOND_SEAT) + board.forced)
        if passers & passer or not board.flags & OFFICIAL:
            return True
        passers |= passer


@inline
def forfeits(ranks: int, colour: int) -> bool:
    return byte_of(ranks, colour) & FORFEITS != 0


@inline
def can_win_now(board: Board) -> bool:
    reaches_goal = slides(board, board.forced) & GOAL_ROW != 0
    return reaches_goal and not forfeits(board.own_ranks, board.forced)


@inline
def arrived_towers(board: Board) -> int:
    """A bit in the byte of each rival tower that stands on its goal row."""
    return (board.rival + 8 * EACH_BYTE) & (64 * EACH_BYTE)


@inline
def mover_result(board: Board) -> int:
    """WIN or -WIN for the seat to move, or ONGOING."""
    arrived = arrived_towers(board)
    if arrived:
        return WIN if forfeits(board.rival_ranks, lowest_bit(arrived) >> 3) else -WIN
    if not is_blocked(board) or board.flags & FREE_CHOICE or not is_deadlocked(board):
        return ONGOING
    if not board.flags & OFFICIAL:
        return -WIN
    if board.flags & JUST_PUSHED:
        return WIN if forfeits(board.rival_ranks, board.flags >> PUSH_COLOUR_SHIFT) else -WIN
    return -WIN if forfeits(board.own_ranks, board.forced) else WIN


@inline
def move_from(board: Board, colour: int) -> int:
    """A move of this tower, still without its target."""
    seat = (board.flags & SECOND_SEAT) << SEAT_SHIFT
    return MOVE_MARK | colour << COLOUR_SHIFT | seat | byte_of(board.own, colour) << ORIGIN_SHIFT


@inline
def push_target(board: Board, colour: int) -> int:
    """The square that the tower steps to in a push, as a bitboard. Empty if it cannot push."""
    return 256 << byte_of(board.own, colour) if pushed_count(board, colour) else 0


@inline
def movable_colours(board: Board) -> tuple[int, int]:
    """The bounds of a range."""
    return board.forced, select(board.flags & FREE_CHOICE != 0, 8, board.forced + 1)


@implements(hooks.mover, *STATES)
def mover(state: State) -> int:
    return int64((state.flags & SECOND_SEAT) + 1)


@implements(hooks.result, *STATES)
def result(state: State, seat: int) -> int:
    outcome = mover_result(board_of(state))
    return outcome if outcome == ONGOING or hooks.mover(state) == seat else -outcome


@implements(hooks.key, *STATES)
def key(state: State) -> int:
    board = board_of(state)
    turn = (board.flags & (JUST_PUSHED - 1)) << 3 | board.forced
    if board.own_ranks | board.rival_ranks:
        turn = mix(turn, board.own_ranks | board.rival_ranks << 3)
    return mix(board.own, board.rival ^ turn * _TURN_SCRAMBLER)


@implements(hooks.list_moves, *STATES)
def list_moves(state: State, moves: Pointer) -> int:
    board = board_of(state)
    count = 0
    first, end = movable_colours(board)
    for colour in range(first, end):
        targets = slides(board, colour) | push_target(board, colour)
        while targets:
            moves[count] = move_from(board, colour) | lowest_bit(targets)
            count += 1
            targets &= targets - 1
    if count == 0:
        moves[0] = move_from(board, first) | byte_of(board.own, first)
    return max(count, 1)


@implements(hooks.count_moves, *STATES)
def count_moves(state: State, moves: Pointer) -> int:
    board = board_of(state)
    if board.flags & FREE_CHOICE:
        return hooks.list_moves(state, moves)
    return max(count_bits(slides(board, board.forced) | push_target(board, board.forced)), 1)


@inline
def after_move(board: Board, colour: int, target: int) -> Board:
    is_taken = (board.occupied >> target) & 1 and target != byte_of(board.own, colour)
    if board.own_ranks and is_taken:
        return _after_push(board, colour)
    return after_slide(board, colour, target)


@implements(hooks.play, *STATES)
def play(state: State, move: int) -> State:
    return state_like(state, after_move(board_of(state), move >> COLOUR_SHIFT & 7, move & 63))
