"""Reads text files as editors, Windows and spreadsheets really save them."""

import base64
import codecs
import json
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from plyworks_engine.errors import InputError
from plyworks_workers.host.environment import expanded

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 128 * 2**20

# Marks left by joined files, DOS's end of file, and the spaces that word processors use.
_INVISIBLE = str.maketrans(
    {"\ufeff": None, "\u200b": None, "\x1a": None, "\u00a0": " ", "\u202f": " "}
)
_CHESS_CONTENT = re.compile(r'(?:(?<=\s)"[^"]*"|\{[^}]*\}|[1-8QRBNO]#|[^#])*+')
_CELL_EDGES = " \t,;\"'\u201c\u201d\u2018\u2019"


def read_bytes(path: FilePath, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Reads a file of limited size. The path "-" means standard input."""
    try:
        if os.fspath(path) == "-":
            data = sys.stdin.buffer.read(max_bytes + 1)
        else:
            with expanded(path).open("rb") as file:
                data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes")
    return data


def read_text(path: FilePath, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The file's text with "\\n" for every line ending."""
    data = read_bytes(path, max_bytes)
    try:
        # This tells Unicode's encodings apart. A code page could only be guessed, often wrongly.
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if _is_chess_file(path, data):
            return plain_text(data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace"))
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path} is not a text file in UTF-8 or UTF-16 (byte {error.object[error.start]:#04x} "
            f'on line {line}): save it as UTF-8, which a spreadsheet calls "CSV UTF-8"'
        ) from None
    if "\0" in text:
        raise InputError(f"{path} is not a text file: save it as plain text")
    return plain_text(text)


def _is_chess_file(path: FilePath, data: bytes) -> bool:
    """The standard of PGN and EPD prescribes Latin-1, and only names and comments need it."""
    is_named = os.fspath(path).lower().endswith((".pgn", ".epd"))
    return b"\0" not in data and (is_named or b'[White "' in data[:2000])


def plain_text(text: str) -> str:
    if text.isascii() and "\r" not in text and "\x1a" not in text:
        return text  # A large one is not copied.
    return re.sub(r"\r+\n|\r", "\n", unicodedata.normalize("NFC", text).translate(_INVISIBLE))


def lines_of(text: str) -> Iterator[str]:
    """Yields the lines lazily, each with its line ending."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))


def without_comment(line: str, is_chess: bool = False) -> str:
    """In chess, a # may also mark a mate, or stand in an EPD's quotes or a PGN's braces."""
    if not is_chess:
        return line.partition("#")[0]
    if line.startswith("%"):
        return ""
    found = _CHESS_CONTENT.match(line) if "#" in line else None
    return found[0] if found else line


def meaningful_lines(lines: Iterable[str], is_chess: bool = False) -> Iterator[tuple[int, str]]:
    """Numbered lines, without comments, blank lines, or a spreadsheet's quotes and empty cells."""
    for number, line in enumerate(lines, start=1):
        if content := without_comment(line, is_chess).strip().strip(_CELL_EDGES):
            yield number, content


# How a file is read into a job's option, for each value of the option's trait `file`.
READERS: dict[str, Callable[[FilePath], object]] = {
    "text": lambda path: read_text(path, max_bytes=2**20),
    "lines": lambda path: read_text(path) + "\n",  # The line break tells it from a name.
    "base64": lambda path: base64.b64encode(read_bytes(path, max_bytes=256 * 2**20)).decode(),
}
