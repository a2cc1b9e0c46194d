"""One player's army, as it is chosen before a SpecDescent game."""

import re
from itertools import combinations_with_replacement
from random import Random

from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError
from plyworks_engine.games.specdescent.armies import ARMY_PRICE, ARMY_SIZE, Piece, check_pieces
from plyworks_engine.games.specdescent.roster import Roster

_PIECE = re.compile(r"([A-Z])([0-9]?)")


def read_army(text: str, seats: int, roster: Roster, may_lack: bool = False) -> list[Piece]:
    typed = re.sub(r"[\s+,]", "", text).upper()
    if _PIECE.sub("", typed):
        raise InputError(
            f"cannot read the army {excerpt(text)}: write a letter for each piece, with a digit "
            f"after one that carries a Super ({roster.price_list()})"
        )
    pieces = [Piece(letter, int(level or 0)) for letter, level in _PIECE.findall(typed)]
    if len(pieces) > ARMY_SIZE[seats] or (len(pieces) < ARMY_SIZE[seats] and not may_lack):
        raise InputError(
            f"with {seats} players an army has exactly {ARMY_SIZE[seats]} pieces, not {len(pieces)}"
        )
    try:
        check_pieces(pieces, seats, roster)
    except InputError as error:
        raise InputError(f"the army {typed}: {error}") from None
    return pieces


def write_army(pieces: list[Piece]) -> str:
    return "".join(piece.label for piece in pieces)


def letters_of(army: str) -> list[str]:
    return sorted(letter for letter in army if letter.isalpha())


def random_army(seats: int, roster: Roster, random: Random) -> str:
    """One of the armies that spend nearly all that can be spent, with the strongest Supers."""
    prices = {
        letters: sum(roster.types[letter].price for letter in letters)
        for letters in combinations_with_replacement(roster.types, ARMY_SIZE[seats])
    }
    affordable = {it: price for it, price in prices.items() if price <= ARMY_PRICE[seats]}
    if not affordable:
        raise InputError(
            f"no {ARMY_SIZE[seats]} pieces of the roster {roster.name!r} cost at most "
            f"{ARMY_PRICE[seats]}, the limit with {seats} players"
        )
    dearest = max(affordable.values())
    chosen = random.choice([it for it, price in affordable.items() if price >= dearest - 1])
    return write_army(
        [
            Piece(letter, 0 if letter in chosen[:place] else len(roster.types[letter].supers))
            for place, letter in enumerate(chosen)
        ]
    )
