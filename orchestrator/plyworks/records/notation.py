"""Moves for a person to read: as squares or in the players' words, with pushes marked."""

from collections.abc import Iterable, Iterator
from typing import Literal

from plyworks_engine.api.capabilities import ChessFiles, Narration
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.match_position import advance
from plyworks_engine.api.move_lists import PUSH_MARK
from plyworks_engine.errors import InputError

Notation = Literal["squares", "players"]

NOTATION_HELP = (
    "NAME",
    "Write moves as squares, or as players do: Blue Right 1 Red, or Nf3 (san).",
)


def read_notation(name: str | None) -> Notation:
    match (name or "squares").strip().lower():
        case "squares":
            return "squares"
        case "players" | "san":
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
    """SAN has its move numbers, as in 12... Nf6 13. e5."""
    steps = along(position, moves)
    if _is_san(notation, position.game):
        return " ".join(numbered(*step, notation, ply) for ply, step in enumerate(steps, start=1))
    return separator(notation).join(spell(*step, notation) for step in steps)


def numbered(
    position: Position, move: str, notation: Notation, ply: int, is_first: bool = False
) -> str:
    """A line's move after the number of its ply, from 1. SAN counts as a score sheet does."""
    written = spell(position, move, notation)
    if not _is_san(notation, position.game):
        return f"{ply}. {written}"
    if position.seat == 1 or is_first or ply == 1:
        return f"{ChessFiles.of(position.game).move_number(position)} {written}"
    return written


def separator(notation: Notation, game: Game | None = None) -> str:
    """Players' words have spaces within a move, but SAN has none."""
    return ", " if notation == "players" and not (game and _is_san(notation, game)) else " "


def _is_san(notation: Notation, game: Game) -> bool:
    return notation == "players" and ChessFiles.of(game).has_chess_files()
