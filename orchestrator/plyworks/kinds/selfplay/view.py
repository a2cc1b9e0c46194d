"""A self-play job's result."""

from typing import Any

from rich.console import RenderableType

from plyworks.kinds.tournament.games_view import endings_summary, warnings_view
from plyworks.terminal.tables import counted


def view(result: dict[str, Any]) -> list[RenderableType]:
    return [
        endings_summary(result),
        f"{counted(result['positions'], 'position')} for training: export with "
        "`plyworks games ID --training --out FILE.parquet`.",
        *warnings_view(result),
    ]
