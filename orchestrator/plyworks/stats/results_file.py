"""Reads a CSV file of results, as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches

from plyworks.inputs.text_files import FilePath, read_text
from plyworks.records.spreadsheets import from_cell
from plyworks.stats.ratings import MAX_PLAYERS, Row
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError

COLUMNS = ("first", "second", "wins", "draws", "losses")
MAX_COUNT = 10**9

_DELIMITERS = ",;\t|"
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,. '’_])\d{3})(?:\1\d{3})*")
_NUMBER = re.compile(r"\+?\d{1,18}(?:\.\d{0,18})?(?:[eE][+-]?\d{1,2})?")


def read_results(path: FilePath) -> tuple[list[str], list[Row]]:
    """Returns the players' names in order of appearance, and rows that refer to them by index."""
    text = read_text(path, max_bytes=64 * 2**20)
    try:
        return _parse(text)
    except InputError as error:
        raise error.at(file=str(path)) from None


def _parse(text: str) -> tuple[list[str], list[Row]]:
    numbers: dict[str, int] = {}
    spellings: dict[str, tuple[str, int]] = {}
    rows = []
    for line, cells in _records(text):
        first, second = (from_cell(cells[it]) for it in COLUMNS[:2])
        if not first or not second:
            raise InputError("a name is missing: give both first and second").at(line=line)
        for name in (first, second):
            folded = "".join(unicodedata.normalize("NFKC", name).casefold().split())
            known, where = spellings.setdefault(folded, (name, line))
            if known != name:
                raise InputError(
                    f"{excerpt(name)} and {excerpt(known)} on line {where} differ only in case or "
                    "spacing: spell one player alike everywhere, or give two players clearer names"
                ).at(line=line)
        if first == second:
            raise InputError(f"{excerpt(first)} cannot play against itself").at(line=line)
        wins, draws, losses = (_count(cells[it], it, line) for it in COLUMNS[2:])
        if games := wins + draws + losses:
            seats = (numbers.setdefault(name, len(numbers)) for name in (first, second))
            rows.append(Row(next(seats), next(seats), games, wins + draws / 2))
        if len(numbers) > MAX_PLAYERS:
            raise InputError(f"there are more than {MAX_PLAYERS:,} players, the limit").at(
                line=line
            )
    if not rows:
        raise InputError("it holds no games")
    return list(numbers), rows


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    lines = text.split("\n")
    skipped, delimiter, header = _find_header(lines)
    below = io.StringIO("\n".join(lines[skipped:]))
    reader = csv.reader(below, delimiter=delimiter, skipinitialspace=True)
    try:
        for raw in reader:
            line, cells = skipped + reader.line_num, [cell.strip() for cell in raw]
            # A name may begin with #, so a comment is only a line with no other cell.
            is_comment = cells and cells[0].startswith("#") and not any(cells[1:])
            if not any(cells) or is_comment or [cell.lower() for cell in cells] == header:
                continue
            if any(cells[len(header) :]) or len(cells) <= max(map(header.index, COLUMNS)):
                raise InputError(
                    f"expected {len(header)} cells as in the header, and found "
                    f"{len(cells)}: put quotes around a cell or a # comment that holds "
                    f"{delimiter!r}"
                ).at(line=line)
            yield line, {column: cells[header.index(column)] for column in COLUMNS}
    except csv.Error as error:
        raise InputError(str(error)).at(line=skipped + reader.line_num) from None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter, and the columns' names. Titles may come first."""
    best: tuple[int, list[str]] = (0, [])
    for number, line in enumerate(lines[:100], start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            header = [cell.strip().lower() for cell in cells]
            if twice := [it for it in COLUMNS if header.count(it) > 1]:
                raise InputError(f"the column {twice[0]!r} comes twice").at(line=number)
            if set(COLUMNS) <= set(header):
                return number, delimiter, header
            if len(set(COLUMNS) & set(header)) > len(set(COLUMNS) & set(best[1])):
                best = number, header
    expected = ",".join(COLUMNS)
    if not best[0]:
        raise InputError(f"it has no header: begin it with the line {expected}")
    missing = next(column for column in COLUMNS if column not in best[1])
    close = get_close_matches(missing, [it for it in best[1] if it not in COLUMNS], n=1)
    hint = f"is {close[0]!r} meant to be it?" if close else f"the header must have {expected}"
    raise InputError(f"the column {missing!r} is missing: {hint}").at(line=best[0])


def _count(cell: str, column: str, line: int) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}\.000", cell):
        raise InputError(
            f"{column} {cell!r} could be {cell[:-4]} or {cell.replace('.', '')}: "
            "write it without the point"
        ).at(line=line)
    # A count has no fraction, so three digits after a mark can only be thousands.
    plain = re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else cell.replace(",", ".")
    number = float(plain) if _NUMBER.fullmatch(plain) else 0.5
    if not number.is_integer() or number > MAX_COUNT:
        raise InputError(
            f"{column} must be a whole number from 0 to {MAX_COUNT:,}, not {excerpt(cell, 40)}"
        ).at(line=line)
    return int(number)
