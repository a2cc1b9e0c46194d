"""How many cores, and how much memory, this process can really use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_GROUPS = Path("/sys/fs/cgroup")


@cache
def usable_cores() -> int:
    """Within a container's or a service's CPU limit, which hides no core from `os`."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([visible or 1, *cpu_limits(_GROUPS, _own_group())])


@cache
def usable_megabytes() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    group = Path(_own_group())
    files = [_GROUPS / folder / "memory.max" for folder in (group, *group.parents)]
    for file in (*files, _GROUPS / "memory" / "memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # No such file, or "max".
            limits.append(int(file.read_text()))
    return min(limits) >> 20


def free_megabytes() -> int:
    """What this process can still take, within its control group's limit too."""
    import psutil  # Only long searches ask, and it would slow every command.

    used = 0
    with suppress(OSError):
        lines = (_GROUPS / _own_group() / "memory.stat").read_text().splitlines()
        used = sum(int(it) for name, it in map(str.split, lines) if name in ("anon", "shmem"))
    return min(int(psutil.virtual_memory().available) >> 20, usable_megabytes() - (used >> 20))


def _own_group() -> str:
    try:
        return Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
    except OSError:
        return ""


def cpu_limits(root: Path, group: str) -> Iterator[int]:
    """In whole cores, for a control group and each one above it."""
    # cgroup v2 keeps a quota and its period in one file, and v1 in two.
    sources = [[root / folder / "cpu.max"] for folder in (Path(group), *Path(group).parents)]
    sources.append([root / "cpu" / f"cpu.cfs_{name}_us" for name in ("quota", "period")])
    for files in sources:
        with suppress(OSError, ValueError):  # No such file, or "max".
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                yield max(quota // period, 1)
