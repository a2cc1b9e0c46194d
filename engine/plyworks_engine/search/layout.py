"""Where things lie in the block of int64 words that every search receives as `memory`."""

from plyworks_engine.search.hooks import HISTORY_SLOTS, MAX_MOVES, NEVER

# The budget.
NODES = 0  # Counted so far.
NEXT_CHECK = 1  # The count at which to look at the limits again.
NODE_LIMIT = 2
DEADLINE = 3  # Nanoseconds on the monotonic clock.
STOP = 4  # The one word that other threads write.
HALTED = 5  # Set when a search gives up, so that its callers discard what it returns.

# The question.
SEAT = 6
TARGET = 7  # The result for SEAT that the attacker is after: WIN or -WIN.
SALT = 8  # XORed into keys, so that different questions never share a table entry.
PROOF_SALT = 9  # The same for the proof search.

# The table.
TABLE = 10  # Its address.
BUCKETS = 11  # How many are in use.
MAX_BUCKETS = 12
ADDED = 13  # Entries made since it last grew or aged.
EPOCH = 14

# The root's moves, which lie at the start of STACK.
ROOT_COUNT = 15
ROOT_TRIED = 16  # Moves of the same node that were searched before these.
ROOT_FINISHED = 17
ROOT_BEST = 18  # An index.
ROOT_IS_INNER = 19  # Whether it is only a piece of a split search, and so as selective as any node.
PATH_LENGTH = 20  # Frames that a halted scored search has left in PATH.
ROOT_COSTS = 24  # Nodes, for each move. A scored search has their ranked entries here instead.

MAX_PLY = 128  # Of a scored search.
KILLERS = ROOT_COSTS + MAX_MOVES  # By ply.
HISTORY = KILLERS + MAX_PLY  # int16: HISTORY_SLOTS for each team.
LINE_LENGTHS = HISTORY + 2 * HISTORY_SLOTS // 4  # By ply.
LINES = LINE_LENGTHS + MAX_PLY  # The best line from each ply. One from the root may fill it all.

# By ply: how far each node had got when a scored search halted.
PATH = LINES + MAX_PLY * MAX_PLY
FRAME_WORDS = 8

# Each node takes up to four words a move, and passes the rest on.
STACK = PATH + FRAME_WORDS * MAX_PLY
WORDS = STACK + 4 * MAX_MOVES * NEVER
