"""The transposition table that all three searches use, alone or as a team.

A bucket is one cache line: four checks, then their four entries. An entry holds a search's own 54
bits, the epoch in which it was written, and its worth, which is log2 of the nodes that it cost.
A check is the full key XOR the entry. So a team needs no locks: a slot that two writers have torn
matches no key, and reads as a miss.

The table starts small and doubles as it fills, so that small searches stay in the processor's cache
and leave little to clear.
"""

from plyworks_engine.native.bits import highest_bit, select, shift_right
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import (
    Pointer,
    add_shared,
    advance,
    load_shared,
    prefetch,
    words_at,
)
from plyworks_engine.search.hooks import MOVE_BITS, NEVER, SETTLED
from plyworks_engine.search.layout import (
    ADDED,
    BUCKETS,
    EPOCH,
    HUB,
    HUB_ADDED,
    HUB_BUCKETS,
    HUB_EPOCH,
    HUB_ROOM,
    MAX_BUCKETS,
    TABLE,
)
from plyworks_engine.values.scores import INFINITY, PROVED

WAYS = 4
BUCKET_WORDS = 2 * WAYS
FIRST_BUCKETS = 256

WORTH_BITS = 6
MAX_WORTH = 63
EPOCH_MASK = 15
CONTENT_SHIFT = 10
# Past 1 MB a larger table is a slower one, so only entries of this worth make it grow.
CACHED_BUCKETS = 1 << 14
_NOTABLE_WORTH = 6

# What each search keeps in its 54 bits.
# The scored search, from the low bits: the move, these two flags, the depth and the value.
_AT_LEAST = 1 << MOVE_BITS
_AT_MOST = 2 << MOVE_BITS
_DEPTH_SHIFT = MOVE_BITS + 2
_VALUE_SHIFT = _DEPTH_SHIFT + 8

# The exact and the proof search: a move, the least distance, and NEVER minus the greatest.
_LEAST_SHIFT = 32
_DISTANCE_BITS = NEVER.bit_length()
_DISTANCE_MASK = (1 << _DISTANCE_BITS) - 1
_MOST_SHIFT = _LEAST_SHIFT + _DISTANCE_BITS

# An unfinished proof has its win and loss numbers in place of the move, and this flag. Those of a
# long proof grow very large, so each is a small float.
_NUMBER_BITS, _FRACTION_BITS = 15, 10
_HAS_NUMBERS = 1 << 2 * _NUMBER_BITS
LARGEST_NUMBER = (SETTLED + 1) // 2


@inline
def _bucket(memory: Pointer, key: int) -> Pointer:
    return advance(words_at(memory[TABLE]), (key & (memory[BUCKETS] - 1)) * BUCKET_WORDS)


@inline
def prefetch_bucket(memory: Pointer, key: int) -> None:
    """Starts to fetch the key's bucket."""
    prefetch(_bucket(memory, key))


@inline
def _find(memory: Pointer, key: int) -> int:
    bucket = _bucket(memory, key)
    found = 0
    for way in range(WAYS):
        # Two members may have put one key in two ways, so the entries must not be ORed together.
        entry = load_shared(bucket, WAYS + way)
        found = select(bucket[way] ^ entry == key, entry, found)
    return found


@inline
def probe(memory: Pointer, key: int) -> int:
    """What was stored for the key, or 0."""
    return shift_right(_find(memory, key), CONTENT_SHIFT)


@inline
def probe_with_cost(memory: Pointer, key: int) -> tuple[int, int]:
    """The same, and about how many nodes have been spent on it."""
    found = _find(memory, key)
    return shift_right(found, CONTENT_SHIFT), shift_right(1 << (found & MAX_WORTH), 1)


@inline
def cost_of(memory: Pointer, key: int) -> int:
    return probe_with_cost(memory, key)[1]


@inline
def worth_of(nodes: int) -> int:
    return highest_bit(nodes | 1) + 1


