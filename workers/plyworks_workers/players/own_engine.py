"""Our engine's settings and start-up when it runs as a UGI or PI2C bot."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import TYPE_CHECKING

from plyworks_engine.api.capabilities import Match
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.compiler.loading import compile_kernels, telling, watched_by
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.weights.tuning import AS_SHIPPED, Tuning
from plyworks_workers.books.file import Book
from plyworks_workers.players.book_moves import book_move
from plyworks_workers.players.move_choice import choose_move

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

DEFAULT_TABLE_MB = 128


@dataclass(frozen=True)
class Style:
    """How the engine chooses its moves, apart from its search limits."""

    table_mb: int = DEFAULT_TABLE_MB
    book: Book | None = None
    variety: int = 0
    seed: int = 0
    threads: int = 1
    lines: int = 1
    tuning: Tuning = AS_SHIPPED

    def choose(
        self,
        engine: Engine,
        position: Position,
        limits: Limits,
        match: Match | None = None,
        history: Sequence[Position] = (),
    ) -> tuple[str, Finding]:
        engine.tune(self.tuning)
        known = self.book and book_move(self.book, position, history, self.tuning)
        if known and known.spares(limits):
            return known.choice
        random = Random(f"{self.seed} {position.text}") if self.variety else None
        own = choose_move(engine, position, limits, random, self.variety, match, history)
        return known.or_better(own) if known else own


def warm_engine(game: str, table_mb: int, threads: int = 1) -> Engine:
    """An engine that is compiled and loaded, so that its first search is as quick as later ones."""
    with watched_by(telling(partial(print, file=sys.stderr))):
        compile_kernels(game, ["score"])
    from plyworks_engine.engine import Engine, ThreadedEngine

    def make(size: int) -> Engine:
        return Engine(size) if threads == 1 else ThreadedEngine(size, threads)

    try:
        engine = make(table_mb)
    except OSError as error:
        print(f"no table of {table_mb} MB ({error.strerror}): using the default", file=sys.stderr)
        engine = make(DEFAULT_TABLE_MB)
    opened = open_game(Variant(game))
    sample = opened.start(opened.example_armies)
    engine.analyse(sample, "score", Limits(depth=1))
    return engine
