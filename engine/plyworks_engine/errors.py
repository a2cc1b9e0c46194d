"""What can be wrong with a user's input. Each message names the cause and the place."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

Parameter = str | int | float | None


class PlyworksError(Exception):
    """The base of every error that Plyworks raises on purpose.

    The message is for people. Programs read `code`, which names the cause, and `parameters`, which
    holds the values that the message mentions. The default code follows from the class's name:
    an `IllegalMoveError` has "illegal_move".
    """

    def __init__(self, *args: object, code: str | None = None, **parameters: Parameter) -> None:
        super().__init__(*args)
        words = re.findall("[A-Z][^A-Z]*", type(self).__name__.removesuffix("Error"))
        self.code = code or "_".join(words).lower()
        self.parameters = parameters

    def reworded(self, message: str, **more: Parameter) -> Self:
        """The same error with another message, such as one that gives more context."""
        return type(self)(message, code=self.code, **self.parameters | more)


class InputError(PlyworksError, ValueError):
    """The input was refused, and nothing was changed.

    `key` is the path to the field at fault, such as ("players", 1, "depth"). `line` counts from 1
    in `file`, or without a file in that field's own lines.
    """

    key: tuple[str | int, ...] = ()
    line: int | None = None
    file: str | None = None

    def at(self, *key: str | int, line: int | None = None, file: str | None = None) -> Self:
        """Adds to the place. `key` goes in front, since it is the outer part of the path."""
        self.key = (*key, *self.key)
        self.line = line or self.line
        self.file = file or self.file
        return self

    @property
    def cause(self) -> str:
        """The message without its file and line."""
        return super().__str__()

    def __str__(self) -> str:
        place = [self.file] if self.file else list(self.key[:1]) if self.line else []
        place += [f"line {self.line}"] if self.line else []
        return f"{', '.join(map(str, place))}: {self.cause}" if place else self.cause


class UnreadablePositionError(InputError):
    """The text is not a position in the game's notation."""


class ImpossiblePositionError(InputError):
    """The text is well formed, but the rules allow no such position."""


class UnreadableMoveError(InputError):
    """The text is not a move in the game's notation."""


class IllegalMoveError(InputError):
    """The move is well formed, but cannot be played in this position."""


@contextmanager
def placed(*key: str | int, line: int | None = None) -> Iterator[None]:
    """Gives this place to an `InputError` from inside."""
    try:
        yield
    except InputError as error:
        error.at(*key, line=line)
        raise
