"""Training rows: one for each position in which a player chose a move."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from plyworks.records.documents import GameDocument, line_of
from plyworks_engine.api.game import Game

FORMAT = 1

_ROWS_IN_A_GROUP = 50_000
_COLUMNS = {
    "format": "int8",
    "game": "int64",
    "ply": "int32",
    "position": "string",
    "seat": "int8",
    "move": "string",
    "score": "int32",
    "result": "float64",
    "variant": "string",
}


def rows(game: Game, documents: Iterable[GameDocument]) -> Iterator[dict[str, Any]]:
    """`score` and `result` are from the side of `seat`. The opening's moves give no rows."""
    variant = game.identity
    for document in documents:
        scores, points = document.get("scores"), document["points"]
        line = line_of(game, document)
        for ply, (move, position) in enumerate(zip(*line, strict=False)):
            if ply >= document["opening_plies"]:
                # Between a match's rounds, the winner chooses the refill.
                outcome = position.outcome
                seat = outcome.winner if outcome and outcome.winner else position.seat
                yield {
                    "format": FORMAT,
                    "game": document["index"],
                    "ply": ply,
                    "position": position.text,
                    "seat": seat,
                    "move": move,
                    "score": scores[ply] if scores else None,
                    "result": float(points[seat - 1]),
                    "variant": variant,
                }


def write_parquet(game: Game, all_rows: Iterator[dict[str, Any]]) -> Iterator[bytes]:
    import pyarrow
    from pyarrow import parquet

    about = {"format": FORMAT, "game": game.name, **game.describe()}
    schema = pyarrow.schema(list(_COLUMNS.items()), metadata={"plyworks": json.dumps(about)})
    written = io.BytesIO()

    def drain() -> bytes:
        piece = written.getvalue()
        written.seek(0)
        written.truncate()
        return piece

    # Arrow counts the bytes that it has written, so the buffer can be emptied behind its back.
    with parquet.ParquetWriter(written, schema, compression="zstd") as writer:
        while group := list(islice(all_rows, _ROWS_IN_A_GROUP)):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
            yield drain()
    yield drain()
