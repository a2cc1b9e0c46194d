"""The one look that every table has."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from plyworks.terminal.output import printable


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> Table:
    """A header that begins with ">" is aligned right. The last column is cut short to fit."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    cells = [[it if isinstance(it, Text) else Text(printable(it)) for it in row] for row in rows]
    for number, header in enumerate(headers, start=1):
        is_last = number == len(headers)
        made.add_column(
            header.lstrip(">"),
            justify="right" if header.startswith(">") else "left",
            # rich narrows only columns that may wrap, and the cells below then refuse to.
            no_wrap=not is_last,
            overflow="ellipsis",
        )
    for row in cells:
        row[-1].no_wrap = True
        made.add_row(*row)
    return made


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
