"""Opens a game as a PettingZoo environment. Only opening one needs that library."""

from __future__ import annotations

from importlib.util import find_spec
from random import Random
from typing import TYPE_CHECKING

from plyworks.client.positions import Moves, Position, where_of
from plyworks.inputs.matches import begun, follow, with_match_rules
from plyworks.inputs.text_files import FilePath
from plyworks_engine.api import game as referee
from plyworks_engine.errors import InputError

if TYPE_CHECKING:
    from plyworks.client.turn_taking import Environment


def env(
    game: str,
    *,
    rules: str | None = None,
    position: str | Position | None = None,
    moves: Moves | None = None,
    armies: str | None = None,
    roster: FilePath | None = None,
    match: str | None = None,
    seats: int | None = None,
    random_setups: bool | None = None,
    render_mode: str | None = None,
) -> Environment:
    """A PettingZoo AEC environment. The first arguments are those of `plyworks.position`.

    With `random_setups`, each reset deals a new setup. That is the default for a game with no
    fixed start, unless a position, moves or armies are given.
    """
    if find_spec("pettingzoo") is None:
        raise InputError(
            "environments need PettingZoo: install the extra plyworks[pettingzoo], with "
            "`pip install '.[pettingzoo]'` in Plyworks's folder",
            code="missing_extra",
            extra="pettingzoo",
        )
    from plyworks.client.turn_taking import Environment

    if not isinstance(match, str | None):
        raise InputError(f"match must be a text, not {match!r:.60}").at("match")
    given = {"game": game, "rules": rules, "position": position, "armies": armies}
    where = with_match_rules(where_of(given | {"moves": moves, "roster": roster}), match)
    opened, is_placed = where.open_game(), any((where.position, where.moves, where.armies))
    if seats is not None and seats not in opened.seat_counts:
        choices = " or ".join(map(str, opened.seat_counts))
        raise InputError(f"{opened.title} has {choices} seats, not {seats!r:.40}").at("seats")
    if random_setups is None:
        random_setups = not (is_placed or referee.has_fixed_start(opened))
    if not random_setups:
        line = follow(where, match).positions
        if line[-1].outcome:
            raise InputError("the game is over in this position").at("position")
        if seats not in (None, line[-1].seats):
            raise InputError(f"the position has {line[-1].seats} seats, not {seats}").at("seats")
        return Environment(lambda _: line, render_mode)
    if is_placed:
        refusal = "random setups take the place of a position, moves and armies: leave those out"
        raise InputError(refusal).at("random_setups")

    def deal(random: Random) -> list[referee.Position]:
        return [begun(opened.random_setup(random, seats or opened.seat_counts[0]), match)]

    return Environment(deal, render_mode)
