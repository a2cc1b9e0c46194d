"""All that a game's kernel may import from Plyworks. It loads Numba."""

from plyworks_engine.native.bits import (
    count_bits,
    dot,
    highest_bit,
    index,
    int64,
    lowest_bit,
    mix,
    reverse_bytes,
    select,
    shift_right,
    signed,
)
from plyworks_engine.native.jit import compiled, hook, implements, inline, intrinsic, recursive
from plyworks_engine.native.lanes import (
    Lanes,
    count_each,
    lanes_of,
    spread_bytes,
    union,
    where_zero,
    zero_lanes,
)
from plyworks_engine.native.network_shape import MOST_INPUTS, OWN_GROUP, RIVAL_GROUP
from plyworks_engine.native.pointers import Pointer, advance, words_at
from plyworks_engine.scores import DRAW_OF_THREE, WIN
from plyworks_engine.search import hooks
from plyworks_engine.search.hooks import (
    MAX_MOVES,
    MOVE_BITS,
    NEVER,
    ONGOING,
    SETTLED,
    SKIP,
    UNSETTLED,
    State,
    ranked,
)
from plyworks_engine.search.kernel import Kernel

__all__ = [
    "DRAW_OF_THREE",
    "MAX_MOVES",
    "MOST_INPUTS",
    "MOVE_BITS",
    "NEVER",
    "ONGOING",
    "OWN_GROUP",
    "RIVAL_GROUP",
    "SETTLED",
    "SKIP",
    "UNSETTLED",
    "WIN",
    "Kernel",
    "Lanes",
    "Pointer",
    "State",
    "advance",
    "compiled",
    "count_bits",
    "count_each",
    "dot",
    "highest_bit",
    "hook",
    "hooks",
    "implements",
    "index",
    "inline",
    "int64",
    "intrinsic",
    "lanes_of",
    "lowest_bit",
    "mix",
    "ranked",
    "recursive",
    "reverse_bytes",
    "select",
    "shift_right",
    "signed",
    "spread_bytes",
    "union",
    "where_zero",
    "words_at",
    "zero_lanes",
]
