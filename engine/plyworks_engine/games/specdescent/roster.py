"""The piece types that armies are chosen from."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from plyworks_engine.games.specdescent.betza import Pattern

SUPER_LEVELS = 3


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
