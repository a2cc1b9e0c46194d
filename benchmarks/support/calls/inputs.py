"""The files, jobs and books that the calls work on, at one size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import permutations
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import httpx

from plyworks import Client
from plyworks_engine.api.game import Position, Variant
from plyworks_engine.games import open_game


class Size(NamedTuple):
    positions: int  # In a list to analyse.
    reviewed_games: int
    players: int  # Of a round robin with one pair for each pairing.
    games: int  # Of self-play.
    book: int
    plies: int  # Of a SpecDescent game.
    perft: int
    pairs: int  # Of a tune or a test.
    jobs: int  # In a list of jobs.


SMALL = Size(10, 1, 3, 10, 20, 4, 1, 12, 5)
LARGE = Size(50_000, 1_000, 199, 50_000, 20_000, 100, 5, 400, 500)


@dataclass
class Inputs:
    """`names` has what the calls' texts refer to in braces, and gains the jobs that they submit."""

    size: Size
    folder: Path
    client: Client
    http: httpx.Client
    names: dict[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return self.names[name]

    def path(self, name: str) -> Path:
        return self.folder / name

    def write(self) -> None:
        size, random = self.size, Random(self.size.positions)
        kamisado = open_game(Variant("kamisado"))
        setups = [kamisado.random_setup(random).text for _ in range(size.positions)]
        self._write("positions.txt", setups)
        games = (_random_moves(kamisado.start(), 20, random) for _ in range(size.reviewed_games))
        self._write("games.txt", [" ".join(it) for it in games])
        results = (
            f"p{one},p{other},{random.randrange(9)},{random.randrange(9)},{random.randrange(9)}"
            for one, other in permutations(range(size.players), 2)
        )
        self._write("results.csv", ["first,second,wins,draws,losses", *results])
        players = [
            f'[[players]]\nname = "p{it}"\nnodes = {20 + it}' for it in range(size.players + 1)
        ]
        head = 'game = "kamisado"\npairs = 1\nopenings = "random-setups"'
        self._write("round-robin.toml", [head, *players[:-1]])
        self._write("league.toml", ['game = "kamisado"', *players[: min(size.players, 20)]])
        self._write("more.toml", players[-1:])
        self._write(
            "logged.toml",
            [f'game = "kamisado"\npairs = {size.pairs}\nlog = true', *players[:2]],
        )
        self._write(
            "tune.toml",
            [
                f'game = "specdescent"\npairs = {size.pairs}',
                '[[players]]\nname = "engine"\nnodes = 50',
                '[[parameters]]\nname = "Margin"\nstart = 12\nmin = 0\nmax = 60',
            ],
        )
        start = open_game(Variant("specdescent")).random_setup(random)
        tries = (_random_moves(start, size.plies, random) for _ in range(50))
        moves = max(tries, key=len)
        self.names |= size._asdict() | {"start": start.text, "moves": " ".join(moves)}

    def _write(self, name: str, lines: list[str]) -> None:
        self.path(name).write_text("\n".join(lines) + "\n")


Call = tuple[str, Callable[[], object]]
Calls = Iterator[Call]  # What a generator does between two calls is not timed.


def _random_moves(position: Position, most: int, random: Random) -> list[str]:
    """They stop short of the game's end."""
    moves: list[str] = []
    while len(moves) < most:
        move = random.choice(position.legal_moves())
        if (position := position.after(move)).outcome:
            break
        moves.append(move)
    return moves or [move]
