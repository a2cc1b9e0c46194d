"""The piece types that armies are chosen from, and reading them from TOML."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from importlib.resources import files

from plyworks_engine.games.specdescent.betza import BetzaError, Pattern, parse_pattern
from plyworks_engine.referee import InputError, parse_toml

SUPER_LEVELS = 3

VERSION = 1
MAX_CHARACTERS = 100_000
MAX_PIECES = 26  # One for each letter.
MAX_NAME_LENGTH = 60
MAX_PRICE = 99

_LONGEST_SHOWN = 80
_ROSTER_KEYS = ("version", "name", "pieces")
_PIECE_KEYS = ("letter", "name", "price", "moves", "supers")
_EXAMPLES = {"letter": '"K"', "price": "4", "moves": '"FfW"'}  # For the keys that are required.
_PIECE_HEADER = re.compile(r"\s*\[\[\s*pieces\s*\]\]")


@dataclass(frozen=True)
class PieceType:
    letter: str
    name: str
    price: int
    moves: Pattern
    supers: tuple[Pattern, ...]  # Level 1 first. A type may have fewer than three, or none.


@dataclass(frozen=True, eq=False)
class Roster:
    """Two rosters play alike if their `hash` is the same."""

    name: str
    types: Mapping[str, PieceType]  # By letter.

    @cached_property
    def hash(self) -> str:
        """Covers all that can change play, and so not names, order or how a pattern is spelt."""
        meaning = sorted(
            (kind.letter, kind.price, kind.moves, kind.supers) for kind in self.types.values()
        )
        return hashlib.sha256(json.dumps(meaning).encode()).hexdigest()[:16]

    def price_list(self) -> str:
        return ", ".join(f"{kind.letter} {kind.name} {kind.price}" for kind in self.types.values())


class RosterError(InputError):
    """The text is not a roster."""


def default_roster_text() -> str:
    return files(__package__).joinpath("default_roster.toml").read_text(encoding="utf-8")


def parse_roster(text: str) -> Roster:
    try:
        return _read_roster(text)
    except RosterError as error:
        raise RosterError(f"roster: {error}") from None


def _read_roster(text: str) -> Roster:
    if len(text) > MAX_CHARACTERS:
        raise RosterError(
            f"the file has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. "
            "Check that it is the right file"
        )
    lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff").replace("\xa0", " "))
    document = _load_toml("\n".join(lines))
    # Before the keys, because a newer version may well have keys that this one does not know.
    _check_version(document.get("version", VERSION))
    _check_keys(document, _ROSTER_KEYS)
    tables = _piece_tables(document.get("pieces"))
    header_lines = [number for number, line in enumerate(lines, 1) if _PIECE_HEADER.match(line)]

    types: dict[str, PieceType] = {}
    for index, table in enumerate(tables):
        try:
            kind = _read_piece(table)
            if kind.letter in types:
                raise RosterError(
                    f"the letter {kind.letter} already belongs to {types[kind.letter].name}: "
                    "give each piece its own"
                )
        except RosterError as error:
            label = table.get("name", table.get("letter"))
            place = f"piece {_shown(label)}" if isinstance(label, str) else f"piece {index + 1}"
            if len(header_lines) == len(tables):  # Inline tables have no header.
                place += f" (from line {header_lines[index]})"
            raise RosterError(f"{place}: {error}") from None
        types[kind.letter] = kind
    return Roster(_read_name(document.get("name", "custom")), types)


def _shown(value: object) -> str:
    """A user's value for a message, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def _load_toml(text: str) -> dict[str, object]:
    try:
        return parse_toml(text)
    except InputError as error:
        raise RosterError(str(error)) from None


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise RosterError(f"'version' is {_shown(version)}: write version = {VERSION}")
    if version > VERSION:
        raise RosterError(
            f"the file is version {_shown(version)}, "
            f"and this Plyworks reads up to version {VERSION}: upgrade Plyworks"
        )


def _check_keys(table: Mapping[str, object], known: Sequence[str]) -> None:
    for key in table:
        if key not in known:
            close = get_close_matches(key.lower(), known, n=1)
            remedy = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(known)}"
            raise RosterError(f"unknown key {_shown(key)}: {remedy}")


def _piece_tables(value: object) -> list[dict[str, object]]:
    if not value or not isinstance(value, list) or not all(isinstance(v, dict) for v in value):
        raise RosterError(
            "no pieces are listed: begin each with a [[pieces]] line, "
            "followed by its letter, name, price and moves"
        )
    if len(value) > MAX_PIECES:
        raise RosterError(f"it lists {len(value)} pieces: keep at most {MAX_PIECES}, one a letter")
    return value


def _read_piece(table: Mapping[str, object]) -> PieceType:
    _check_keys(table, _PIECE_KEYS)
    for key, example in _EXAMPLES.items():
        if key not in table:
            raise RosterError(f"{key!r} is missing: add a line such as {key} = {example}")

    letter, price, supers = table["letter"], table["price"], table.get("supers", [])
    if not isinstance(letter, str) or not re.fullmatch("[A-Za-z]", letter.strip()):
        raise RosterError(f"'letter' is {_shown(letter)}: use one letter from A to Z, in quotes")
    if type(price) is not int or not 1 <= price <= MAX_PRICE:
        raise RosterError(
            f"'price' is {_shown(price)}: use a whole number from 1 to {MAX_PRICE}, without quotes"
        )
    if not isinstance(supers, list) or len(supers) > SUPER_LEVELS:
        raise RosterError(
            f"'supers' is {_shown(supers)}: list up to {SUPER_LEVELS} patterns, level 1 first, "
            'such as supers = ["W", "WF"]'
        )
    letter = letter.strip().upper()
    return PieceType(
        letter=letter,
        name=_read_name(table.get("name", letter)),
        price=price,
        moves=_read_pattern(table["moves"], "'moves'"),
        supers=tuple(
            _read_pattern(text, f"'supers' level {level}") for level, text in enumerate(supers, 1)
        ),
    )


def _read_name(value: object) -> str:
    name = " ".join(value.split()) if isinstance(value, str) else ""
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise RosterError(
            f"'name' is {_shown(value)}: use 1 to {MAX_NAME_LENGTH} printable characters, in quotes"
        )
    return name


def _read_pattern(value: object, key: str) -> Pattern:
    if not isinstance(value, str):
        raise RosterError(f'{key} is {_shown(value)}: use Betza notation in quotes, such as "FfW"')
    try:
        return parse_pattern(value)
    except BetzaError as error:
        raise RosterError(f"{key}: {error}") from None
