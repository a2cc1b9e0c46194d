"""How fast this machine is, as a worker finds it: with whatever else is running there."""

import lzma
import statistics
import time
from functools import cache
from random import Random

# Speed 1. Like a game's search, LZMA is all branches and lookups in a table, and no processor has
# instructions for it.
_REFERENCE_BYTES_A_SECOND = 5e6
_SAMPLES = 3
_SAMPLE_SECONDS = 0.1  # A whole period of a container's CPU limit.
_FRESH_SECONDS = 300

_latest: tuple[float, float] | None = None  # The speed, and when it was measured.


def host_speed() -> float:
    global _latest
    if _latest is None or time.monotonic() - _latest[1] > _FRESH_SECONDS:
        speed = statistics.median(_sample() for _ in range(_SAMPLES))
        _latest = float(f"{speed:.3g}"), time.monotonic()
    return _latest[0]


def _sample() -> float:
    text, done, started = _text(), 0, time.monotonic()
    while (elapsed := time.monotonic() - started) < _SAMPLE_SECONDS:
        lzma.compress(text, preset=0)
        done += len(text)
    return done / elapsed / _REFERENCE_BYTES_A_SECOND


@cache
def _text() -> bytes:
    return bytes(Random(0).choices(b"abcdefgh12345678", k=20_000))
