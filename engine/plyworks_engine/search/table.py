"""The transposition table that all three searches share.

A bucket is one cache line: four full keys, then their four entries. An entry holds a search's own
54 bits, the epoch in which it was written, and its worth: the bits in the count of nodes that it
cost. The table starts small and doubles as it fills, so that small searches stay in the processor's
cache and leave little to clear.
"""

from plyworks_engine.native.bits import highest_bit, select, shift_right
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, advance, prefetch, words_at
from plyworks_engine.search.layout import ADDED, BUCKETS, EPOCH, MAX_BUCKETS, TABLE

WAYS = 4
BUCKET_WORDS = 2 * WAYS
FIRST_BUCKETS = 256

_WORTH_BITS = 6
_MAX_WORTH = 63
_EPOCH_MASK = 15
_CONTENT_SHIFT = 10
# Past 1 MB a larger table is a slower one, so only entries of this worth make it grow.
_CACHED_BUCKETS = 1 << 14
_NOTABLE_WORTH = 6


@inline
def _bucket(memory: Pointer, key: int) -> Pointer:
    return advance(words_at(memory[TABLE]), (key & (memory[BUCKETS] - 1)) * BUCKET_WORDS)


@inline
def expect(memory: Pointer, key: int) -> None:
    """Starts to fetch the key's bucket."""
    prefetch(_bucket(memory, key))


@inline
def recall(memory: Pointer, key: int) -> int:
    """What was stored for the key, or 0."""
    bucket = _bucket(memory, key)
    entry = 0
    for way in range(WAYS):
        entry |= select(bucket[way] == key, bucket[WAYS + way], 0)
    return shift_right(entry, _CONTENT_SHIFT)


@compiled
def store(memory: Pointer, key: int, content: int, nodes: int) -> None:
    """Stores what took `nodes` to find out, in place of the bucket's least valuable entry."""
    bucket = _bucket(memory, key)
    epoch = memory[EPOCH]
    cheapest = _MAX_WORTH * WAYS + WAYS
    for way in range(WAYS):
        entry = bucket[WAYS + way]
        age = (epoch - (entry >> _WORTH_BITS)) & _EPOCH_MASK
        value = select(entry == 0, -_MAX_WORTH, (entry & _MAX_WORTH) - age)
        value = select(bucket[way] == key, -2 * _MAX_WORTH, value)
        cheapest = min(cheapest, value * WAYS + way)
    way = cheapest & (WAYS - 1)
    is_new = bucket[way] != key
    old_worth = select(is_new, 0, bucket[WAYS + way] & _MAX_WORTH)
    worth = max(highest_bit(nodes | 1) + 1, old_worth)
    bucket[way] = key
    bucket[WAYS + way] = (content << _CONTENT_SHIFT) | (epoch << _WORTH_BITS) | worth
    notable = select(memory[BUCKETS] < _CACHED_BUCKETS, 1, _NOTABLE_WORTH)
    memory[ADDED] += old_worth < notable <= worth
    if memory[ADDED] > memory[BUCKETS] * (WAYS // 2):
        _make_room(memory)


@compiled
def _make_room(memory: Pointer) -> None:
    """Doubles the table, or at full size lets what it holds grow older."""
    buckets = memory[BUCKETS]
    if buckets >= memory[MAX_BUCKETS]:
        memory[EPOCH] = (memory[EPOCH] + 1) & _EPOCH_MASK
        memory[ADDED] = 0
        return
    for number in range(buckets):
        lower = advance(words_at(memory[TABLE]), number * BUCKET_WORDS)
        upper = advance(lower, buckets * BUCKET_WORDS)
        for way in range(WAYS):
            key, entry = lower[way], lower[WAYS + way]
            moves_up = -((key & buckets) != 0)
            lower[way], lower[WAYS + way] = key & ~moves_up, entry & ~moves_up
            upper[way], upper[WAYS + way] = key & moves_up, entry & moves_up
    memory[BUCKETS] = 2 * buckets
