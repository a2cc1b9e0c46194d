"""The proof search: depth-first proof-number search (df-pn), with or without a horizon.

It asks whether the attacker can force its TARGET within `depth` plies, which may be ANY_LENGTH.
A node has two numbers, both for the mover's team: the work thought to be needed to show that it
gets its way, and that it does not. A settled node also has a distance, as in the exact search. The
two searches share their table entries, so a result serves every horizon that it decides.
No game here can repeat a position, so a result never depends on the path to it.
"""

from plyworks_engine.native.bits import int64, mix, select
from plyworks_engine.native.jit import compiled, inline, recursive
from plyworks_engine.native.pointers import Pointer, advance
from plyworks_engine.search import hooks, transposition
from plyworks_engine.search.budget import must_halt
from plyworks_engine.search.hooks import (
    ANY_LENGTH,
    MAX_MOVES,
    MOVE_BITS,
    MOVE_MASK,
    NEVER,
    ONGOING,
    SETTLED,
    UNSETTLED,
    State,
)
from plyworks_engine.search.layout import (
    HALTED,
    HUB,
    LINE_LENGTHS,
    LINES,
    NODES,
    SALT,
    SEAT,
    TARGET,
    TEAMMATES_ACTIVE,
)
from plyworks_engine.search.ordering import history_of, history_score, nudge_history
from plyworks_engine.search.parallel import abdada, entries
from plyworks_engine.search.transposition import LARGEST_NUMBER

# A frame is four arrays, each with a word for every move: the moves, their win numbers, their loss
# numbers and their keys. Above each move lie this flag and, once it is settled, its distance.
SAME_TEAM = 1 << MOVE_BITS
DISTANCE_SHIFT = MOVE_BITS + 1

_PLACE_BITS = (MAX_MOVES - 1).bit_length()
_CHILDREN_TO_A_NODE = 2  # For the budget, so that a node costs about what it does in any search.
_EPSILON = 8  # The 1 + ε trick, in sixteenths: how far a child may fall behind the next.
# What a win number is multiplied by while a teammate works on its move, in sixteenths too.
_CROWDING_IF_WON, _CROWDING_IF_LOST = 24, 64
_LEAST_SHARED_NODES = 256
_UNLIKELY = 1 << 10  # As a first number.
_NEAR_THE_HORIZON = 4  # Plies above `shallowest_stored`, beyond which `settle` seldom helps.
_HISTORY_WEIGHT = 64  # Of each settled node.
_HISTORY_SHIFT = 9  # The best history halves a first number, and the worst doubles it.


@inline
def is_attacking(state: State, memory: Pointer) -> bool:
    return (hooks.mover(state) == memory[SEAT]) == (memory[TARGET] > 0)


@inline
def depth_below(depth: int) -> int:
    return depth - (depth < ANY_LENGTH)


@inline
def _settled(attacking: bool, depth: int, distance: int) -> tuple[int, int, int]:
    loss = select((distance <= depth) == attacking, SETTLED, 0)
    return SETTLED - loss, loss, distance


@inline
def _first_numbers(state: State, memory: Pointer, depth: int) -> tuple[int, int, int]:
    attacking = is_attacking(state, memory)
    outcome = hooks.result(state, memory[SEAT])
    if outcome != ONGOING:
        return _settled(attacking, depth, select(outcome == memory[TARGET], 0, NEVER))
    if depth <= 0:
        return _settled(attacking, depth, int64(1))
    win, loss = hooks.first_numbers(state, attacking)
    if select(attacking, loss, win) == 0:
        return _settled(attacking, depth, int64(NEVER))
    is_certain = win == 0 or loss == 0
    if is_certain or depth <= hooks.shallowest_stored(state) + _NEAR_THE_HORIZON:
        distance = hooks.settle(state, attacking, depth)
        if distance != UNSETTLED:
            return _settled(attacking, depth, int64(distance))
    if is_certain and depth == ANY_LENGTH:
        return _settled(attacking, depth, int64(ANY_LENGTH))
    # A certain win that may come too late is still the first thing to try.
    if is_certain:
        return select(win == 0, 1, _UNLIKELY), select(win == 0, _UNLIKELY, 1), int64(0)
    return int64(win), int64(loss), int64(0)


@inline
def _recall(entry: int, attacking: bool, depth: int) -> tuple[int, int, int]:
    """Both numbers are 0 if the entry has none, and does not decide this depth."""
    least, most = transposition.bounds(entry)
    if least > depth or most <= depth:
        return _settled(attacking, depth, select(least > depth, least, most))
    win, loss = transposition.numbers(entry)
    return win, loss, int64(0)


@inline
def _note(frame: Pointer, count: int, place: int, found: tuple[int, int, int]) -> None:
    """Takes a child's numbers, which are for its own mover's team."""
    win, loss, distance = found
    same_team = frame[place] & SAME_TEAM != 0
    frame[place] = frame[place] & (1 << DISTANCE_SHIFT) - 1 | distance << DISTANCE_SHIFT
    frame[count + place] = select(same_team, win, loss)
    frame[2 * count + place] = select(same_team, loss, win)


