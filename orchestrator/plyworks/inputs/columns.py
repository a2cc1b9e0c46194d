"""A spreadsheet with a header: which columns hold the positions or moves, and their cells."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError

_SEPARATORS = "\t;,|"
_STARTS = ("position", "positions", "fen", "armies", "start")
_MOVES = ("moves", "move list", "movelist")


class Columns(NamedTuple):
    separator: str
    names: list[str]
    used: list[int]  # A position's column, then that of its moves. Either may be alone.

    def note(self) -> str:
        used = " and ".join(excerpt(self.names[it], 40) for it in self.used)
        others = [excerpt(it, 40) for n, it in enumerate(self.names) if it and n not in self.used]
        passed = f", and passed over {', '.join(others[:10])}" if others else ""
        return f"is a header: read the column{'s' * (len(self.used) > 1)} {used}{passed}"

    def rows(self, lines: Iterable[str], first: int) -> Iterator[tuple[int, str]]:
        """Each row's line number and text. `lines` begin at line `first`, below the header."""
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        number = first
        try:
            for cells in reader:
                if text := self._text([cell.strip() for cell in cells]):
                    yield number, text
                number = first + reader.line_num
        except csv.Error as error:
            message = f"cannot read this row ({error}): check its quotes"
            raise InputError(message).at(line=number) from None
        except InputError as error:
            raise error.at(line=number) from None

    def _text(self, cells: list[str]) -> str:
        is_comment = bool(cells) and cells[0].startswith("#") and not any(cells[1:])
        if is_comment or not any(cells) or cells == self.names:  # Joined files repeat the header.
            return ""
        if any(cells[len(self.names) :]):
            raise InputError(
                f"this row has more cells than the header's {len(self.names)}: put quotes round a "
                f"cell that holds {self.separator!r}"
            )
        used = [cells[it] for it in self.used if it < len(cells)]
        if broken := next((it for it in used if it.startswith("#")), None):
            raise InputError(
                f"{excerpt(broken, 40)} is no position or move: mend or delete its row"
            )
        if not (text := " ".join(it.partition("#")[0] for it in used).strip()):
            name = excerpt(self.names[self.used[0]], 40)
            raise InputError(f"this row has nothing under {name}: fill it in, or delete the row")
        return text


def find_columns(header: str, row: str, is_play: Callable[[str], bool]) -> Columns | None:
    """None unless the line above the first row names several columns, and the choice is clear."""
    for separator in _SEPARATORS:
        names, cells = _cells(header, separator), _cells(row, separator)
        while names and not names[-1]:
            names.pop()
        if len(names) < 2 or any(re.search(r"\d{4}", name) for name in names):  # A dated title.
            continue
        lower = [re.sub(r"[\s_]+", " ", name.lower()) for name in names]
        used = [
            lower.index(found)
            for known in (_STARTS, _MOVES)
            if (found := next((it for it in known if it in lower), None))
        ]
        playable = [number for number, cell in enumerate(cells) if is_play(cell)]
        if not used and len(cells) > 1 and len(playable) == 1 and playable[0] < len(names):
            used = playable
        if used:
            return Columns(separator, names, used)
    return None


def is_header(line: str) -> bool:
    """Whether its names alone show it to be one, whatever the row below it holds."""
    return find_columns(line, "", lambda cell: False) is not None


def _cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    return [cell.strip() for cell in cells]
