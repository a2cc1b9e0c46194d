"""The scored search: fail-soft principal variation search, with quiescence.

Inside a node, values are for the mover's team and distances count from that node. A `sign` is 1
when the searched seat is to move and -1 otherwise. A seat may move twice running, and two rivals
may follow each other, so each call is told its caller's sign and answers in the caller's terms.

With three seats the search is paranoid: both rivals play against the searched seat. In truth they
also fight each other, so at each of their turns the search believes only a share of what they gain
over the static estimate. Proved values count in full, and so do captures beyond the horizon. This
discount never reverses the order of two values, so alpha-beta remains exact.
"""

from plyworks_engine.native.bits import int64, select
from plyworks_engine.native.jit import compiled, inline, recursive
from plyworks_engine.native.pointers import Pointer, advance
from plyworks_engine.search import hooks, transposition
from plyworks_engine.search.budget import must_halt
from plyworks_engine.search.evaluation import appraise, estimate, in_usual_spreads
from plyworks_engine.search.hooks import MOVE_BITS, MOVE_MASK, ONGOING, SKIP, WHOLE, State
from plyworks_engine.search.layout import (
    HALTED,
    HUB,
    KILLERS,
    LINE_LENGTHS,
    LINES,
    MAX_PLY,
    NODES,
    ROOT_COUNT,
    SALT,
    SEAT,
)
from plyworks_engine.search.ordering import (
    add_history_ranks,
    history_of,
    next_move,
    next_of_many,
    update_history,
)
from plyworks_engine.search.parallel import abdada, entries, refutations
from plyworks_engine.values.scores import INFINITY, PROVED, WIN

_SHALLOWEST_SHARED = 4  # A shallower subtree is over before a teammate could help with it.
_SHALLOWEST_ASPIRING = 4  # Before that, scores swing too far.
_DEFERRED = -1

# How much of a node's move list has been written.
_HINT_ONLY, _LIKELY_MOVES, _ALL_MOVES = range(3)


@inline
def _sign(state: State, memory: Pointer) -> int:
    return select(hooks.mover(state) == memory[SEAT], 1, -1)


@inline
def _excess(score: int) -> int:
    """1 for a win at a known distance, -1 for such a loss, else 0."""
    return int64(score > PROVED) - int64(score < -PROVED)


@inline
def _for_caller(value: int, turn: int) -> int:
    """`turn` is -1 if the caller is on the other team, else 1."""
    return turn * (value - _excess(value))


@inline
def _own_window(alpha: int, beta: int, turn: int) -> tuple[int, int]:
    alpha, beta = alpha + _excess(alpha), beta + _excess(beta)
    return select(turn > 0, alpha, -beta), select(turn > 0, beta, -alpha)


@inline
def _record_line(memory: Pointer, ply: int, move: int) -> None:
    line = advance(memory, LINES + ply * MAX_PLY)
    length = memory[LINE_LENGTHS + ply + 1]
    line[0] = move
    for step in range(length):
        line[step + 1] = line[MAX_PLY + step]
    memory[LINE_LENGTHS + ply] = length + 1


@compiled
def _claim(memory: Pointer, level: int, move: int, depth: int, left: int, ticket: int) -> int:
    """The depth to search the move to now, or _DEFERRED. A teammate may have found `left` short."""
    if left == depth - 1 or abdada.is_claimed(memory, level, abdada.unreduced(move)):
        move, left = abdada.unreduced(move), depth - 1
    return select(abdada.claim(memory, level, move, left, ticket), left, _DEFERRED)


@recursive
def _quiesce(
    state: State, memory: Pointer, moves: Pointer, best: int, alpha: int, beta: int
) -> int:
    """An unfinished state's value for its mover, who gets `best` by declining every capture."""
    sign = _sign(state, memory)
    if best >= beta or _excess(best) != 0:
        return best
    count = hooks.list_captures(state, moves)
    for place in range(count):
        child = hooks.play(state, next_move(moves, place, count))
        memory[NODES] += 1
        outcome = hooks.result(child, memory[SEAT])
        if outcome != ONGOING:
            value = _for_caller(outcome or hooks.draw_score(child), sign)
        else:
            turn = sign * _sign(child, memory)
            low, high = _own_window(max(alpha, best), beta, turn)
            rest = advance(moves, count)
            value = turn * sign * estimate(child, memory, rest)
            value = _for_caller(_quiesce(child, memory, rest, value, low, high), turn)
        best = max(best, value)
        if best >= beta:
            break
    return best


