"""Reads the node count from what a bench writes, in the forms that OpenBench accepts."""

import re

from plyworks_workers.players.record import Stream
from plyworks_workers.players.shipped.commands import Output

_LONGEST_LINE = 1_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NUMBER = r"(?<![\w.,])([0-9]{1,3}(?:[,'_][0-9]{3}){1,5}|[0-9]{1,18})(?!\w|[.,][0-9])"
_NODES = r"(?<![a-z])nodes(?![a-z]|\s*/|\s+(?:per|a|second)\b)"
_LABELLED = re.compile(rf"{_NODES}(?:\s+searched)?(?P<mark>[^\w,;]+){_NUMBER}")
_COUNTED = re.compile(rf"{_NUMBER}[^\w,;]+{_NODES}")


def count_in(line: str) -> int | None:
    """The count in `Nodes searched : 7270`, `Nodes: 7270` or `7270 nodes 484666 nps`."""
    line = _COLOUR.sub("", line).lower().strip()
    if line.startswith("info") and not line.startswith("info string"):
        return None  # One search's progress.
    labelled, counted = _LABELLED.search(line), _COUNTED.search(line)
    # With a number on either side, the line's other fields show which way it reads.
    if labelled and (not counted or labelled["mark"].strip() in (":", "=") or line[-1].isdigit()):
        return int(re.sub(r"\D", "", labelled[2]))
    return int(re.sub(r"\D", "", counted[1])) if counted else None


class BenchOutput(Output):
    def __init__(self) -> None:
        super().__init__()
        self._count: int | None = None
        self._open_line = ""

    def __call__(self, stream: Stream, text: str) -> None:
        super().__call__(stream, text)
        *lines, rest = re.split(r"[\r\n]", self._open_line + text)
        self._open_line = rest[: _LONGEST_LINE + 1]
        self._count = self._last_among(lines)

    @property
    def count(self) -> int | None:
        """That of the last line which has one."""
        return self._last_among([self._open_line])

    def _last_among(self, lines: list[str]) -> int | None:
        counts = (count_in(it) for it in reversed(lines) if len(it) <= _LONGEST_LINE)
        return next((it for it in counts if it is not None), self._count)