@inline
def _scaled(number: int, sixteenths: int) -> int:
    """About the number times 2 to the power of 4 + `sixteenths` / 16."""
    power = sixteenths + 16
    return min(number * (16 + (power & 15)) << (power >> 4) >> 1, LARGEST_NUMBER)


@inline
def _expand(state: State, memory: Pointer, frame: Pointer, count: int, depth: int) -> bool:
    """Numbers each move for this state's team. Returns whether the table knew of any."""
    wins, losses, keys = advance(frame, count), advance(frame, 2 * count), advance(frame, 3 * count)
    attacking = is_attacking(state, memory)
    history, is_won = history_of(memory, attacking), False
    for place in range(count):
        move = frame[place] & MOVE_MASK
        if is_won:
            frame[place], wins[place], losses[place], keys[place] = move, LARGEST_NUMBER, 1, 0
            continue
        child = hooks.play(state, move)
        keys[place] = hooks.key(child) ^ memory[SALT]
        transposition.prefetch_bucket(memory, keys[place])
        frame[place] = move | select(is_attacking(child, memory) == attacking, SAME_TEAM, 0)
        _note(frame, count, place, _first_numbers(child, memory, depth_below(depth)))
        win, loss = wins[place], losses[place]
        is_won = win == 0
        if win and loss:
            lean = history_score(state, history, move) >> _HISTORY_SHIFT
            wins[place], losses[place] = _scaled(win, -lean), _scaled(loss, lean)
    memory[NODES] += 1 + count // _CHILDREN_TO_A_NODE
    return not is_won and _catch_up(memory, frame, count, attacking, depth)


@inline
def _catch_up(memory: Pointer, frame: Pointer, count: int, attacking: bool, depth: int) -> bool:
    """Takes in what the table knows of the unsettled moves. Returns whether it knew of any."""
    known = 0
    for place in range(count):
        if frame[count + place] and frame[2 * count + place]:
            entry = transposition.probe(memory, frame[3 * count + place])
            child_attacks = attacking == (frame[place] & SAME_TEAM != 0)
            found = _recall(entry, child_attacks, depth_below(depth))
            if found[0] | found[1]:
                _note(frame, count, place, found)
                known = 1
    return known != 0


@inline
def _survey(wins: Pointer, losses: Pointer, count: int) -> tuple[int, int, int]:
    """The most promising move's place, the next one's win number, and the node's loss number."""
    best = second = SETTLED << _PLACE_BITS
    total = 0
    for place in range(count):
        candidate = wins[place] << _PLACE_BITS | place
        second = min(second, max(best, candidate))
        best = min(best, candidate)
        total += losses[place]
    loss = select(best < MAX_MOVES, SETTLED, min(total, LARGEST_NUMBER))
    return best & (MAX_MOVES - 1), second >> _PLACE_BITS, loss


@compiled
def _survey_apart(
    memory: Pointer, frame: Pointer, count: int, win_limit: int, looks_lost: bool
) -> tuple[int, int]:
    """As `_survey`, but a move that is a teammate's counts as less promising than it is.

    Where the mover looks lost, every move will need its proof, so spreading out wastes nothing.
    """
    wins, keys = advance(frame, count), advance(frame, 3 * count)
    crowding = select(looks_lost, _CROWDING_IF_LOST, _CROWDING_IF_WON)
    best = second = SETTLED << _PLACE_BITS
    for place in range(count):
        win = wins[place]
        if win < win_limit:
            if abdada.is_marked(memory, keys[place]):
                win = min((win * crowding >> 4) + 1, LARGEST_NUMBER)
            second = min(second, max(best, win << _PLACE_BITS | place))
            best = min(best, win << _PLACE_BITS | place)
    return best & (MAX_MOVES - 1), second >> _PLACE_BITS


@inline
def _decisive_place(frame: Pointer, count: int, attacking: bool, win: int) -> int:
    """Of a settled node's moves with its result, the attacker's quickest or the defender's last."""
    sign, best = select(attacking, 1, -1), NEVER + 1 << _PLACE_BITS
    for place in range(count):
        candidate = sign * (frame[place] >> DISTANCE_SHIFT) << _PLACE_BITS | place
        best = select(frame[count + place] == win, min(best, candidate), best)
    return best & (MAX_MOVES - 1)


@inline
def _total_cost(memory: Pointer, key: int, before: int, spent: int) -> int:
    """The table keeps only a cost's logarithm, so a short visit doubles it by chance (Morris)."""
    is_doubled = spent < before and mix(key, memory[NODES]) & (before - 1) < spent
    return select(is_doubled, 2 * before, before + spent)