@inline
def search(
    state: State,
    memory: Pointer,
    moves: Pointer,
    sign: int,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    """The root's value for its mover, over its moves in the order given. `ply` is 0.

    It tries an aspiration window first, and opens the side on which the value falls outside.
    If it halts, the value and the line are those of the best finished move.
    """
    low, high = _first_window(state, memory, moves, depth, alpha, beta)
    at_least, its_length = int64(0), int64(0)
    while True:
        value = _search(state, memory, moves, sign, ply, depth, low, high)
        is_low, is_high = alpha < low and value <= low, high < beta and value >= high
        if memory[HALTED]:
            if its_length and not memory[LINE_LENGTHS]:
                value, memory[LINE_LENGTHS] = at_least, its_length
            elif is_low:  # Upper bounds do not say which move is best.
                memory[LINE_LENGTHS] = 0
            return value
        if is_low:
            low, its_length = alpha, 0
        elif is_high:
            high, at_least, its_length = beta, value, memory[LINE_LENGTHS]
            _put_first(moves, memory[ROOT_COUNT], memory[LINES])
        else:
            return value


@inline
def _first_window(
    state: State, memory: Pointer, moves: Pointer, depth: int, alpha: int, beta: int
) -> tuple[int, int]:
    """Narrower than an open one, if the table has an estimate for the root's first move."""
    width = hooks.aspiration(state)
    if width and depth >= _SHALLOWEST_ASPIRING and beta - alpha == 2 * INFINITY:
        entry = transposition.probe(memory, hooks.key(state) ^ memory[SALT])
        last = transposition.closing_score(entry, 0, -INFINITY, -INFINITY)
        is_for_first = entry & MOVE_MASK == next_move(moves, 0, memory[ROOT_COUNT])
        if is_for_first and abs(last) + width < PROVED:
            return last - width, last + width
    return alpha, beta


@inline
def _put_first(moves: Pointer, count: int, move: int) -> None:
    """The list's first entry must be its best."""
    above_all = hooks.ranked(move, (moves[0] >> MOVE_BITS) + 1)
    for place in range(count):
        moves[place] = select(moves[place] & MOVE_MASK == move, above_all, moves[place])


@recursive
def _search(
    state: State,
    memory: Pointer,
    moves: Pointer,
    caller_sign: int,
    ply: int,
    depth: int,
    alpha: int,
    beta: int,
) -> int:
    """The state's value as its caller sees it, one ply earlier. The root has no caller."""
    memory[NODES] += 1
    memory[LINE_LENGTHS + ply] = 0
    outcome = hooks.result(state, memory[SEAT])
    if outcome != ONGOING:
        return _for_caller(outcome or hooks.draw_score(state), caller_sign)
    sign = _sign(state, memory)
    turn = sign * caller_sign
    is_root, is_pv = ply == 0, beta - alpha > 1
    if not is_root:
        alpha, beta = _own_window(alpha, beta, turn)

    # 1. Stop at the horizon, or where the window asks for more than a win in one.
    if depth <= 0:
        value = _quiesce(state, memory, moves, sign * estimate(state, memory, moves), alpha, beta)
        return value if is_root else _for_caller(value, turn)
    if not is_root and (alpha >= WIN - 1 or beta <= 1 - WIN):
        return _for_caller(select(alpha > 0, WIN - 1, 1 - WIN), turn)

    # 2. Ask the table, and then the estimate. A PV node must rebuild its line.
    key, hint, lead = hooks.key(state) ^ memory[SALT], int64(0), int64(0)
    guess, spread, share = int64(0), int64(0), int64(WHOLE)
    if hooks.is_selective(state):
        transposition.prefetch_bucket(memory, key)  # It arrives while the network works.
        room = advance(moves, select(is_root, memory[ROOT_COUNT], 0))
        guess, spread = appraise(state, key, memory, room)
        guess *= sign
        if sign < 0 and hooks.paranoia(state) < WHOLE and abs(guess) < PROVED:
            share = hooks.paranoia(state)
            alpha = most_believed_as(alpha, guess, share)
            beta = max(most_believed_as(beta - 1, guess, share), alpha) + 1
    if not is_root:
        entry = transposition.probe(memory, key)
        value, hint = transposition.closing_score(entry, depth, alpha, beta), entry & MOVE_MASK
        if value != INFINITY and not is_pv:
            return _for_caller(believed(value, guess, share), turn)
        if hooks.is_selective(state) and abs(alpha) < PROVED:
            lead = in_usual_spreads(guess - alpha, spread)
            if lead > hooks.margin(state, depth) and not is_pv:
                return _for_caller((guess + beta) >> 1, turn)
            if -lead > hooks.shortfall(state, depth) and not is_pv:
                value = _quiesce(state, memory, moves, guess, alpha, beta)
                return _for_caller(believed(value, guess, share), turn)

    # 3. List the moves. A selective search does so in stages, since it seldom needs them all.
    history, killer = history_of(memory, sign > 0), memory[KILLERS + ply]
    stage = int64(_ALL_MOVES)
    if is_root:
        count = memory[ROOT_COUNT]
    elif hooks.is_selective(state):
        moves[0], count, stage = hint, int64(hint != 0), int64(_HINT_ONLY)
    else:
        count = hooks.list_tries(state, moves, depth)
        add_history_ranks(state, history, moves, count, hint, killer)

    level = int64(0)
    if depth >= _SHALLOWEST_SHARED and memory[HUB]:
        kind = select(is_root or is_pv, abdada.UNWATCHED, abdada.SCORED)
        level = abdada.open_level(memory, kind, key, depth, alpha, beta)

    # 4. Try each: reduced, then with a null window, then in full, for as long as it looks best.
    # Moves are left out only once one is known not to lose, so a loss is always a proof.
    best, best_move, floor = int64(-INFINITY), hint, alpha
    dealt, place, started = int64(0), int64(0), memory[NODES]
    while best < beta:
        if dealt >= count and not abdada.has_deferred(memory, level):
            if not hooks.is_selective(state) or stage == _ALL_MOVES:
                break
            if stage == _HINT_ONLY:
                count = hooks.list_likely_tries(state, moves, depth)
                add_history_ranks(state, history, moves, count, hint, killer)
                dealt = int64(hint != 0 and next_of_many(moves, 0, count) == hint)
            elif best < -PROVED:
                listed, count = count, hooks.list_tries(state, moves, depth)
                dealt = select(count == listed, count, 0)
            stage += 1
            continue
        if dealt > 0 and must_halt(memory):
            break
        if dealt < count:
            place, cut = dealt, int64(0)
            if hooks.is_selective(state):
                move = next_of_many(moves, place, count)
            else:
                move = next_move(moves, place, count)
            if hooks.is_selective(state) and place > 0:
                entry = move if is_root else moves[place]
                cut = hooks.reduction(state, entry, depth, place, is_pv, lead)
            if cut >= SKIP and best > -PROVED and not is_root:
                dealt, stage = count, int64(_ALL_MOVES)
                continue
            dealt, ticket = place + 1, abdada.ticket_for(place, cut)
        else:
            ticket = abdada.next_deferred(memory, level)
            place, cut = abdada.place_and_cut(ticket)
            move = moves[place] & MOVE_MASK
        left = max(depth - 1 - (cut & SKIP - 1), 0)
        is_shared, before = level != 0 and place > 0, memory[NODES]
        if is_shared:
            value = refutations.recall(memory, abdada.key_for(memory, level, move))
            if value <= floor:
                best = max(best, value)
                continue
            left = _claim(memory, level, move, depth, left, ticket)
            if left == _DEFERRED:
                continue
        child, rest = hooks.play(state, move), advance(moves, count)
        ceiling = beta if place == 0 else floor + 1
        while left != _DEFERRED:
            value = _search(child, memory, rest, sign, ply + 1, left, floor, ceiling)
            if is_shared:  # If it is searched with a wider window, it looks best: all should help.
                abdada.release(memory, level)
            if value <= floor or memory[HALTED]:
                break
            if left < depth - 1:
                left = depth - 1
                if is_shared:  # Most such moves fail in the end, so one member is enough.
                    left = _claim(memory, level, move, depth, left, abdada.ticket_for(place, 0))
            elif ceiling <= value < beta:
                ceiling = beta
            else:
                break
        if left == _DEFERRED:
            continue
        if memory[HALTED]:
            break
        if is_shared and value <= floor:
            key_of_move = abdada.key_for(memory, level, move)
            refutations.tell(memory, key_of_move, value, memory[NODES] - before)
        if value > best:
            best = value
            if is_root or is_pv:
                _record_line(memory, ply, move)
            if value > floor:
                floor, best_move = value, move

    # 5. Learn from it. A root may have had only some of its moves, so it gives no upper bound.
    settlement = abdada.close_level(memory, level)
    if settlement:
        value = transposition.closing_score(settlement, depth, alpha, beta)
        return _for_caller(believed(value, guess, share), turn)
    if best >= beta:
        memory[KILLERS + ply] = best_move
        update_history(state, history, moves, place, depth)
    if not memory[HALTED] and (best > alpha or not is_root):
        entry = transposition.scored(
            best, depth, best > alpha, best < beta and not is_root, best_move
        )
        entries.share(memory, entries.FINDING, key, entry, memory[NODES] - started)
    best = believed(best, guess, share)
    return best if is_root else _for_caller(best, turn)


@inline
def believed(value: int, estimate: int, share: int) -> int:
    """A rival's value, with only `share` percent of its gain over the estimate counted."""
    if share < WHOLE and estimate < value < PROVED:
        return estimate + (value - estimate) * share // WHOLE
    return value


@inline
def most_believed_as(bound: int, estimate: int, share: int) -> int:
    """The greatest value that is believed to be at most the bound."""
    if estimate <= bound < PROVED:
        return min(estimate + ((bound - estimate + 1) * WHOLE - 1) // share, PROVED - 1)
    return bound
