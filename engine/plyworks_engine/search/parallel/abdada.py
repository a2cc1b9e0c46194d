"""ABDADA: how the members of a team search one tree and stay out of each other's subtrees.

Every member runs the whole search. When a node is deep enough to share, a member opens it as the
next *level* of its path. All members search that node's first move. A member marks each later move
while it searches it. The others defer a marked move until they have nothing else to do at that
node, and then they search it too. A member leaves a level as soon as the transposition table shows
that a teammate has settled it.

The scored search has a second mark for a move that it searches without a reduction. That one also
tells the others how deep to search it.

Marks never leave a move out, so a mark that is lost, or left by a dead member, is harmless.
"""

from plyworks_engine.native.bits import int64, mix, select, shift_right
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import (
    Pointer,
    add_shared,
    advance,
    call,
    load_shared,
    words_at,
)
from plyworks_engine.search import transposition
from plyworks_engine.search.hooks import MAX_MOVES, MOVE_BITS, MOVE_MASK
from plyworks_engine.search.layout import (
    ANSWERED,
    AWAITED,
    FRAME_WORDS,
    FRAMES,
    HALTED,
    HUB,
    HUB_HOSTS,
    HUB_NODES,
    HUB_RANK,
    HUB_REMOTE_NODES,
    HUB_SEND_NODES,
    LEVEL,
    MAX_LEVEL,
    NODES,
    PACER,
    QUEUES,
    SEEN_NODES,
    SETTLEMENT,
    TEAMMATES_ACTIVE,
    TOLD_NODES,
)
from plyworks_engine.search.parallel import entries
from plyworks_engine.search.parallel.entries import CLAIM, RELEASE, mark_slot
from plyworks_engine.values.scores import INFINITY

# The kinds of level. A member never leaves an UNWATCHED one early, because it needs the line.
UNWATCHED, SCORED, EXACT = range(3)

# A level's frame.
_KEY, _KIND, _DEPTH, _ALPHA, _BETA = range(5)
_QUEUE_END, _QUEUE_START = 5, 6  # Of its queue of deferred moves.
_MARK, _MARKED_AT, _IS_SENT = 7, 8, 9  # These describe the move being searched.
_IS_COMMON = 10  # Whether other hosts are likely to be here too.

# A ticket is a move's place in its list, its reduction, and how often it has been deferred.
_CUT_SHIFT, _ROUND_SHIFT = 10, 24

_MOST_ROUNDS = 2  # How often one move may be deferred.
_SHALLOWEST_ASSIGNED = 4
_ACTIVE_CHECKS = 1_000


@inline
def ticket_for(place: int, cut: int) -> int:
    return place | cut << _CUT_SHIFT


@inline
def place_and_cut(ticket: int) -> tuple[int, int]:
    return ticket & (1 << _CUT_SHIFT) - 1, (ticket & (1 << _ROUND_SHIFT) - 1) >> _CUT_SHIFT


@inline
def _frame(memory: Pointer, level: int) -> Pointer:
    return advance(memory, FRAMES + level * FRAME_WORDS)


@compiled
def open_level(memory: Pointer, kind: int, key: int, depth: int, alpha: int, beta: int) -> int:
    """The new level, or 0 if the path has no room for one."""
    if memory[LEVEL] >= MAX_LEVEL:
        return 0
    above = _frame(memory, memory[LEVEL])
    memory[LEVEL] += 1
    frame = _frame(memory, memory[LEVEL])
    frame[_KEY], frame[_KIND], frame[_DEPTH] = key, kind, depth
    frame[_ALPHA], frame[_BETA] = alpha, beta
    frame[_QUEUE_END] = frame[_QUEUE_START] = frame[_MARK] = 0
    frame[_IS_COMMON] = (
        words_at(memory[HUB])[HUB_HOSTS] > 1
        and depth > _SHALLOWEST_ASSIGNED
        and (memory[LEVEL] == 1 or (above[_IS_COMMON] and not above[_MARK]))
    )
    return memory[LEVEL]


@inline
def close_level(memory: Pointer, level: int) -> int:
    """The entry by which a teammate has settled this level, or else 0."""
    if level == 0:
        return 0
    memory[LEVEL] = level - 1
    if memory[HALTED] != level:
        return 0
    memory[HALTED] = 0
    return memory[SETTLEMENT]


@inline
def has_deferred(memory: Pointer, level: int) -> bool:
    frame = _frame(memory, level)
    return level != 0 and frame[_QUEUE_START] != frame[_QUEUE_END]


@inline
def next_deferred(memory: Pointer, level: int) -> int:
    """The ticket that has waited longest."""
    frame = _frame(memory, level)
    frame[_QUEUE_START] += 1
    return memory[QUEUES + level * MAX_MOVES + ((frame[_QUEUE_START] - 1) & (MAX_MOVES - 1))]


