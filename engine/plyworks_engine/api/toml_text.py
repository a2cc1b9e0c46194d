"""The one reader of users' TOML. It refuses at once what would cost `tomllib` seconds."""

import os
import re
import tomllib
from itertools import islice
from typing import Any

from plyworks_engine.errors import InputError

MAX_NESTING = 16  # Of brackets, and of a dotted key's parts. tomllib is quadratic in the latter.
MAX_KEYS = 20_000  # Each key's part, table and list counts. A table costs tomllib a kilobyte.
MAX_WORD_LENGTH = 200  # Of a number, or a key without quotes.

# One that is left open ends where tomllib will give up.
_TEXT_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
_DOTTED_KEY = re.compile(rf"(?:\.[ \t]*+[\w\"-]++[ \t]*+){{{MAX_NESTING}}}")
_LONG_WORD = re.compile(rf"(?<![\w-])[\w-]{{{MAX_WORD_LENGTH + 1}}}")
_HINTS = {
    r"[\u201c\u201d\u2018\u2019]": 'use plain quotes, "like these"',
    r'=\s*+\[?\s*+"[^"]*\\': "write a path with /, or in single quotes",
    r"=\s*\d+,\d": "write a number with a point for its fraction, and no commas",
    r"=\s*(True|False|TRUE|FALSE)\b": "write true and false in lower case",
    r"=\s*(?!true|false)[^\s\d\"'\[{+-]|=\s*\d+[+:]": "put text in quotes",
    r"^\[players\]": "begin each player with [[players]], in double brackets",
    r"^[^=\[]*$": "write key = value, and begin a title or a comment with #",
}


def parse_toml(text: str, path: str | os.PathLike[str] = "") -> dict[str, Any]:
    """The caller limits the text's size. An error has the `path` and the line."""
    try:
        _require_within_limits(text)
        return _load(text)
    except InputError as error:
        raise error.at(file=os.fspath(path)) from None


def _require_within_limits(text: str) -> None:
    bare = _TEXT_OR_COMMENT.sub(lambda it: '"' + "\n" * it[0].count("\n"), text)

    def refusal(cause: str, place: re.Match[str]) -> InputError:
        return InputError(cause).at(line=bare.count("\n", 0, place.start()) + 1)

    if place := _DOTTED_KEY.search(bare):
        raise refusal(f"a key is nested too deeply: the limit is {MAX_NESTING} parts", place)
    if place := _LONG_WORD.search(bare):
        raise refusal(f"a key or a number is longer than {MAX_WORD_LENGTH} characters", place)
    depth = 0
    for place in islice(re.finditer(r"[][{}]", bare), 2 * MAX_KEYS):
        depth += 1 if place[0] in "[{" else -1
        if depth > MAX_NESTING:
            raise refusal(f"brackets are nested too deeply: the limit is {MAX_NESTING}", place)
    if place := next(islice(re.finditer(r"[.=\[{]", bare), MAX_KEYS, None), None):
        raise refusal(f"there are more than the limit of {MAX_KEYS:,} keys and tables", place)


def _load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message = str(error)
    # Before Python 3.14, its message is the only place where tomllib gives the line.
    place = re.search(r" \(at line (\d+), column \d+\)$", message)
    if place is None:
        raise InputError(f"not valid TOML: {message[-200:]}")
    line = text.split("\n")[int(place[1]) - 1].strip()[:1000]
    hint = next((f": {it}" for pattern, it in _HINTS.items() if re.search(pattern, line)), "")
    cause = f"cannot read {line!r:.80} as TOML ({message[: place.start()][:200]}){hint}"
    raise InputError(cause).at(line=int(place[1]))
