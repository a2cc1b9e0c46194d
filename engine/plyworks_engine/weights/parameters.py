"""The values that a user gives to a game's search parameters. Free of NumPy."""

from collections.abc import Mapping
from difflib import get_close_matches

from plyworks_engine.api.game import Game, Parameter
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError


def parameter_named(game: Game, typed: str) -> Parameter:
    """Case is ignored, as in UGI."""
    for parameter in game.search_parameters:
        if parameter.name.lower() == typed.strip().lower():
            return parameter
    names = [it.name for it in game.search_parameters]
    close = get_close_matches(typed[:60], names, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"it has {', '.join(names) or 'none'}"
    raise InputError(f"our engine has no option {excerpt(typed, 60)} in {game.title}: {hint}")


def read_parameters(game: Game, options: Mapping[str, str]) -> dict[str, int]:
    """By their declared names."""
    values = {}
    for typed, text in options.items():
        name, _, least, most, _ = parameter_named(game, typed)
        try:
            number = float(text)
        except ValueError:
            number = float("nan")
        if not (number.is_integer() and least <= number <= most):
            raise InputError(
                f"{name} must be a whole number from {least} to {most}, not {excerpt(text, 30)}"
            )
        values[name] = int(number)
    return values
