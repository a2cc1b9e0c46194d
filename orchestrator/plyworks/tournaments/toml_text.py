"""A tournament's TOML: reading it, and finding the line that a mistake is on."""

import re
import tomllib
from typing import Any

from plyworks.inputs.text_files import FilePath
from plyworks_engine.errors import InputError

# The keys that these are about, since the engine knows nothing of the file.
_ENGINES_MESSAGES = {
    "unknown game": "game",
    "unknown Kamisado rules": "rules",
    "SpecDescent has no rule set": "rules",
}


def parse_toml(text: str, path: FilePath) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (RecursionError, MemoryError):
        raise InputError(f"{path}: its brackets are nested too deeply") from None
    except ValueError as error:  # tomllib's own, or Python's for a number of thousands of digits.
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        if place is None:
            raise InputError(f"{path} is not valid TOML: {error}") from None
        line = text.split("\n")[int(place[1]) - 1].strip()
        cause = str(error).replace(place[0], "")
        raise InputError(
            f"{path}, line {place[1]}: cannot read {line!r:.80} as TOML ({cause}){_hint(line)}"
        ) from None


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


def find_line(text: str, message: str) -> int | None:
    """The line of the key that a message begins with, or else of the player that it is about."""
    if named := re.match(r"players?:? '(.+?)'[ :]", message):
        naming = rf"\s*name\s*=\s*[\"']\s*{re.escape(named[1])}\s*[\"']"
        lines = enumerate(text.split("\n"), start=1)
        return max((number for number, line in lines if re.match(naming, line)), default=None)
    found = re.match(
        r"(?:player (\d+): |(sprt|subscription)[.:] ?)?(?:unknown key )?'?([\w-]*)", message
    )
    assert found
    key = next(
        (it for words, it in _ENGINES_MESSAGES.items() if message.startswith(words)), found[3]
    )
    wanted = f"players {found[1]}" if found[1] else found[2] or ""
    table, players, header = "", 0, None
    for number, line in enumerate(text.split("\n"), start=1):
        if opened := re.match(r"\s*\[+\s*([\w.-]+)\s*\]", line):
            players += opened[1] == "players"
            table = f"players {players}" if opened[1] == "players" else opened[1]
            header = number if table == wanted else header
            if not wanted and table == key:
                return number
        elif table == wanted and re.match(rf"\s*[\"']?{re.escape(key)}[\"']?\s*=", line):
            return number
    return header
