"""Repairs Redis's append-only file, by removing what Redis would refuse or misread.

A power cut can leave zeros at the end, or half of a script's writes. If such a fragment ends within
a command, Redis keeps it in the log and applies it two starts later. When a full disk cuts a write
short, Redis 7.0 truncates the fragment but continues at the old offset, which leaves a hole.
"""

import mmap
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from plyworks.cluster.home import Home, copy_privately

_CHECKSUM_BYTES = 8
_SNAPSHOT = re.compile(rb"REDIS|VALKEY")
_PAGE_BYTES = 4096
_MULTI, _EXEC = b"*1\r\n$5\r\nMULTI\r\n", b"*1\r\n$4\r\nEXEC\r\n"
_END_OF_A_HOLE = re.compile(rb"\0\*\d+\r\n\$")
_HOLE = re.compile(rb"\0+(?=\*)")
_LENGTH = re.compile(rb"[*$](\d+)\r\n")


def repair_log(home: Home) -> Iterator[str]:
    """Repairs the logs, and yields a message for each repair."""
    for path in _logs(home.redis_data):
        with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as log:
            holes, size, end = list(_holes(log)), len(log), _end_before_zeros(log)
            zeros, begun = size - end, log.rfind(_MULTI, 0, end)
            if begun >= 0 and log.find(_EXEC, begun, end) < 0:
                end = begun
            holes = [hole for hole in holes if hole.stop <= end]
            if not holes and end == size:
                continue
            kept = _keep_a_copy(path, home.redis_data)
            length = end
            for hole in reversed(holes):
                log.move(hole.start, hole.stop, length - hole.stop)
                length -= len(hole)
            log.flush()
            file.truncate(length)
        if holes:
            yield f"Redis's log had a hole from a full disk, now closed. Nothing was lost. {kept}."
        if end < size:
            tail = f"{zeros:,} zero bytes" if zeros else "half a write"
            yield (
                f"Redis's log ended in {tail}, as after a power cut, and that was "
                "cut off. The last moments' results are computed again. "
                f"{kept}."
            )


def _logs(folder: Path) -> list[Path]:
    """The append-only files. Redis 6.2 has one, and later servers list theirs in a manifest."""
    paths = [folder / "appendonly.aof"]
    with suppress(FileNotFoundError):
        manifest = (folder / "appendonlydir" / "appendonly.aof.manifest").read_text()
        names = re.findall(r"^file (\S+) .*\btype i\b", manifest, re.MULTILINE)
        paths = [folder / "appendonlydir" / name for name in names]
    return [path for path in paths if path.exists() and path.stat().st_size]


def _end_before_zeros(log: mmap.mmap) -> int:
    end = len(log)
    while end and not log[end - 1]:
        start = max(end - 2**16, 0)
        end = start + len(log[start:end].rstrip(b"\0"))
    # A command never ends in a zero, but a snapshot's checksum can.
    return len(log) if _SNAPSHOT.match(log) and len(log) - end <= _CHECKSUM_BYTES else end


def _holes(log: mmap.mmap) -> Iterator[range]:
    """Finds holes by parsing the commands, since a value may contain zeros too.

    Parsing is slow, so it is skipped if nothing looks like a hole.
    """
    at: int | None = 0 if _END_OF_A_HOLE.search(log) else None
    while at is not None:
        # Zeros from the start of a page on may be lost commands, which nothing can replace.
        if at % _PAGE_BYTES and (hole := _HOLE.match(log, at)):
            yield range(at, at := hole.end())
        at = _end_of_command(log, at)


def _end_of_command(log: mmap.mmap, at: int) -> int | None:
    if not (words := _LENGTH.match(log, at)):
        return None
    at = words.end()
    for _ in range(int(words[1])):
        if not (word := _LENGTH.match(log, at)):
            return None
        at = word.end() + int(word[1]) + 2
    return at if log[at - 2 : at] == b"\r\n" else None


def _keep_a_copy(path: Path, folder: Path) -> str:
    copy = folder / f"{path.name}.before-{time.strftime('%Y%m%d-%H%M%S')}"
    try:
        copy_privately(path, copy)
    except OSError as error:
        copy.unlink(missing_ok=True)
        return f"No copy could be kept: {error.strerror}"
    return f"The log as it was is kept as {copy}"
