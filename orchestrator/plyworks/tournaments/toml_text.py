"""A tournament's TOML: reading it, and finding the line that a mistake is on."""

import re
import tomllib
from typing import Any

from plyworks.inputs.text_files import FilePath
from plyworks_engine.errors import InputError


def parse_toml(text: str, path: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (RecursionError, MemoryError):
        raise InputError(f"{path}: its brackets are nested too deeply") from None
    except ValueError as error:  # tomllib's own, or Python's for a number of thousands of digits.
        # Before Python 3.14, its message is the only place where tomllib gives the line.
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        if place is None:
            raise InputError(f"{path} is not valid TOML: {error}") from None
        line = text.split("\n")[int(place[1]) - 1].strip()
        cause = str(error).replace(place[0], "")
        message = f"cannot read {line!r:.80} as TOML ({cause}){_hint(line)}"
        raise InputError(message).at(line=int(place[1]), file=str(path)) from None


def _hint(line: str) -> str:
    hints = {
        r"[\u201c\u201d\u2018\u2019]": 'use plain quotes, "like these"',
        r'=\s*\[?\s*"[^"]*\\': "write a path with /, or in single quotes",
        r"=\s*\d+,\d": "write a number with a point for its fraction, and no commas",
        r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
        r"=\s*(?!true|false)[^\s\d\"'\[{+-]|=\s*\d+[+:]": "put text in quotes",
        r"^\[players\]": "begin each player with [[players]], in double brackets",
        r"^[^=\[]*$": "write key = value, and begin a title or a comment with #",
    }
    return next((f": {hint}" for pattern, hint in hints.items() if re.search(pattern, line)), "")


def find_line(text: str, key: tuple[str | int, ...]) -> int | None:
    """The line of a key such as ("players", 1, "depth"), or else of the nearest table around it."""
    lines: dict[tuple[str | int, ...], int] = {}
    table: tuple[str | int, ...] = ()
    latest: dict[str, int] = {}  # The index of each list's last table.
    for number, line in enumerate(text.split("\n"), start=1):
        if header := re.match(r"\s*(\[\[?)\s*([\w.-]+)\s*\]", line):
            name, *inner = header[2].split(".")
            if header[1] == "[[" and not inner:
                latest[name] = latest.get(name, -1) + 1
            table = (name, latest[name], *inner) if name in latest else (name, *inner)
            lines.setdefault((name,), number)
            lines.setdefault(table, number)
        elif pair := re.match(r"\s*[\"']?([\w-]+)[\"']?\s*[=.]", line):
            lines.setdefault((*table, pair[1]), number)
    return next((lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in lines), None)
