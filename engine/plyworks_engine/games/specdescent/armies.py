"""Pieces, the armies that they make up, and the limits on both."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from random import Random
from typing import NamedTuple

from plyworks_engine.games.specdescent.roster import Roster
from plyworks_engine.referee import (
    ImpossiblePositionError,
    InputError,
    UnreadablePositionError,
    excerpt,
)

ARMY_SIZE = {2: 3, 3: 2}  # By the number of seats.
ARMY_PRICE = {2: 13, 3: 11}
EXAMPLE_ARMIES = "R2RN1/M3NS3"

_ARMY = re.compile(r"(?:[A-Z][0-9]?)+")
_PIECE = re.compile(r"([A-Z])([0-9]?)")


class Piece(NamedTuple):
    letter: str
    level: int = 0  # Of its Super, or 0 without one.
    square: int | None = None  # None while in hand.

    @property
    def label(self) -> str:
        return f"{self.letter}{self.level or ''}"


def in_order(pieces: Iterable[Piece], roster: Roster) -> tuple[Piece, ...]:
    """The pieces in one fixed order, dearest first, so that equal armies are written alike."""
    return tuple(
        sorted(
            pieces,
            key=lambda piece: (
                -roster.types[piece.letter].price,
                piece.letter,
                -piece.level,
                64 if piece.square is None else piece.square,
            ),
        )
    )


def parse_armies(text: str, roster: Roster) -> list[tuple[Piece, ...]]:
    """Each seat's pieces, from a text such as `R2RN1/M3NS3`."""
    typed = re.sub(r"[\s+]", "", text).upper().split("/")
    if len(typed) not in ARMY_SIZE or not all(_ARMY.fullmatch(army) for army in typed):
        raise UnreadablePositionError(
            f"cannot read the armies {excerpt(text)}: write two or three, separated by '/', as "
            f"piece letters with a digit after each that has a Super, such as {EXAMPLE_ARMIES}"
        )
    seats = len(typed)
    armies = []
    for seat, army in enumerate(typed, start=1):
        pieces = [Piece(letter, int(level or 0)) for letter, level in _PIECE.findall(army)]
        try:
            if len(pieces) < ARMY_SIZE[seats]:
                raise _wrong_size(len(pieces), seats)
            check_pieces(pieces, seats, roster)
        except ImpossiblePositionError as error:
            raise ImpossiblePositionError(f"seat {seat}'s army {army[:20]}: {error}") from None
        armies.append(in_order(pieces, roster))
    return armies


def check_pieces(pieces: Sequence[Piece], seats: int, roster: Roster) -> None:
    """Refuse pieces that could not be a legal army, or what is left of one."""
    if len(pieces) > ARMY_SIZE[seats]:
        raise _wrong_size(len(pieces), seats)
    for piece in pieces:
        _check_piece(piece, roster)

    for letter, count in Counter(piece.letter for piece in pieces if piece.level).items():
        if count > 1:
            raise ImpossiblePositionError(
                f"{count} of its {roster.types[letter].name} pieces have a Super, and only one "
                f"piece of a type may: keep the digit after one {letter} only"
            )

    price = sum(roster.types[piece.letter].price for piece in pieces)
    if price > ARMY_PRICE[seats]:
        raise ImpossiblePositionError(
            f"it costs {price}, and the price limit with {seats} players is {ARMY_PRICE[seats]}: "
            f"choose cheaper pieces ({roster.price_list()})"
        )


def _check_piece(piece: Piece, roster: Roster) -> None:
    kind = roster.types.get(piece.letter)
    if kind is None:
        raise ImpossiblePositionError(
            f"unknown piece {piece.letter!r}: choose from the roster {roster.name!r} "
            f"({roster.price_list()}), or give a roster that has it"
        )
    if piece.level > len(kind.supers):
        choices = [Piece(piece.letter, level).label for level in range(len(kind.supers) + 1)]
        raise ImpossiblePositionError(
            f"the {kind.name} has no Super of level {piece.level}: write {' or '.join(choices)}"
        )


def _wrong_size(size: int, seats: int) -> ImpossiblePositionError:
    needed = ARMY_SIZE[seats]
    remedy = f"add {needed - size}" if size < needed else f"remove {size - needed}"
    return ImpossiblePositionError(
        f"it has {size} piece{'s' * (size != 1)}, and an army with {seats} players "
        f"has exactly {needed}: {remedy}"
    )


def random_army(roster: Roster, seats: int, random: Random, odds: float | None = None) -> str:
    """With `odds`, each point of its price makes an army so many times as likely."""
    armies = affordable_armies(roster, seats)
    if odds is None:
        letters = random.choice(armies)
    else:
        prices = (sum(roster.types[letter].price for letter in it) for it in armies)
        letters = random.choices(armies, [odds**price for price in prices])[0]
    return "".join(
        f"{letter}{random.randint(0, len(roster.types[letter].supers)) or ''}"
        + letter * (letters.count(letter) - 1)
        for letter in dict.fromkeys(letters)
    )


@lru_cache(maxsize=8)
def affordable_armies(roster: Roster, seats: int) -> list[tuple[str, ...]]:
    """Every legal choice of piece letters, before Supers are given out."""
    types = roster.types
    choices = combinations_with_replacement(sorted(types), ARMY_SIZE[seats])
    found = [it for it in choices if sum(types[letter].price for letter in it) <= ARMY_PRICE[seats]]
    if not found:
        raise InputError(f"roster: no army for {seats} seats costs {ARMY_PRICE[seats]} or less")
    return found
