"""The compiled side of the table exchange: exporting and importing entries and ABDADA claims.

Each travels as a record of two words. A record looks like a slot of the transposition table, with
its kind in place of the epoch. So a torn, stale, repeated or lost record can cost time, but cannot
make a result wrong.
"""

from plyworks_engine.native.bits import int64, shift_right
from plyworks_engine.native.jit import compiled, inline
from plyworks_engine.native.pointers import Pointer, add_shared, advance, load_shared, words_at
from plyworks_engine.search import transposition
from plyworks_engine.search.layout import (
    BUCKETS,
    HUB,
    HUB_MARKS,
    HUB_POSTED,
    HUB_RING,
    HUB_SEND_NODES,
    MARK_SLOTS,
    RING_RECORDS,
    STACK,
    TABLE,
)
from plyworks_engine.search.transposition import (
    CONTENT_SHIFT,
    EPOCH_MASK,
    MAX_WORTH,
    WAYS,
    WORTH_BITS,
)

# The kinds of record. A FINDING replaces whatever the table holds. A GUESS holds unfinished proof
# numbers, and never replaces a proof. A SAVED entry comes from an export, and replaces nothing.
# CLAIM and RELEASE set and clear an ABDADA mark, which they carry in place of a key.
FINDING, GUESS, SAVED, CLAIM, RELEASE = range(5)

_SAMPLED_BUCKETS = 1 << 14


@inline
def mark_slot(hub: Pointer, mark: int) -> Pointer:
    return advance(hub, HUB_MARKS + (shift_right(mark, 20) & (MARK_SLOTS - 1)))


@compiled
def post(memory: Pointer, kind: int, key: int, content: int, nodes: int) -> None:
    """Leaves a record for the other hosts, over the oldest if the ring is full."""
    hub = words_at(memory[HUB])
    entry = content << CONTENT_SHIFT | kind << WORTH_BITS | transposition.worth_of(nodes)
    record = advance(hub, HUB_RING + 2 * (add_shared(hub, HUB_POSTED, 1) & (RING_RECORDS - 1)))
    record[0], record[1] = key ^ entry, entry


@inline
def share(memory: Pointer, kind: int, key: int, content: int, nodes: int) -> None:
    """Stores an entry, and sends it to the team's other hosts if it is worth that."""
    transposition.store(memory, key, content, nodes)
    if memory[HUB] and nodes >= words_at(memory[HUB])[HUB_SEND_NODES]:
        post(memory, int64(kind), key, content, nodes)


@compiled
def import_entries(memory: Pointer, records: Pointer, count: int) -> None:
    hub = words_at(memory[HUB])
    for number in range(count):
        if number & 255 == 0:
            transposition.sync_with_team(memory)
        entry = records[2 * number + 1]
        key, kind = records[2 * number] ^ entry, (entry >> WORTH_BITS) & EPOCH_MASK
        if kind == CLAIM:
            mark_slot(hub, key)[0] = key
        elif kind == RELEASE:
            if mark_slot(hub, key)[0] == key:
                mark_slot(hub, key)[0] = 0
        else:
            held = transposition.probe(memory, key)
            if kind == FINDING or not held or (kind == GUESS and not transposition.is_proof(held)):
                nodes = shift_right(1 << (entry & MAX_WORTH), 1)
                transposition.store(memory, key, shift_right(entry, CONTENT_SHIFT), nodes)
    transposition.sync_with_team(memory)


@compiled
def export_entries(memory: Pointer, records: Pointer, most: int) -> int:
    """Writes at most `most` of the entries that cost most nodes, and returns how many."""
    slots, buckets = words_at(memory[TABLE]), memory[BUCKETS]
    by_worth = advance(memory, STACK)
    for worth in range(MAX_WORTH + 1):
        by_worth[worth] = 0
    sampled = min(buckets, _SAMPLED_BUCKETS)
    for slot in range(sampled * WAYS):
        by_worth[slots[_entry_at(slot)] & MAX_WORTH] += buckets // sampled
    least, expected = MAX_WORTH, by_worth[MAX_WORTH]
    while least > 1 and expected + by_worth[least - 1] < most - (most >> 3):
        least -= 1
        expected += by_worth[least]

    count = 0
    for slot in range(buckets * WAYS):
        entry = load_shared(slots, _entry_at(slot))
        if entry & MAX_WORTH >= least and count < most:
            key = slots[_entry_at(slot) - WAYS] ^ entry
            entry = entry & ~(EPOCH_MASK << WORTH_BITS) | SAVED << WORTH_BITS
            records[2 * count], records[2 * count + 1] = key ^ entry, entry
            count += 1
    return count


@inline
def _entry_at(slot: int) -> int:
    return 2 * slot - (slot & (WAYS - 1)) + WAYS
