"""A board as a person sees it, with nothing of the terminal or page that will draw it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    """One square. Its texts alone say everything, so that it also reads without colour."""

    background: str  # Colours are "#rrggbb".
    ground: str = ""  # At most 3 characters about the square: its colour's letter, or trails.
    piece: str = ""  # At most 4 characters.
    piece_colour: str = ""
    piece_background: str = ""
    must_move: bool = False


@dataclass(frozen=True)
class Diagram:
    rows: tuple[tuple[Cell, ...], ...]  # Rank 8 first, each from file a.
    notes: tuple[str, ...]  # Lines to print below: whose turn it is, hands, a legend.