@recursive
def prove(
    state: State,
    memory: Pointer,
    frame: Pointer,
    given: int,
    depth: int,
    win_limit: int,
    loss_limit: int,
) -> tuple[int, int, int]:
    """Works on an unfinished state until one of its numbers reaches its limit.

    It returns both numbers and the distance. If `given` is not 0, the frame already holds that many
    moves, and only those are searched.
    """
    # 1. Answer from the table, or number the moves.
    started, attacking = memory[NODES], is_attacking(state, memory)
    key = hooks.key(state) ^ memory[SALT]
    entry, cost = transposition.probe_with_cost(memory, key)
    win, loss, distance = _recall(entry, attacking, depth)
    if not given and (win >= win_limit or loss >= loss_limit):
        return win, loss, distance
    count = given if given else hooks.list_tries(state, frame, 0)
    wins, losses, keys = advance(frame, count), advance(frame, 2 * count), advance(frame, 3 * count)
    may_halt = not _expand(state, memory, frame, count, depth) and not given

    # 2. Work on the most promising move, until it falls behind the next.
    level = int64(0)
    while True:
        is_shared = (
            memory[TEAMMATES_ACTIVE] > 0
            and (given != 0 or cost + memory[NODES] - started >= _LEAST_SHARED_NODES)
            and memory[HUB] != 0
        )
        if is_shared:
            _catch_up(memory, frame, count, attacking, depth)
        place, second, loss = _survey(wins, losses, count)
        win = wins[place]
        if win >= win_limit or loss >= loss_limit or (may_halt and must_halt(memory)):
            break
        if is_shared and not level:
            kind = select(given != 0, abdada.UNWATCHED, abdada.EXACT)
            level = abdada.open_level(memory, kind, key, depth, int64(0), int64(0))
        if is_shared and level:
            place, second = _survey_apart(memory, frame, count, win_limit, win > loss)
            if not abdada.is_marked(memory, keys[place]):
                abdada.set_mark(memory, level, keys[place])
        child_win_limit = min(win_limit, second + 1 + (second * _EPSILON >> 4))
        child_loss_limit = select(loss_limit < SETTLED, loss_limit - loss + losses[place], SETTLED)
        same_team = frame[place] & SAME_TEAM != 0
        found = prove(
            hooks.play(state, frame[place] & MOVE_MASK),
            memory,
            advance(keys, count),
            int64(0),
            depth_below(depth),
            select(same_team, child_win_limit, child_loss_limit),
            select(same_team, child_loss_limit, child_win_limit),
        )
        _note(frame, count, place, found)
        may_halt = True
        if level:
            abdada.release(memory, level)

    # 3. Store the result, unless a teammate has settled the node meanwhile.
    if memory[HUB]:
        entry = abdada.close_level(memory, level)
        entry = entry if entry else transposition.probe(memory, key)
        found = _recall(entry, attacking, depth)
        if not given and max(found[0], found[1]) == SETTLED:
            return found
    least, most = transposition.bounds(entry)
    cost = _total_cost(memory, key, cost, memory[NODES] - started)
    if win and loss:
        if not given:
            entry = transposition.bounded(least, most, transposition.numbered(win, loss))
            entries.share(memory, entries.GUESS, key, entry, cost)
        return win, loss, int64(0)
    place = _decisive_place(frame, count, attacking, win)
    distance, move = frame[place] >> DISTANCE_SHIFT, frame[place] & MOVE_MASK
    distance += distance < ANY_LENGTH
    if win == 0:
        _credit(state, memory, frame, count)
    if win == 0 or not given:
        least = select(distance > depth, max(least, distance), least)
        most = select(distance > depth, most, min(most, distance))
        entries.share(memory, entries.FINDING, key, transposition.bounded(least, most, move), cost)
    return win, loss, distance


@inline
def _credit(state: State, memory: Pointer, frame: Pointer, count: int) -> None:
    """Moves that have often won get smaller first numbers than those that were passed over."""
    history = history_of(memory, is_attacking(state, memory))
    for place in range(count if count > 1 else 0):
        if frame[2 * count + place]:
            has_won = frame[count + place] == 0
            nudge_history(state, history, frame[place] & MOVE_MASK, has_won, _HISTORY_WEIGHT)


@compiled
def number_moves(state: State, memory: Pointer, frame: Pointer, given: int, depth: int) -> int:
    """Fills a frame from the table, without a search, and returns how many moves it has."""
    count, nodes = given if given else hooks.list_tries(state, frame, 0), memory[NODES]
    _expand(state, memory, frame, count, depth)
    memory[NODES] = nodes
    return count


@compiled
def trace_proof(state: State, memory: Pointer, frame: Pointer, move: int, plies: int) -> None:
    """Writes a line that begins with `move` and keeps the result.

    If the exact `plies` are given, it is the best line. Else it goes as far as the table knows.
    """
    length = 0
    while move:
        memory[LINES + length] = move
        length += 1
        state, plies = hooks.play(state, move), depth_below(plies)
        if hooks.result(state, memory[SEAT]) != ONGOING:
            break
        attacking = is_attacking(state, memory)
        count = number_moves(state, memory, frame, int64(0), plies)
        if plies < ANY_LENGTH:
            # The attacker needs a move that wins in time, and the defender one that lasts so long.
            depth = plies if attacking else plies - 1
            prove(state, memory, frame, count, depth, int64(SETTLED), int64(SETTLED))
        place, _, loss = _survey(advance(frame, count), advance(frame, 2 * count), count)
        is_known = (loss == 0 or loss == SETTLED) and not memory[HALTED]
        move = frame[place] & MOVE_MASK if is_known else 0
    memory[LINE_LENGTHS] = length