@compiled
def store(memory: Pointer, key: int, content: int, nodes: int) -> None:
    """Stores what took `nodes` to find out, in place of the bucket's least valuable entry."""
    bucket = _bucket(memory, key)
    epoch = memory[EPOCH]
    cheapest = MAX_WORTH * WAYS + WAYS
    for way in range(WAYS):
        entry = bucket[WAYS + way]
        age = (epoch - (entry >> WORTH_BITS)) & EPOCH_MASK
        value = select(entry == 0, -MAX_WORTH, (entry & MAX_WORTH) - age)
        value = select(bucket[way] ^ entry == key, -2 * MAX_WORTH, value)
        cheapest = min(cheapest, value * WAYS + way)
    way = cheapest & (WAYS - 1)
    old = bucket[WAYS + way]
    old_worth = select(bucket[way] ^ old == key, old & MAX_WORTH, 0)
    worth = max(worth_of(nodes), old_worth)
    entry = (content << CONTENT_SHIFT) | (epoch << WORTH_BITS) | worth
    bucket[way], bucket[WAYS + way] = key ^ entry, entry
    notable = select(memory[BUCKETS] < CACHED_BUCKETS, 1, _NOTABLE_WORTH)
    memory[ADDED] += old_worth < notable <= worth
    if memory[ADDED] > memory[BUCKETS] * (WAYS // 2) and not memory[HUB]:
        _make_room(memory)


@compiled
def _make_room(memory: Pointer) -> None:
    """Doubles the table, or at full size lets what it holds grow older."""
    buckets = memory[BUCKETS]
    if buckets >= memory[MAX_BUCKETS]:
        memory[EPOCH] = (memory[EPOCH] + 1) & EPOCH_MASK
        memory[ADDED] = 0
    else:
        _divide(memory, buckets, True, True)
        memory[BUCKETS] = 2 * buckets


@compiled
def sync_with_team(memory: Pointer) -> None:
    """Follows a team's table as it grows and ages, and makes room when it is this member's turn.

    The member whose entries fill the table does the work. If it dies, another does it once the
    table has filled again.
    """
    hub = words_at(memory[HUB])
    buckets = load_shared(hub, HUB_BUCKETS)
    if memory[ADDED]:
        before, room = add_shared(hub, HUB_ADDED, memory[ADDED]), buckets * (WAYS // 2)
        if (before + memory[ADDED]) // room > before // room:
            if buckets >= min(memory[MAX_BUCKETS], load_shared(hub, HUB_ROOM)):
                hub[HUB_EPOCH] += 1
            else:
                # The others search on, and find every entry at either size.
                _divide(memory, buckets, True, False)
                hub[HUB_BUCKETS] = max(load_shared(hub, HUB_BUCKETS), 2 * buckets)
                _divide(memory, buckets, False, True)
        memory[ADDED] = 0
    memory[BUCKETS] = load_shared(hub, HUB_BUCKETS)
    memory[EPOCH] = load_shared(hub, HUB_EPOCH) & EPOCH_MASK


@inline
def _divide(memory: Pointer, buckets: int, fills_upper: bool, clears_lower: bool) -> None:
    for number in range(buckets):
        lower = advance(words_at(memory[TABLE]), number * BUCKET_WORDS)
        upper = advance(lower, buckets * BUCKET_WORDS)
        for way in range(WAYS):
            check, entry = lower[way], lower[WAYS + way]
            moves_up = -(((check ^ entry) & buckets) != 0)
            if fills_upper:
                upper[way], upper[WAYS + way] = check & moves_up, entry & moves_up
            if clears_lower:
                lower[way], lower[WAYS + way] = check & ~moves_up, entry & ~moves_up


@inline
def scored(value: int, depth: int, at_least: bool, at_most: bool, move: int) -> int:
    flags = at_least * _AT_LEAST | at_most * _AT_MOST
    return (value + INFINITY) << _VALUE_SHIFT | depth << _DEPTH_SHIFT | flags | move


@inline
def closing_score(entry: int, depth: int, alpha: int, beta: int) -> int:
    """The entry's value if that closes the window, else INFINITY."""
    value = (entry >> _VALUE_SHIFT) - INFINITY
    deep_enough = (entry >> _DEPTH_SHIFT) & 255 >= depth
    if entry & _AT_LEAST and value >= beta and (deep_enough or value > PROVED):
        return value
    if entry & _AT_MOST and value <= alpha and (deep_enough or value < -PROVED):
        return value
    return INFINITY


@inline
def bounded(least: int, most: int, move_or_numbers: int) -> int:
    return (NEVER - most) << _MOST_SHIFT | least << _LEAST_SHIFT | move_or_numbers


@inline
def bounds(entry: int) -> tuple[int, int]:
    return (entry >> _LEAST_SHIFT) & _DISTANCE_MASK, NEVER - (entry >> _MOST_SHIFT)


@inline
def numbered(win: int, loss: int) -> int:
    return _HAS_NUMBERS | _as_float(loss) << _NUMBER_BITS | _as_float(win)


@inline
def numbers(entry: int) -> tuple[int, int]:
    """Both are 0 if it has none."""
    entry = select(entry & _HAS_NUMBERS != 0, entry, 0)
    mask = (1 << _NUMBER_BITS) - 1
    return _from_float(entry & mask), _from_float(entry >> _NUMBER_BITS & mask)


@inline
def _as_float(number: int) -> int:
    """It rounds up, so that a number which has reached its limit still has when it is read."""
    exponent = max(highest_bit(number - 1 | 1) - _FRACTION_BITS, 0)
    return (exponent << _FRACTION_BITS) + (number - 1 >> exponent) + 1


@inline
def _from_float(stored: int) -> int:
    exponent = max((stored >> _FRACTION_BITS) - 1, 0)
    return stored - (exponent << _FRACTION_BITS) << exponent


@inline
def is_proof(entry: int) -> bool:
    """Whether the entry holds a result, and not the numbers of an unfinished proof."""
    return entry & _HAS_NUMBERS == 0
