"""Where things lie in `memory`, a search's own int64 words, and in a team's hub."""

from plyworks_engine.search.hooks import HISTORY_SLOTS, MAX_MOVES, NEVER
from plyworks_engine.values.proof_trees import MAX_PATH

UNLIMITED = 1 << 62
RECORD_BYTES = 16  # A key and its entry, as they travel between tables.

# The budget.
NODES = 0  # Counted so far.
NEXT_CHECK = 1  # The count at which to look at the limits again.
NODE_LIMIT = 2
DEADLINE = 3  # Nanoseconds on the monotonic clock.
STOP = 4  # The one word that other threads write.
HALTED = 5  # Why a search gave up, so that its callers discard what it returns:
SPENT, ANSWERED = -1, -2  # One of these, or else the level of a node that a teammate has settled.

# The question.
SEAT = 6
TARGET = 7  # The result for SEAT that the attacker is after: WIN or -WIN.
SALT = 8  # XORed into keys, so that different questions never share a table entry.
PATH_LENGTH = 9  # Of PATH.

# The transposition table. In a team, BUCKETS and EPOCH are recent copies of the hub's.
TABLE = 10  # Its address.
BUCKETS = 11  # How many are in use.
MAX_BUCKETS = 12
ADDED = 13  # Entries made since it last grew or aged, or since the hub was told.
EPOCH = 14

# The team.
HUB = 15  # Its address, or 0 for a search that works alone.
LEVEL = 16  # How many nodes on the present path are open to the team.
AWAITED = 17  # The key of the root result that this member is searching for.
SETTLEMENT = 18  # The entry that settled the level in HALTED.
TOLD_NODES = 19  # How many of NODES the hub knows of.
SEEN_NODES = 20  # The team's count, at the last check.
TEAM_NODE_LIMIT = 21
TEAMMATES_ACTIVE = 22  # Positive while others have been seen at work.
PACER = 23  # A C function to call at each check, by which a simulation keeps a team in step.

# The root's moves, which lie at the start of STACK.
ROOT_COUNT = 24
ROOT_BEST = 25  # An index, or -1 while no move is finished.
ROOT_COSTS = 32  # Nodes, for each move.

CLEARINGS = 30  # Part of the evaluation cache's keys, so that clearing it costs nothing.
NETWORK = 31  # The address of the trained network, or 0.

MAX_PLY = 128  # Of a scored search.
KILLERS = ROOT_COSTS + MAX_MOVES  # By ply.
HISTORY = KILLERS + MAX_PLY  # int16: HISTORY_SLOTS for each team.
LINE_LENGTHS = HISTORY + 2 * HISTORY_SLOTS // 4  # By ply.
LINES = LINE_LENGTHS + MAX_PLY  # The best line from each ply. One from the root may fill it all.
PATH = LINES + MAX_PLY * MAX_PLY  # The moves from the root to the leaf that a proof is to search.

# By level, from 1: an open node, and the queue of moves that it has deferred.
MAX_LEVEL = 255
FRAME_WORDS = 16
FRAMES = PATH + MAX_PATH
QUEUES = FRAMES + FRAME_WORDS * (MAX_LEVEL + 1)

# The evaluation cache, which holds the network's latest outputs.
EVAL_CACHE = QUEUES + MAX_MOVES * (MAX_LEVEL + 1)
EVAL_CACHE_SLOTS = 1 << 14  # More would crowd the network out of the processor's cache.

# Each node takes up to four words a move, and passes the rest on.
STACK = EVAL_CACHE + EVAL_CACHE_SLOTS
WORDS = STACK + 4 * MAX_MOVES * NEVER

# The hub, which one host's members share. What they often write has cache lines of its own.
HUB_BUCKETS = 0
HUB_EPOCH = 1
HUB_HOSTS = 2  # How many hosts work on the search.
HUB_RANK = 3  # This one's place among them, from 0.
HUB_SEND_NODES = 4  # What an entry or a claim must have cost, to be sent to the others.
HUB_KEPT = 5  # Set once the finished search's table has been saved.
HUB_NAME = 6  # A random number by which other hosts know this one.
HUB_ROOM = 7  # The buckets at which the table stops growing, because the host is short of memory.
HUB_LOADED = 8  # How many saved entries the table began with.
HUB_ADDED = 16
HUB_NODES = 17  # Searched on this host.
HUB_REMOTE_NODES = 18  # And on the others.
HUB_POSTED = 24  # How many records have gone into the ring, which holds the latest.
HUB_LEAF = 32  # The leaf of a proof that this host is to search: a checksum, a length and a path.
HUB_MARKS = HUB_LEAF + 8 + MAX_PATH
MARK_SLOTS = 1 << 14
HUB_RING = HUB_MARKS + MARK_SLOTS
RING_RECORDS = 1 << 13
HUB_WORDS = HUB_RING + 2 * RING_RECORDS
