"""Moves for a person to read: as squares or in the players' words, with pushes marked."""

from collections.abc import Iterable, Iterator
from typing import Literal

from plyworks_engine.api.capabilities import Narration
from plyworks_engine.api.game import Position
from plyworks_engine.api.match_position import advance
from plyworks_engine.api.move_lists import PUSH_MARK
from plyworks_engine.errors import InputError

Notation = Literal["squares", "players"]

NOTATION_HELP = ("NAME", "Write moves as squares, or as players do: Blue Right 1 Red.")


def read_notation(name: str | None) -> Notation:
    match (name or "squares").strip().lower():
        case "squares":
            return "squares"
        case "players":
            return "players"
    raise InputError(f"unknown notation {name!r:.60}: choose squares or players").at("notation")


def along(position: Position, moves: Iterable[str]) -> Iterator[tuple[Position, str]]:
    """Each move with the position before it."""
    for move in moves:
        yield position, move
        position = advance(position, move)


def in_words(position: Position, move: str) -> str:
    return move if position.outcome else Narration.of(position).players_notation(move)


def spell(position: Position, move: str, notation: Notation) -> str:
    written = in_words(position, move) if notation == "players" else move
    return (
        f"{written} {PUSH_MARK}"
        if not position.outcome and Narration.of(position).is_push(move)
        else written
    )


def spell_line(position: Position, moves: Iterable[str], notation: Notation) -> str:
    return separator(notation).join(spell(*step, notation) for step in along(position, moves))


def separator(notation: Notation) -> str:
    return ", " if notation == "players" else " "
