"""A game that was played again, beside the stored one."""

from typing import Any

from rich.console import RenderableType

from plyworks.kinds.tournament.games_view import ending, heading
from plyworks.terminal.tables import counted


def view(result: dict[str, Any]) -> list[RenderableType]:
    game = result["replayed"]
    if game is None:
        return ["The game has not been played again yet."]
    verdict = "It is identical to the stored game."
    if not result["identical"]:
        shared = counted(result["shared_plies"], "ply", "plies")
        verdict = f"It differs from the stored game after {shared}."
    return [heading(game), " ".join(game["moves"]), *ending(game), verdict]
