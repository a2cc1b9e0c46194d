"""CSV in which a user's text stays text, and never becomes a spreadsheet's formula."""

import csv
import io
from collections.abc import Iterable, Sequence

_STARTS_OF_FORMULAS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([_to_cell(value) for value in row] for row in rows)
    return text.getvalue().encode()


def from_cell(cell: str) -> str:
    """The text that `write_csv` was given."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def _to_cell(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _needs_guard(value) else value


def _needs_guard(text: str) -> bool:
    return text.lstrip("' ").startswith(_STARTS_OF_FORMULAS)
