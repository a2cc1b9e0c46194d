"""The same game for the compiled searches. The first six hooks are needed.

`list_inputs` lets it be trained, and the rest add speed.
"""

from four_in_a_row.bitboards import (
    CANNOT_WIN,
    NOTHING,
    WON,
    State,
    below,
    cells,
    count_begun_lines,
    count_lines,
    encode,
    follow_up,
    has_four,
    playable,
    safe_cells,
    threats,
)
from four_in_a_row.referee import Board
from plyworks_engine.kernel import (
    NEVER,
    ONGOING,
    SETTLED,
    UNSETTLED,
    WIN,
    Kernel,
    Pointer,
    count_bits,
    hooks,
    implements,
    inline,
    lowest_bit,
    mix,
    ranked,
    select,
)

# A move is, from the low bits: its cell, that cell's mirror image, and a set bit.
_CELL_BITS = 6
_CELL_MASK = 63
_MARK = 1 << 2 * _CELL_BITS


def write_move(board: Board, move: int) -> str:
    return str((move & _CELL_MASK) // (board.game.height + 1) + 1)


KERNEL = Kernel((State,), encode, write_move, has_draws=True)


@inline
def _move(state: State, column: int, options: int) -> int:
    """The move into a column, or 0 if none of the options lies there."""
    row = lowest_bit(options >> column * state.step)
    mirrored = (state.width - 1 - column) * state.step + row
    return select(row < state.step, _MARK | mirrored << _CELL_BITS | column * state.step + row, 0)


@implements(hooks.mover, State)
def mover(state: State) -> int:
    return state.seat


@implements(hooks.result, State)
def result(state: State, seat: int) -> int:
    if state.left > 0:
        return ONGOING
    return select(state.left == WON, select(seat == state.seat, -WIN, WIN), 0)


@implements(hooks.key, State)
def key(state: State) -> int:
    """A mirror image has the same value, so it shares the key."""
    return mix(min(state.code, state.mirror_code), state.feet)


@implements(hooks.list_moves, State)
def list_moves(state: State, moves: Pointer) -> int:
    count, options = 0, playable(state)
    for column in range(state.width):
        moves[count] = _move(state, column, options)
        count += moves[count] != 0
    return count


@implements(hooks.play, State)
def play(state: State, move: int) -> State:
    cell, mirrored = move & _CELL_MASK, move >> _CELL_BITS & _CELL_MASK
    return State(
        state.own ^ state.taken,
        state.taken | 1 << cell,
        state.rival_threats,
        threats(state.own | 1 << cell, state.step) & cells(state),
        state.code + (state.seat << cell),
        state.mirror_code + (state.seat << mirrored),
        select(state.own_threats >> cell & 1 != 0, WON, state.left - 1),
        3 - state.seat,
        cell,
        state.step,
        state.width,
        state.feet,
        state.uppers,
    )


@inline
def _own_rows(state: State) -> int:
    """The cells that fall to the mover when the board fills up column by column."""
    return select(state.left & 1 == 1, state.uppers, ~state.uppers)


@inline
def _count_threats(state: State) -> tuple[int, int, int]:
    """The mover's, the rival's, and the mover's lead in those that a filling board hands over."""
    empty = cells(state) & ~state.taken
    own, rival = state.own_threats & empty, state.rival_threats & empty
    own, rival = own & below(state, rival), rival & below(state, own)
    timely = count_bits(own & _own_rows(state)) - count_bits(rival & ~_own_rows(state))
    return count_bits(own), count_bits(rival), timely


@implements(hooks.evaluate, State)
def evaluate(state: State, seat: int) -> int:
    value = WIN - 1
    if not state.own_threats & playable(state):
        own, rival, timely = _count_threats(state)
        value, inner = 20 * (own - rival + 2 * timely), cells(state)
        while inner:  # A disc counts once for each column between it and the nearer edge.
            inner &= inner << state.step & inner >> state.step
            value += 3 * (2 * count_bits(inner & state.own) - count_bits(inner & state.taken))
    return select(seat == state.seat, value, -value)


@implements(hooks.list_inputs, State)
def list_inputs(state: State, seat: int, found: Pointer) -> int:
    """Whose turn it is, each side's discs, and the empty cells that would give each side four."""
    empty, count = cells(state) & ~state.taken, 1
    found[0] = seat - 1
    discs = state.own, state.own ^ state.taken
    for plane, marked in enumerate(
        (*discs, state.own_threats & empty, state.rival_threats & empty)
    ):
        while marked:
            found[count] = 2 + 64 * plane + lowest_bit(marked)
            count, marked = count + 1, marked & marked - 1
    return count


@implements(hooks.list_tries, State)
def list_tries(state: State, moves: Pointer, depth: int) -> int:
    """A win, or else the moves that do not lose at once: those that make most threats first."""
    now = playable(state)
    wins = state.own_threats & now
    options = wins & -wins if wins else safe_cells(state)
    options = options if options else now & -now
    is_symmetric = state.code == state.mirror_code
    count, empty = 0, cells(state) & ~state.taken
    for column in range((state.width + 1) // 2 if is_symmetric else state.width):
        move = _move(state, column, options)
        if move:
            rank = -abs(2 * column + 1 - state.width)
            if depth:
                made = threats(state.own | 1 << (move & _CELL_MASK), state.step) & empty
                rank = 56 * rank + 256 * count_bits(made)
            moves[count] = ranked(move, rank)
            count += 1
    return count


@implements(hooks.history_slots, State)
def history_slots(state: State, move: int) -> tuple[int, int]:
    """The cell, and the cell as an answer to the last move."""
    return move & _CELL_MASK, state.last + 1 << _CELL_BITS | move & _CELL_MASK


@inline
def _after_forced_moves(state: State) -> tuple[State, int]:
    """Plays on while the mover has only one move that does not lose at once. Counts those moves."""
    plies, safe = 0, safe_cells(state)
    while count_bits(safe) == 1 and not state.own_threats & playable(state):
        state, plies = play(state, lowest_bit(safe)), plies + 1  # Its mirror image is not needed.
        safe = safe_cells(state)
    return state, plies


@inline
def _distance(state: State, attacking: bool) -> int:
    """The most plies that the attacker needs, NEVER, or UNSETTLED."""
    if state.own_threats & playable(state):
        return select(attacking, 1, NEVER)
    if not safe_cells(state):
        return select(attacking or state.left == 0, NEVER, 2)
    shown = follow_up(state)
    if attacking and shown != NOTHING:
        return NEVER
    if shown > CANNOT_WIN:
        return shown
    defender = select(attacking, state.own ^ state.taken, state.own)
    return select(has_four(state, cells(state) ^ defender), UNSETTLED, NEVER)


@implements(hooks.settle, State)
def settle(state: State, attacking: bool, depth: int) -> int:
    state, plies = _after_forced_moves(state)
    attacking = attacking != (plies & 1 == 1)
    distance = _distance(state, attacking)
    if distance == NEVER:
        return NEVER
    if distance != UNSETTLED and (plies + distance <= depth or distance <= 2):
        return plies + distance
    soonest = plies + select(attacking, 3, 4)
    return select(depth < soonest, soonest, UNSETTLED)


@implements(hooks.first_numbers, State)
def first_numbers(state: State, attacking: bool) -> tuple[int, int]:
    state, plies = _after_forced_moves(state)
    has_turned = plies & 1 == 1
    win, loss = _numbers(state, attacking != has_turned)
    return select(has_turned, loss, win), select(has_turned, win, loss)


@inline
def _numbers(state: State, attacking: bool) -> tuple[int, int]:
    distance = _distance(state, attacking)
    if distance != UNSETTLED:
        loss = select((distance < NEVER) == attacking, SETTLED, 0)
        return SETTLED - loss, loss
    # The work grows with the lines that are still open. The weights were found by trial.
    empty, now, rows = cells(state) & ~state.taken, playable(state), _own_rows(state)
    own_lines, rival_lines = count_lines(state, empty, empty)
    own_timely, rival_timely = count_lines(state, empty & rows | now, empty & ~rows | now)
    own_begun, rival_begun = count_begun_lines(state)
    own, rival, timely = _count_threats(state)
    lines = 14 * (own_lines - rival_lines) + 10 * (own_timely - rival_timely)
    lead = 6 * (own - rival + timely) + (lines + 15 * (own_begun - rival_begun) >> 3)
    size = 48 + select(attacking, own_lines, rival_lines)
    lead = max(-size, min(lead, size))
    return _power(size - lead), count_bits(safe_cells(state)) * _power(size + lead)


@inline
def _power(sixteenths: int) -> int:
    """About 2 to that power, and far below SETTLED."""
    sixteenths = min(sixteenths, 320)
    return (16 + (sixteenths & 15)) << (sixteenths >> 4) >> 4