@inline
def unreduced(move: int) -> int:
    """What to claim for a search of the move to its whole depth."""
    return move | 1 << MOVE_BITS


@inline
def _mark_for(frame: Pointer, move: int) -> int:
    return mix(frame[_KEY] + frame[_DEPTH], move)


@inline
def is_claimed(memory: Pointer, level: int, move: int) -> bool:
    return is_marked(memory, _mark_for(_frame(memory, level), move))


@inline
def key_for(memory: Pointer, level: int, move: int) -> int:
    """A table key for the move, at this level's position, depth and window."""
    frame = _frame(memory, level)
    return mix(_mark_for(frame, move), (frame[_ALPHA] << 32) + frame[_BETA])


@compiled
def claim(memory: Pointer, level: int, move: int, depth: int, ticket: int) -> bool:
    """Whether to search the move now, to that depth. Otherwise it is deferred."""
    hub, frame = words_at(memory[HUB]), _frame(memory, level)
    mark, rounds = _mark_for(frame, move), ticket >> _ROUND_SHIFT
    is_taken = is_marked(memory, mark)
    is_foreign = (
        rounds == 0
        and frame[_IS_COMMON]
        and depth >= _SHALLOWEST_ASSIGNED
        and belongs_to_another_host(hub, mix(frame[_KEY], move & MOVE_MASK))
    )
    if (is_taken or is_foreign) and rounds < _MOST_ROUNDS:
        queue = advance(memory, QUEUES + level * MAX_MOVES)
        queue[frame[_QUEUE_END] & (MAX_MOVES - 1)] = ticket + (1 << _ROUND_SHIFT)
        frame[_QUEUE_END] += 1
        return False
    if not is_taken:
        set_mark(memory, level, mark)
    return True


@inline
def belongs_to_another_host(hub: Pointer, mark: int) -> bool:
    """Near the root, a claim reaches other hosts too late to stop them searching the same move.

    So each move is assigned to a host by its hash, and every host searches its own moves first.
    It goes to the same host at every depth, whose table then holds its subtree.
    """
    return shift_right(mark, 40) % max(hub[HUB_HOSTS], 1) != hub[HUB_RANK]


@inline
def is_marked(memory: Pointer, mark: int) -> bool:
    return load_shared(mark_slot(words_at(memory[HUB]), mark), 0) == mark


@inline
def set_mark(memory: Pointer, level: int, mark: int) -> None:
    frame = _frame(memory, level)
    frame[_MARK], frame[_MARKED_AT], frame[_IS_SENT] = mark, memory[NODES], 0
    mark_slot(words_at(memory[HUB]), mark)[0] = mark


@compiled
def release(memory: Pointer, level: int) -> None:
    frame = _frame(memory, level)
    if frame[_MARK]:
        mark_slot(words_at(memory[HUB]), frame[_MARK])[0] = 0
        if frame[_IS_SENT]:
            entries.post(memory, int64(RELEASE), frame[_MARK], int64(0), int64(0))
        frame[_MARK] = 0


@compiled
def poll_team(memory: Pointer) -> None:
    """Reports this member's nodes and claims, and halts it if a teammate has settled its node."""
    if memory[PACER]:
        call(memory[PACER])
    hub, fresh = words_at(memory[HUB]), memory[NODES] - memory[TOLD_NODES]
    before = add_shared(hub, HUB_NODES, fresh) + load_shared(hub, HUB_REMOTE_NODES)
    memory[TEAMMATES_ACTIVE] = select(
        before > memory[SEEN_NODES], _ACTIVE_CHECKS, memory[TEAMMATES_ACTIVE] - 1
    )
    memory[TOLD_NODES], memory[SEEN_NODES] = memory[NODES], before + fresh
    transposition.sync_with_team(memory)

    if memory[AWAITED] and transposition.probe(memory, memory[AWAITED]):
        memory[HALTED] = ANSWERED
        return
    for level in range(1, memory[LEVEL] + 1):
        frame = _frame(memory, level)
        entry = transposition.probe(memory, frame[_KEY])
        if entry and _is_settled(frame, entry):
            memory[HALTED], memory[SETTLEMENT] = level, entry
            return
        is_big = memory[NODES] - frame[_MARKED_AT] >= hub[HUB_SEND_NODES]
        if frame[_MARK] and is_big and not frame[_IS_SENT]:
            frame[_IS_SENT] = 1
            entries.post(memory, int64(CLAIM), frame[_MARK], int64(0), int64(0))


@inline
def _is_settled(frame: Pointer, entry: int) -> bool:
    if frame[_KIND] == SCORED:
        return (
            transposition.closing_score(entry, frame[_DEPTH], frame[_ALPHA], frame[_BETA])
            != INFINITY
        )
    if frame[_KIND] == EXACT:
        least, most = transposition.bounds(entry)
        return least > frame[_DEPTH] or most <= frame[_DEPTH]
    return False
