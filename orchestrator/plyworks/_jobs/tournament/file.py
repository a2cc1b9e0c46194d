"""A tournament as its owner gives it: a TOML file or a mapping, with paths and commands."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import Field

from plyworks._jobs.specification import Queueing, Specification
from plyworks._jobs.tournament.paths import load_files, name_openings
from plyworks._jobs.tournament.specification import MAX_CONTESTANTS
from plyworks._jobs.tournament.submission import DEFAULT_PAIRS, prepare
from plyworks._players.known_keys import require_known_keys
from plyworks._players.localising import localise_player
from plyworks._text_files import FilePath, read_text
from plyworks_engine.errors import InputError

VERSION = 1

_MAX_BYTES = 2**20
# The keys that these are about, since the engine knows nothing of the file.
_ENGINES_MESSAGES = {
    "unknown game": "game",
    "unknown Kamisado rules": "rules",
    "SpecDescent has no rule set": "rules",
}
_Submitted = TypeVar("_Submitted")


class Subscription(Specification):
    """PI2C bots that enter by themselves."""

    bots: int | None = Field(None, ge=1, le=MAX_CONTESTANTS)
    wait: float | None = Field(None, gt=0, le=86_400)
    host: str = "127.0.0.1"
    port: int = Field(3000, ge=0, le=65_535)


def submit_tournament(
    submit: Callable[[dict[str, Any]], _Submitted],
    source: FilePath | Mapping[str, Any],
    *,
    tell: Callable[[str], None] = lambda message: None,
    **overrides: Any,
) -> _Submitted:
    """Paths and commands count from the file's folder. `overrides` replace the source's keys."""
    text, folder = "", Path.cwd()
    if isinstance(source, Mapping):
        fields = dict(source)
    else:
        text = read_text(source, _MAX_BYTES)
        fields = _parse_toml(text, source)
        folder = Path(source).expanduser().absolute().parent
    for key, value in overrides.items():
        if isinstance(value, Mapping) and isinstance(fields.get(key), Mapping):
            fields[key] = {**fields[key], **value}
        elif value is not None and (key, value) != ("priority", 0):
            fields[key] = value

    openings = None
    try:
        _check_version(fields.pop("version", VERSION))
        openings = load_files(fields, folder, _openings_needed(fields))
        if isinstance(fields.get("players"), list | tuple):
            fields["players"] = [localise_player(it, folder) for it in fields["players"]]
        if "subscription" in fields:
            _gather(fields, tell)
        return submit(fields | {"kind": "tournament"})
    except InputError as error:
        named = name_openings(error, openings)
        if isinstance(source, Mapping) or named is not error:
            raise named from None
        line = _find_line(text, str(error))
        raise type(error)(f"{os.fspath(source)}{f', line {line}' * bool(line)}: {error}") from None


def _parse_toml(text: str, path: FilePath) -> dict[str, Any]:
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


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise InputError(f"version must be a whole number from 1 up, not {version!r:.40}")
    if version > VERSION:
        raise InputError(
            f"version is {version}, and this release reads tournaments up to version {VERSION}: "
            "upgrade Plyworks"
        )


def _openings_needed(fields: Mapping[str, Any]) -> object:
    form = str(fields.get("format", "round-robin")).strip().lower()
    pairs = fields.get("pairs", DEFAULT_PAIRS.get(form, DEFAULT_PAIRS["round-robin"]))
    rounds = fields.get("rounds", MAX_CONTESTANTS.bit_length() if form == "swiss" else 1)
    return pairs * rounds if isinstance(pairs, int) and isinstance(rounds, int) else None


def _gather(fields: dict[str, Any], tell: Callable[[str], None]) -> None:
    from plyworks._players.subscription import gather_subscribers

    table, players = fields.pop("subscription"), fields.get("players", [])
    if not isinstance(table, Mapping) or not isinstance(players, list):
        raise InputError("subscription must be a table, and players a list of tables")
    require_known_keys(table, Subscription.model_fields, "subscription: ")
    wanted = Subscription.check(table)
    if wanted.bots is None and wanted.wait is None:
        raise InputError("subscription: say how many `bots` to wait for, or how long to `wait`")
    # Any other mistake must show now, and not after everybody has subscribed.
    stand_ins = [
        {"name": f"subscriber {number}", "address": f"127.0.0.1:{number}"}
        for number in range(1, (wanted.bots or max(2 - len(players), 1)) + 1)
    ]
    own = {key: it for key, it in fields.items() if key not in ("kind", *Queueing.model_fields)}
    prepare(own | {"players": players + stand_ins})
    taken = [player["name"].strip() for player in players]
    fields["players"] = players + gather_subscribers(
        count=wanted.bots,
        host=wanted.host,
        port=wanted.port,
        timeout=wanted.wait,
        taken=taken,
        tell=tell,
    )


def _find_line(text: str, message: str) -> int | None:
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
