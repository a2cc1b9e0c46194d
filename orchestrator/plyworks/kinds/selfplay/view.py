"""Presents a self-play job's result."""

from plyworks.kinds.tournament.games_view import Document, outcomes, warnings
from plyworks.present.blocks import Block, note
from plyworks.present.words import counted


def present(result: Document) -> list[Block]:
    advice = note(
        f"{counted(result['positions'], 'position')} for training: export with "
        "`plyworks games ID --training --out FILE.parquet`."
    )
    return [outcomes(result, advice), *warnings(result)]
