"""The players at a SpecDescent table: people, who hold a seat's secret, and the engine."""

import hashlib
import unicodedata

from pydantic import BaseModel

from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Limits

COLOURS = ("red", "orange", "turquoise", "blue", "green", "violet")
ENGINE_DEPTHS = {
    1: 1,
    2: 2,
    3: 4,
    4: 6,
    5: None,
}  # By level. The last looks as deep as time allows.
MAX_NAME_LENGTH = 30

_LONGEST_THOUGHT = 1.0  # Seconds.
_VARIETY = 100  # At level 1.
_REORDERING = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


class Player(BaseModel):
    name: str
    key: str | None = None  # A digest of a person's secret.
    level: int | None = None  # The engine's.
    colour: str | None = None
    army: str | None = None
    is_army_dealt: bool = False  # It was picked for the player.
    is_ready: bool = False  # For the end of the present phase.
    has_left: bool = False  # Between the drawing of seats and the first move.


def person(name: str, secret: str) -> Player:
    tidy = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 1 <= len(tidy) <= MAX_NAME_LENGTH:
        raise InputError(f"a name needs 1 to {MAX_NAME_LENGTH} characters").at("name")
    if any(unicodedata.category(it) in ("Cc", "Cs") or it in _REORDERING for it in tidy):
        raise InputError("a name cannot hold control characters").at("name")
    return Player(name=tidy, key=key_of(secret))


def engine(level: int) -> Player:
    strength(level)
    return Player(name=f"Engine {level}", level=level)


def strength(level: int, seconds: float = _LONGEST_THOUGHT) -> tuple[Limits, int]:
    """A level's limits for a move, and its variety."""
    if level not in ENGINE_DEPTHS:
        raise InputError(f"the engine's level must be from 1 to {len(ENGINE_DEPTHS)}, not {level}")
    limits = Limits(ENGINE_DEPTHS[level], seconds=min(seconds, _LONGEST_THOUGHT))
    return limits, _VARIETY // level**2


def key_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
