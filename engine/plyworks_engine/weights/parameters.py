"""The values that a user gives to a game's search parameters. Free of NumPy."""

from collections.abc import Mapping
from difflib import get_close_matches

from plyworks_engine.api.game import Game
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError


def read_parameters(game: Game, options: Mapping[str, str]) -> dict[str, int]:
    """By their declared names. Case is ignored, as in UGI."""
    declared = {it.name.lower(): it for it in game.search_parameters}
    values = {}
    for typed, text in options.items():
        parameter = declared.get(typed.strip().lower())
        if parameter is None:
            names = [it.name for it in declared.values()]
            close = get_close_matches(typed[:60], names, n=1)
            hint = (
                f"did you mean {close[0]!r}?" if close else f"it has {', '.join(names) or 'none'}"
            )
            raise InputError(
                f"our engine has no option {excerpt(typed, 60)} in {game.title}: {hint}"
            )
        name, _, least, most, _ = parameter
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
