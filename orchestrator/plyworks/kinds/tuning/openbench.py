"""OpenBench's lines for an SPSA: name, type, start, min, max, c_end, r_end.

Fishtest's lines are the same without the type.
"""

import csv
import re
from collections.abc import Iterator
from typing import Any

from plyworks.kinds.tuning.specification import ParameterSpecification
from plyworks_engine.errors import InputError, placed
from plyworks_workers.tournaments.spsa import Parameter

_COLUMNS = ("name", "type", "start", "min", "max", "c_end", "r_end")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_LONGEST_LINE = 1000
_HEADERS = (["name", "type"], ["name", "start"], ["name", "value"], ["sep="])


def read_lines(text: str) -> Iterator[tuple[int, ParameterSpecification]]:
    """Each with its line's number. Comments and a spreadsheet's header are passed over."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        with placed(line=number):
            cells = _cells(re.sub(r"(^|\s)(#|//).*", "", line))
            if cells and [it.lower() for it in cells[:2]] not in _HEADERS:
                yield number, _parameter(cells)


def is_one_line(given: object) -> bool:
    """Whether it is a parameter's line, and so no file's name."""
    return isinstance(given, str) and "\n" not in given and max(map(given.count, ",;\t")) >= 4


def write_line(parameter: Parameter) -> str:
    name, start, low, high, is_whole, c_end, r_end = parameter
    name = '"' + name.replace('"', '""') + '"' if re.search('[,;"]', name) else name
    numbers = [f"{it:.15g}" for it in (start, low, high)] + [f"{it:.4g}" for it in (c_end, r_end)]
    return ", ".join([name, "int" if is_whole else "float", *numbers])


def _cells(line: str) -> list[str]:
    if len(line) > _LONGEST_LINE:
        raise InputError(f"it is longer than the limit of {_LONGEST_LINE:,} characters")
    line = line.strip()
    separator = next((it for it in "\t;" if line.count(it) >= 4), ",")
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"cannot read {line!r:.60}: {error}") from None
    cells = [it.strip().rstrip(",;") for it in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _parameter(cells: list[str]) -> ParameterSpecification:
    is_fishtests = len(cells) > 1 and bool(re.match(r"[-+\u2212.\d]", cells[1]))
    columns = [it for it in _COLUMNS if not (is_fishtests and it == "type")]
    if len(cells) > len(columns) and not _NUMBER.fullmatch(cells[len(columns)]):
        cells = cells[: len(columns)]  # A column of remarks.
    if len(cells) not in ((6,) if is_fishtests else (5, 7)):
        raise InputError(
            f"cannot read {', '.join(cells)!r:.80}: write {', '.join(_COLUMNS)}, as in "
            "Margin, int, 50, 0, 200, 10, 0.002, or the same without the type. Use a point for a "
            "fraction, and begin a title with #"
        )
    fields: dict[str, Any] = dict(zip(columns, cells, strict=False))
    for key in columns[columns.index("start") : len(cells)]:
        cell = fields[key].replace("\u2212", "-")
        if not _NUMBER.fullmatch(cell) or _GROUPED.fullmatch(cell):
            raise InputError(f"{key} must be a number such as 1500 or 0.25, not {cell!r:.40}")
        fields[key] = float(cell.replace(",", "."))
    if is_fishtests:  # Fishtest has only whole options, so a fraction is from somewhere else.
        is_whole = all(fields[key].is_integer() for key in ("start", "min", "max"))
        fields["type"] = "int" if is_whole else "float"
    return ParameterSpecification.check(fields)
