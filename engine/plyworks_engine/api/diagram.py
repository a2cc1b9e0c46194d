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
    move: str = ""  # What a click here plays. The page reads moves like a1 and a1b2 by itself.


@dataclass(frozen=True)
class Diagram:
    rows: tuple[tuple[Cell, ...], ...]  # The top one first, each from the left.
    notes: tuple[str, ...]  # Lines to print below: first whose turn it is, then hands, a legend.
    files: tuple[str, ...] = ()  # The columns' labels, if they are not a, b, c…

    @property
    def file_labels(self) -> tuple[str, ...]:
        return self.files or tuple(map(_letters, range(len(self.rows[0]))))


def _letters(file: int) -> str:
    """a to z, then aa."""
    return (_letters(file // 26 - 1) if file >= 26 else "") + chr(ord("a") + file % 26)
