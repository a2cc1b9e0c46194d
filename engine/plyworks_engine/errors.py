"""What can be wrong with a user's input. Each message names the cause and the place."""


class PlyworksError(Exception):
    """The base of every error that Plyworks raises on purpose."""


class InputError(PlyworksError, ValueError):
    """The input was refused, and nothing was changed."""


class UnreadablePositionError(InputError):
    """The text is not a position in the game's notation."""


class ImpossiblePositionError(InputError):
    """The text is well formed, but the rules allow no such position."""


class UnreadableMoveError(InputError):
    """The text is not a move in the game's notation."""


class IllegalMoveError(InputError):
    """The move is well formed, but cannot be played in this position."""
