"""Why an action on a game in play was refused. Nothing was changed."""

from plyworks_engine.errors import InputError


class UnknownSessionError(InputError):
    """No such game is kept: it never was, or it has expired."""


class UntimelyError(InputError):
    """The action does not fit this moment of the game."""


class BusyError(InputError):
    """The server has as many games, or as much for its engine to do, as it takes."""
