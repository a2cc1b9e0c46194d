"""What a book does for its player, against a rival that varies its moves.

Both players of a match are our engine with the same limit and the same variety, and one has the
book. With `--rival-engine`, the `plyworks` command of another version, it also compares how long
the two versions' books last for the same CPU time, which counts the workers and the orchestrator.
A full run takes some 40 minutes of CPU time, since Elo needs many games.
"""

import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import psutil

from benchmarks.harness import PLYWORKS, Figure, Options, cluster
from benchmarks.support import parts
from benchmarks.support.specdescent_matches import army_openings, standing
from plyworks import Client
from plyworks.books.contents import merge
from plyworks_engine.api.game import Position
from plyworks_engine.engine import Engine
from plyworks_engine.values.findings import Limits
from plyworks_engine.weights.tuning import AS_SHIPPED
from plyworks_workers.books.file import Book
from plyworks_workers.players.book_moves import book_move
from plyworks_workers.players.move_choice import choose_move

ARMIES = ["R2RN1/M3NS3", "RRN/MNS", *army_openings(8, 2, seed=1)[::2]]
VARIETY = 10
QUICK_NODES, SLOW_NODES = 2_000, 20_000

_MovePlayed = Callable[[Position], str | None]  # None once the player has left its book.


def measure(options: Options) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(prefix="plyworks-books-") as name:
        folder = Path(name)
        with cluster() as client:
            usual = default_books(client, folder, options.size(1_000, 10))
            yield from match(client, "default books", usual, QUICK_NODES, options.size(600, 6))
            yield from match(client, "default books", usual, SLOW_NODES, options.size(60, 6))
            large = folder / "large.book"
            yield large_book(client, large, options.size(30_000, 30))
            yield from match(client, "that book", large, QUICK_NODES, options.size(1_200, 6), True)
        if options.rival_engine is None:
            print("  the comparison is skipped: give --rival-engine")
            return
        rival = [str(options.rival_engine.absolute())]
        yield from lengths(rival, folder, options.size(10_000, 50), "kamisado")
        yield from lengths(
            rival, folder, options.size(1_000, 10), "specdescent", "--armies", ARMIES[0]
        )


def default_books(client: Client, folder: Path, positions: int) -> Path:
    """One for each pair of armies. They share no position, so one file can hold them all."""
    paths = [folder / f"{number}.book" for number in range(len(ARMIES))]
    for armies, path in zip(ARMIES, paths, strict=True):
        job = client.build_book("specdescent", armies=armies, positions=positions)
        job.result()
        job.save_book(path)
    books = [Book.open(path) for path in paths]
    (merged := folder / "default.book").write_bytes(merge(books).to_bytes())
    for book in books:
        book.close()
    return merged


def large_book(client: Client, path: Path, positions: int) -> Figure:
    job = client.build_book("specdescent", roots=ARMIES, positions=positions, position_nodes=20_000)
    minutes = job.result()["cpu_seconds"] / 60
    job.save_book(path)
    return Figure(f"one book of {positions:,} positions for all the armies", minutes, "CPU min")


def match(
    client: Client, label: str, path: Path, nodes: int, pairs: int, must_gain: bool = False
) -> Iterator[Figure]:
    player = {"nodes": nodes, "variety": VARIETY}
    players = [player | {"name": "book", "book": str(path)}, player | {"name": "none"}]
    specification = {"game": "specdescent", "pairs": pairs, "openings": ARMIES, "players": players}
    result: dict[str, Any] = {**client.tournament(specification).result()}
    row, duel = standing(result, "book"), result["head_to_head"]
    elo, margin = duel["elo"] * (1 if duel["name"] == "book" else -1), duel["elo_95"]
    score = f"+{row['wins']} ={row['draws']} −{row['losses']}"
    # A gain must lie beyond chance, and so must a loss to count as one.
    least = margin and (margin if must_gain else -margin)
    yield Figure(f"{label} at {nodes:,} nodes, {score}", elo or 0, "Elo", least)
    yield Figure("  give or take, at 95%", margin or 0)
    with Book.open(path) as book:
        moves = moves_in_book(book.roots(), _as_played(book, nodes), nodes, min(pairs, 120))
    yield Figure("  moves from the book before the first of the player's own", moves)


def lengths(rival: list[str], folder: Path, positions: int, *where: str) -> Iterator[Figure]:
    """Our book has as many positions as a trial of the same size shows to fit the time."""
    game, theirs, ours = where[0], folder / "theirs.book", folder / "ours.book"
    allowed = _cpu_to_build(rival, theirs, positions, where)
    fitting = int(positions * allowed / _cpu_to_build(PLYWORKS, ours, positions, where))
    spent = _cpu_to_build(PLYWORKS, ours, max(fitting, 1), where)
    yield Figure(f"{game}: the other version's {positions:,} positions", allowed, "CPU s")
    yield Figure(f"{game}: our {fitting:,} positions", spent, "CPU s")
    games = min(positions, 200)
    with Book.open(theirs) as old, Book.open(ours) as new:
        for variety in (VARIETY, 3 * VARIETY):
            # Every move of the other book counts, as it does for that version's players.
            before, after = (
                moves_in_book(new.roots(), played, QUICK_NODES, games, variety)
                for played in (old.best_move, _as_played(new, QUICK_NODES))
            )
            name = f"{game}: {after:.2f} moves in book to {before:.2f}, at variety {variety}"
            yield Figure(name, after / before, "×", at_least=2)


def moves_in_book(
    roots: list[Position], played: _MovePlayed, nodes: int, games: int, variety: int = VARIETY
) -> float:
    """The mean over both seats."""
    engine, counts = Engine(32), []
    for number in range(games):
        position, seat = roots[number // 2 % len(roots)], 1 + number % 2
        random, count = Random(number), 0
        while position.outcome is None:
            if position.seat != seat:
                move = choose_move(engine, position, Limits(nodes=nodes), random, variety)[0]
            elif (known := played(position)) is None:
                break
            else:
                move, count = known, count + 1
            position = position.after(move)
        counts.append(count)
    return statistics.mean(counts)


def _as_played(book: Book, nodes: int) -> _MovePlayed:
    engine, limits = Engine(32), Limits(nodes=nodes)

    def played(position: Position) -> str | None:
        known = book_move(book, position, (), AS_SHIPPED)
        if known and not known.spares(limits):
            own = choose_move(engine, position, limits)
            known = None if known.or_better(own) is own else known
        return known.choice[0] if known else None

    return played


def _cpu_to_build(program: list[str], path: Path, positions: int, where: Sequence[str]) -> float:
    with tempfile.TemporaryDirectory(prefix="plyworks-") as home:

        def run(*arguments: str) -> str:
            environment = os.environ | {"PLYWORKS_HOME": home}
            return subprocess.check_output(
                [*program, *arguments], env=environment, stderr=subprocess.DEVNULL, text=True
            )

        def build(size: int) -> None:
            run(
                "book", "build", *where, "--positions", str(size), "--out", str(path), "--overwrite"
            )

        try:
            run("up", "--workers", "2")
            build(4)  # Loads the code.
            found = json.loads(run("cluster", "--json"))
            processes = [
                psutil.Process(it["pid"]) for it in found["workers"] + found["orchestrators"]
            ]
            before = sum(map(parts.cpu_seconds, processes))
            build(positions)
            return sum(map(parts.cpu_seconds, processes)) - before
        finally:
            run("down")
