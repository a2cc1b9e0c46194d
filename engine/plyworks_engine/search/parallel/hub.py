"""The hub: the memory that a team's members share on one host, as Python sees it."""

import array
import contextlib
import ctypes
import mmap
import secrets

from plyworks_engine.search import layout
from plyworks_engine.search.transposition import BUCKET_WORDS, CACHED_BUCKETS
from plyworks_engine.values.proof_trees import Path

BUCKET_BYTES = 8 * BUCKET_WORDS
HUGE_PAGE = 2 << 20


def buckets_within(table_mb: int) -> int:
    """The largest power of two that fits."""
    return 1 << ((table_mb << 20) // BUCKET_BYTES).bit_length() - 1


def address_of(block: mmap.mmap | memoryview | bytearray) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(block))


class Hub:
    """The words that `layout` lists, followed at the next huge page by the transposition table."""

    def __init__(self, block: memoryview) -> None:
        """The block's size comes from `bytes_for`. Whoever allocates it must call `clear`."""
        self.words = block[: 8 * layout.HUB_WORDS].cast("q")
        self.address = address_of(block)
        self.table_address = self.address + HUGE_PAGE
        self.max_buckets = (len(block) - HUGE_PAGE) // BUCKET_BYTES

    @staticmethod
    def bytes_for(table_mb: int) -> int:
        return HUGE_PAGE + buckets_within(table_mb) * BUCKET_BYTES

    @classmethod
    def for_threads(cls, table_mb: int) -> "Hub":
        hub = cls(private_block(cls.bytes_for(table_mb)))
        hub.clear()
        return hub

    def clear(self) -> None:
        """Only while no member is searching."""
        ctypes.memset(self.address, 0, 8 * layout.HUB_WORDS)
        ctypes.memset(self.table_address, 0, CACHED_BUCKETS * BUCKET_BYTES)
        self.words[layout.HUB_BUCKETS] = CACHED_BUCKETS
        self.words[layout.HUB_HOSTS] = 1
        self.words[layout.HUB_NAME] = secrets.randbits(63)
        self.words[layout.HUB_SEND_NODES] = self.words[layout.HUB_ROOM] = layout.UNLIMITED

    @property
    def nodes(self) -> int:
        """The whole team's nodes, as far as this host has heard."""
        return self.words[layout.HUB_NODES] + self.words[layout.HUB_REMOTE_NODES]

    @property
    def bytes_in_use(self) -> int:
        return HUGE_PAGE + self.words[layout.HUB_BUCKETS] * BUCKET_BYTES

    @property
    def is_full(self) -> bool:
        """Whether the table has had to drop valuable entries, because it could grow no more."""
        return self.words[layout.HUB_EPOCH] > 1

    def allow_growth(self, free_bytes: int) -> bool:
        """Lets the table double if so many bytes are enough for that, and else holds it back."""
        buckets = self.words[layout.HUB_BUCKETS]
        fits = buckets * BUCKET_BYTES <= free_bytes
        self.words[layout.HUB_ROOM] = layout.UNLIMITED if fits else buckets
        return fits

    def post_leaf(self, goal: int, path: Path) -> None:
        record = array.array("q", [hash((goal, path)), len(path), *path])
        self.words[layout.HUB_LEAF : layout.HUB_LEAF + len(record)] = record

    def leaf(self, goal: int) -> Path:
        """The root, if the posted leaf is of another goal or is half written."""
        checksum, length = self.words[layout.HUB_LEAF : layout.HUB_LEAF + 2]
        path = tuple(self.words[layout.HUB_LEAF + 2 : layout.HUB_LEAF + 2 + length])
        return path if hash((goal, path)) == checksum else ()


def private_block(size: int) -> memoryview:
    """Zeros, on a huge page's boundary. They cost memory only where they are touched."""
    block = mmap.mmap(-1, size + HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    with contextlib.suppress(AttributeError, OSError):  # Only Linux has huge pages to ask for.
        block.madvise(mmap.MADV_HUGEPAGE)
    start = -address_of(block) % HUGE_PAGE
    return memoryview(block)[start : start + size]
